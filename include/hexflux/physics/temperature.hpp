#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/physics/gas.hpp"

// With a gas constant, the user may give and ask for temperatures. They are converted as they are
// read, and the resolved INI text has PyFR's own keys and variables, so that PyFR can restart.
namespace hexflux {

/// Adds the keys that may stand for others: TX for each cpTX, and T for rho if there is a pressure.
std::vector<Key> with_temperature_keys(std::vector<Key> keys);

/// Reads a function of position and time or, if its key is not set, converts the temperature that
/// stands for it. The `definitions` yield to constants without a warning.
Expression read_or_convert(Section& section, const std::string& key, const Gas& gas, int dims,
                           bool allow_noise = false, Definitions definitions = {});

/// Reads a constant cpTX or, if there is none, converts the constant TX.
double read_or_convert_constant(Config& config, const SectionSchema& constants,
                                const std::string& name, const Gas& gas);

/// T in terms of the conservative variables, for sources. It is empty without a gas constant.
Definitions temperature_of_conservatives(const Gas& gas, int dims);

inline constexpr std::string_view kNeedsGasConstant =
    "a temperature needs gas-constant in [solver], such as 287.05 for air in SI units";

}  // namespace hexflux

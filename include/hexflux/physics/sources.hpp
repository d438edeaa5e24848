#pragma once

#include <optional>

#include "hexflux/config/config.hpp"
#include "hexflux/physics/gas.hpp"
#include "hexflux/physics/turbulence.hpp"

namespace hexflux {

struct Problem;

/// A uniform body force that holds the volume mean of one component of the momentum.
struct Forcing {
    int axis = 0;
    double mass_flux = 0;
    int interval = 1;  ///< In accepted steps.
    Path file = {};
};

struct Sources {
    /// One term for each conservative variable, or none at all. They are functions of position,
    /// time, the conservative variables and the Forcing's force.
    std::vector<Expression> terms = {};
    /// The same without a rotating frame's term, for zones in other frames.
    std::vector<Expression> terms_at_rest = {};
    /// The user's own terms, if any of them depends on the state and so may be stiff.
    std::vector<Expression> reactions = {};
    /// The sum of the sponges' strengths, as a function of position and time.
    std::optional<Expression> damping = {};
    std::optional<Forcing> forcing = {};
    std::vector<Turbulence> turbulence = {};
};

/// Reads the user's source terms, the sponges, the forcing and a rotating frame's term, and adds
/// them together. Also reads the synthetic turbulence.
Sources read_sources(Config& config, const Problem& problem);

/// Gives `sources` the term of the problem's frame, in place of any other's.
void use_own_frame(const Problem& problem, Sources& sources);

std::vector<const SectionSchema*> source_schemas();

/// A key for each variable, whose name fills the braces in `help`.
std::vector<Key> expression_keys(const Names& variables, const std::string& help,
                                 const std::optional<std::string>& fallback = {});

}  // namespace hexflux

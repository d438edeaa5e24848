#pragma once

#include <CLI/CLI.hpp>

#include "hexflux/parallel/communicator.hpp"

// Helpers for the files that declare verbs.
namespace hexflux {

inline constexpr const char* kSplitHelp = "Divide every element into quadrilaterals or hexahedra";

/// The reference of sound levels in air, in pascals.
inline constexpr double kHearingThreshold = 20e-6;

/// CLI11's own check of this names the greatest double, in full.
inline CLI::Validator above_zero() {
    return {[](const std::string& text) -> std::string {
                return parse_number(text).value_or(0) > 0 ? "" : "it must be a number above 0";
            },
            "POSITIVE"};
}

/// A verb whose state lives as long as its callback.
template <class State, class Run>
std::pair<CLI::App&, State&> add_verb(CLI::App& app, const std::string& name,
                                      const std::string& help, Run run) {
    const auto state = std::make_shared<State>();
    return {*app.add_subcommand(name, help)->callback([=] { run(*state); }), *state};
}

inline void on_first_rank(const std::function<void()>& work) {
    Communicator::world().on_root(work);
}

/// Adds box and import.
void add_mesh_commands(CLI::App& app);

/// Adds mesh, which starts from a shape.
void add_shape_commands(CLI::App& app);

/// Adds export, plot, stats, sample and info.
void add_result_commands(CLI::App& app);

}  // namespace hexflux

#pragma once

#include "gmsh_job.hpp"

namespace hexflux {

/// A CAD model in ISO 10303's text, which Gmsh reads through OpenCASCADE.
class StepFile {
public:
    static bool is_step(std::string_view content);

    StepFile(std::string content, std::string file);

    /// The length of the file's own unit.
    double metres_per_unit() const;

    /// Runs a script on the model, whose lengths are then in units of so many metres.
    FileCells mesh(double unit, const std::string& script, std::string_view task) const;

private:
    std::string content_;
    std::string file_;
};

}  // namespace hexflux

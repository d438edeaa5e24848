#pragma once

#include "hexflux/report/answer_errors.hpp"

namespace hexflux {

/// How one point of a sweep or a study has ended. It is kept in the point's folder, for --resume.
struct PointRecord {
    static constexpr const char* kConverged = "converged";
    static constexpr const char* kChoked = "choked";
    static constexpr const char* kFinished = "finished";
    static constexpr const char* kStopped = "stopped";

    std::string status = kStopped;
    /// Digests of the mesh with all the settings, and with those of the right-hand side.
    std::string case_digest = {};
    std::string equations_digest = {};
    bool began_afresh = false;
    std::int64_t steps = 0;
    double seconds = 0;
    std::string snapshot = {};  ///< From the point's folder.
    std::vector<EstimatedFigure> figures = {};

    bool has_result() const { return status == kConverged || status == kFinished; }

    std::string text() const;
    /// Returns nothing if the text is damaged.
    static std::optional<PointRecord> parse(std::string_view text);
};

}  // namespace hexflux

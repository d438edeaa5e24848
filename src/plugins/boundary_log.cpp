#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class BoundaryLog final : public HistoryPlugin {
public:
    BoundaryLog(size_t boundary, const BoundaryCondition& condition)
        : HistoryPlugin({csv_path(condition.log_file)}),
          boundary_(boundary),
          columns_(condition.log_columns) {
        columns_.insert(columns_.begin(), "t");
    }

    void after_attempt(RunContext& run, const Attempt& attempt) override {
        // Each row has its step's start time, since stage times are not monotonic.
        for (const std::vector<double>& row : run.system.boundaries()[boundary_].take_log())
            record(attempt.start, row);
    }

private:
    Names columns() const override { return columns_; }
    Continuation continuation(double time) const override { return {time, 0, true}; }

    size_t boundary_;
    Names columns_;
};

}  // namespace

std::unique_ptr<Plugin> make_boundary_log(size_t boundary, const BoundaryCondition& condition) {
    return std::make_unique<BoundaryLog>(boundary, condition);
}

}  // namespace hexflux

#pragma once

#include "hexflux/io/csv_file.hpp"
#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

/// A plugin that writes a time history, from the first rank. With an empty path it writes nothing.
class HistoryPlugin : public Plugin {
public:
    PluginTraits traits() const override { return {settings_.path.empty() ? nullptr : &settings_}; }
    void start(RunContext& run, const RunState& saved) override;
    void save(RunState& state, ElementFields& fields) override;
    void finish() override;

protected:
    explicit HistoryPlugin(HistorySettings settings) : settings_(std::move(settings)) {}

    virtual Names columns() const = 0;
    virtual HistoryShape shape() const { return {columns()}; }
    virtual Continuation continuation(double time) const { return {time}; }
    /// Appends rows. Those of a steady run end with the count of steps.
    void record(double time, const std::vector<double>& values);
    /// The hash of the last row that had been written when this state was saved, if any had.
    std::optional<double> saved_last_row(const RunState& saved) const;
    /// Null where nothing is written, and for an HDF5 file.
    CsvFile* csv() { return dynamic_cast<CsvFile*>(file_.get()); }

private:
    std::string last_row_record() const;

    HistorySettings settings_;
    std::unique_ptr<HistoryFile> file_;
    const RunStatus* steady_status_ = nullptr;
    size_t values_in_row_ = 0;  // Without the step.
};

/// A history with a row at the start, and after every nsteps accepted steps.
class PeriodicHistory : public HistoryPlugin {
public:
    static Key interval_key();

    bool due(const RunStatus& status) const override { return status.row_is_due(interval_); }

protected:
    PeriodicHistory(Section& section, HistorySettings settings)
        : HistoryPlugin(std::move(settings)), interval_(section.integer("nsteps")) {}

private:
    int interval_;
};

}  // namespace hexflux

#pragma once

#include "hexflux/drawing/picture.hpp"
#include "hexflux/extracts/export.hpp"
#include "hexflux/signals/history.hpp"
#include "hexflux/signals/spectrum.hpp"

namespace hexflux {

// The verbs that post-process results. None needs a device.

/// `words` are [volume|boundary] MESH SNAPSHOT... OUT [BOUNDARY...]. Collective.
void export_verb(Names words, ExportOptions options);

/// `words` are MESH SNAPSHOT OUT; see uniform_snapshot().
void export_uniform(const Names& words, int order);

/// Writes a history's rows as plain columns of numbers, with any expressions of them.
void export_history(const Path& file, const Names& fields, const std::string& dataset,
                    const Path& out);

struct PlotOptions {
    PictureSubject subject;
    PictureOptions picture;
    HistoryChoice choice;  ///< Its columns are also a snapshot's field.
    std::optional<SpectrumOptions> spectrum;
    std::optional<int> streamlines;  ///< Their number.
    std::optional<int> friction_lines;
};

/// `words` are a mesh and any snapshots, or a history, or pictures; and then the file to draw.
void plot_verb(Names words, const PlotOptions& options);

/// `spectrum` is a CSV file to write, if not empty.
void stats_verb(const Path& file, const HistoryChoice& choice, const SpectrumOptions& options,
                const Path& spectrum);

struct SampleOptions {
    Path mesh;
    std::vector<Path> snapshots;
    Names points;
    Names lines;
    Path file;
    Names fields;
    Path out;  ///< By default, the standard output.
};

void sample_verb(const SampleOptions& options);

void info_verb(const Path& file, bool split, bool config);

}  // namespace hexflux

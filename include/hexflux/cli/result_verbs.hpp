#pragma once

#include "hexflux/post/export.hpp"
#include "hexflux/post/history.hpp"
#include "hexflux/post/picture.hpp"

namespace hexflux {

// The verbs that post-process results. None needs a device.

/// `words` are [volume|boundary] MESH SNAPSHOT... OUT [BOUNDARY...]. A series of snapshots is
/// divided among the ranks.
void export_verb(Names words, ExportOptions options);

/// `words` are MESH SNAPSHOT OUT, or FILE.csv OUT.
void plot_verb(const Names& words, const PictureOptions& picture, const HistoryChoice& choice,
               bool spectrum);

/// `spectrum` is a CSV file to write, if not empty.
void stats_verb(const Path& file, const HistoryChoice& choice, const Path& spectrum);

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

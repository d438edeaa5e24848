#include <array>

#include <CLI/Version.hpp>
#include <archive.h>
#include <fmt/ranges.h>
#include <hdf5.h>
#include <mpi.h>
#include <ptscotch.h>
#include <pugixml.hpp>
#include <xxhash.h>

#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/version.hpp"

namespace hexflux {

namespace {

constexpr const char* kCommit =
#include "commit.inc"
    ;

// Formats a version number such as 90100 as 9.1.0.
std::string dotted(unsigned number) {
    return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

}  // namespace

std::string build_report() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> mpi{};
    int length = 0;
    MPI_Get_library_version(mpi.data(), &length);
    std::array<unsigned, 3> hdf5{};
    H5get_libversion(hdf5.data(), &hdf5[1], &hdf5[2]);
    std::array<int, 3> scotch{};
    SCOTCH_version(scotch.data(), &scotch[1], &scotch[2]);
    return fmt::format(
        "hexflux {}, commit {}\n{}\nHDF5 {}\nPT-Scotch {}\n{}\nfmt {}\nCLI11 {}\npugixml "
        "{}.{}\nxxHash {}\nhexflux devices gives the OpenCL drivers",
        version(), kCommit, split(split(mpi.data(), '\n')[0], ',')[0], fmt::join(hdf5, "."),
        fmt::join(scotch, "."), archive_version_string(), dotted(FMT_VERSION), CLI11_VERSION,
        PUGIXML_VERSION / 1000, PUGIXML_VERSION / 10 % 100, dotted(XXH_versionNumber()));
}

}  // namespace hexflux

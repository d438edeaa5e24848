#include "hexflux/mesh/formats/readers.hpp"

#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "hexflux/mesh/formats/abaqus.hpp"
#include "hexflux/mesh/formats/cgns.hpp"
#include "hexflux/mesh/formats/gmsh.hpp"
#include "hexflux/mesh/formats/hopr.hpp"
#include "hexflux/mesh/formats/plot3d.hpp"
#include "hexflux/mesh/formats/su2.hpp"

namespace hexflux {

namespace {

struct Unpacked {
    std::string content = {};
    bool was_compressed = false;
};

/// Reads a file that may be compressed, and stops once it has `enough` bytes.
Unpacked unpacked(const Path& path, size_t enough = std::string::npos) {
    constexpr size_t kBlock = size_t{1} << 20;
    require_readable(path);
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                        archive_read_free);
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_filter_xz(reader.get());
    archive_read_support_format_raw(reader.get());
    archive_read_support_format_empty(reader.get());
    const auto check = [&](auto status) {
        if (status >= 0) return status;
        const char* cause = archive_error_string(reader.get());
        throw InputError("{}: the compressed file is truncated or damaged ({})", path.string(),
                         cause != nullptr ? cause : "it ends early");
    };
    archive_entry* entry = nullptr;
    check(archive_read_open_filename(reader.get(), path.c_str(), kBlock));
    if (check(archive_read_next_header(reader.get(), &entry)) == ARCHIVE_EOF) return {};
    Unpacked file{.was_compressed = archive_filter_count(reader.get()) > 1};
    std::string block(kBlock, '\0');
    while (file.content.size() < enough) {
        const auto bytes = check(archive_read_data(reader.get(), block.data(), kBlock));
        if (bytes == 0) break;
        file.content.append(block, 0, bytes);
    }
    return file;
}

bool is_cgns(const h5::File& file) {
    return file.has("CGNSLibraryVersion");
}

std::string_view without_byte_order_mark(std::string_view content) {
    return content.substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

InputError fluent_refusal(const std::string& file) {
    return InputError(
        "{} is a Fluent mesh, which is not read. Export it as CGNS, from Fluent or from the "
        "mesher. "
        "Without those, run OpenFOAM's fluentMeshToFoam and then hexflux-from-foam CASE mesh.su2",
        file);
}

InputError openfoam_refusal(const std::string& file) {
    return InputError(
        "{} is an OpenFOAM mesh or case, which is not read. Convert it with hexflux-from-foam CASE "
        "mesh.su2, which keeps its patches",
        file);
}

bool is_openfoam_case(const Path& path) {
    std::error_code absent;
    const auto holds = [&](const char* name) { return exists(path / name, absent); };
    return extension_of(path) == ".foam" ||
           std::ranges::any_of(std::array{"constant/polyMesh", "polyMesh", "owner", "owner.gz"},
                               holds);
}

bool is_fluent(const h5::File& file) {
    return file.has("meshes");
}

/// The .nmf file that has a grid's name, but for its extensions.
std::optional<NeutralMapText> neutral_map_beside(Path grid) {
    if (contains({".gz", ".xz"}, extension_of(grid))) grid.replace_extension();
    for (const char* extension : {".nmf", ".nmf.gz", ".nmf.xz", ".NMF"}) {
        const Path map = Path(grid).replace_extension(extension);
        if (std::error_code absent; exists(map, absent))
            return NeutralMapText{map.string(), unpacked(map).content};
    }
    return std::nullopt;
}

}  // namespace

FileCells parse_text_mesh(std::string_view content, const std::string& file) {
    content = without_byte_order_mark(content);
    const std::string_view start = trim(content.substr(0, 2000));
    if (is_plot3d_grid(content)) return parse_plot3d(content, file, 1, std::nullopt);
    if (start.starts_with('(')) throw fluent_refusal(file);
    if (start.find("FoamFile") != std::string_view::npos) throw openfoam_refusal(file);
    if (is_su2_mesh(content)) return parse_su2(content, file);
    return start.starts_with('*') ? parse_abaqus(content, file) : parse_gmsh(content, file);
}

std::string read_unpacked(const Path& path) {
    return unpacked(path).content;
}

bool is_pyfr_mesh(const Path& path) {
    if (path.extension() == ".pyfrm") return true;
    if (!h5::File::is_hdf5(path)) return false;
    const h5::File file = h5::File::read(path);
    return !is_cgns(file) && !is_hopr_mesh(file) && !is_fluent(file);
}

FileCells read_cells(const Path& path, const ReadOptions& options) {
    const std::string shown = path.string();
    const auto require_no_coarsening = [&] {
        if (options.coarsen != 1)
            throw InputError("{}: --coarsen needs a structured CGNS mesh or a Plot3D grid", shown);
    };
    if (is_openfoam_case(path)) throw openfoam_refusal(shown);
    if (extension_of(path) == ".nmf")
        throw InputError("{} only names a Plot3D grid's boundaries; give the grid beside it",
                         shown);
    // A pipe can be read only once.
    const bool is_piped = !is_regular_file(path);
    const Unpacked start = unpacked(path, is_piped ? std::string::npos : 1);
    const auto whole = [&] { return is_piped ? start.content : unpacked(path).content; };
    const bool is_adf = start.content.substr(0, 32).find("ADF Database") != std::string::npos;
    if (!is_adf && !start.content.starts_with("\x89HDF")) {
        const std::string bytes = whole();
        const std::string_view content = without_byte_order_mark(bytes);
        if (is_plot3d_grid(content))
            return parse_plot3d(content, shown, options.coarsen, neutral_map_beside(path));
        require_no_coarsening();
        return parse_text_mesh(content, shown);
    }
    // The HDF5 and CGNS libraries read only plain files.
    std::optional<ScratchFile> plain;
    if (start.was_compressed || is_piped) plain.emplace(whole());
    const Path& readable = plain ? plain->path() : path;
    if (is_adf) return read_cgns(readable, shown, options.coarsen);
    const h5::File file = h5::File::read(readable, path);
    if (is_cgns(file)) return read_cgns(readable, shown, options.coarsen);
    if (is_fluent(file)) throw fluent_refusal(shown);
    require_no_coarsening();
    if (is_hopr_mesh(file)) return read_hopr(file, shown);
    throw InputError(
        "{} is an HDF5 file, but not of CGNS or HOPR. A .pyfrm cannot be imported again, or read "
        "while it is compressed",
        shown);
}

}  // namespace hexflux

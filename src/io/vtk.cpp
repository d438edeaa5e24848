#include "hexflux/io/vtk.hpp"

#include <bit>
#include <sstream>

#include <pugixml.hpp>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<std::uint8_t, 3> kLinearTypes{3, 9, 12};
constexpr std::array<std::uint8_t, 3> kLagrangeTypes{68, 70, 72};

// VTK lists a cell's corners, and then the interior points of its edges, faces and volume. Each
// part is coded by one character for each axis: the low end (0), the high end (1), or along the
// axis (-). This is the order of file version 2.1.
Names parts_of_cell(int dims) {
    if (dims == 1) return {"0", "1", "-"};
    if (dims == 2) return {"00", "10", "11", "01", "-0", "1-", "-1", "0-", "--"};
    return {"000", "100", "110", "010", "001", "101", "111", "011", "-00",
            "1-0", "-10", "0-0", "-01", "1-1", "-11", "0-1", "00-", "10-",
            "11-", "01-", "0--", "1--", "-0-", "-1-", "--0", "--1", "---"};
}

std::vector<std::int64_t> lagrange_order(const Lattice& lattice) {
    std::vector<std::int64_t> order;
    for (const std::string& part : parts_of_cell(lattice.dims)) {
        for (int point = 0; point < lattice.points(); ++point) {
            std::string where;
            for (int axis = 0; axis < lattice.dims; ++axis) {
                const int at = lattice.coordinate(point, axis);
                where += at == 0 ? '0' : at == lattice.n - 1 ? '1' : '-';
            }
            if (where == part) order.push_back(point);
        }
    }
    return order;
}

std::vector<std::int64_t> linear_cells(const Lattice& lattice) {
    const Lattice cells{lattice.dims, lattice.n - 1};
    const std::vector<std::int64_t> corners = lagrange_order({lattice.dims, 2});
    std::vector<std::int64_t> points;
    for (int cell = 0; cell < cells.points(); ++cell) {
        for (const std::int64_t corner : corners) {
            std::int64_t& point = points.emplace_back();
            for (int axis = 0; axis < lattice.dims; ++axis)
                point +=
                    (cells.coordinate(cell, axis) + (corner >> axis & 1)) * lattice.stride(axis);
        }
    }
    return points;
}

pugi::xml_node add_element(
    pugi::xml_node parent, const char* name,
    const std::vector<std::pair<const char*, std::string>>& attributes = {}) {
    pugi::xml_node node = parent.append_child(name);
    for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
    return node;
}

pugi::xml_node add_root(pugi::xml_document& document, const char* type) {
    return add_element(add_element(document, "VTKFile",
                                   {{"type", type},
                                    {"version", "2.1"},
                                    {"byte_order", "LittleEndian"},
                                    {"header_type", "UInt64"}}),
                       type);
}

std::string xml_text(const pugi::xml_document& document) {
    std::ostringstream text;
    document.save(text, " ");
    return text.str();
}

}  // namespace

VtuWriter::VtuWriter(const Path& path, const Shape& shape, const std::vector<Array>& arrays,
                     double time)
    : path_(path),
      file_(path),
      stream_(file_.path(), std::ios::binary),
      shape_(shape),
      arrays_(arrays) {
    const Lattice lattice{shape.dims, shape.order + 1};
    pattern_ = shape.linear ? linear_cells(lattice) : lagrange_order(lattice);
    // The raw binary data goes between the two halves of the XML, which no XML library can write.
    const std::string text = header(time);
    const size_t start = text.rfind('_') + 1;
    stream_ << text.substr(0, start);
    size_t end = start;
    for (Block& block : blocks_) {
        block.next = end;
        const std::uint64_t bytes = block.values * block.value_bytes;
        put(block, std::vector{bytes});
        end = block.next + bytes;
    }
    stream_.seekp(static_cast<std::streamoff>(end)) << '\n' << text.substr(start);
}

std::string VtuWriter::header(double time) {
    const size_t points = shape_.cells * power(shape_.order + 1, shape_.dims);
    const size_t cells = shape_.cells * (shape_.linear ? power(shape_.order, shape_.dims) : 1);
    const size_t real = bytes_of(shape_.precision);
    size_t offset = 0;
    const auto declare = [&](pugi::xml_node parent, const Array& array, std::string_view kind,
                             size_t bytes, size_t tuples) {
        add_element(parent, "DataArray",
                    {{"Name", array.name},
                     {"type", fmt::format("{}{}", kind, 8 * bytes)},
                     {"NumberOfComponents", std::to_string(array.components)},
                     {"format", "appended"},
                     {"offset", std::to_string(offset)}});
        blocks_.push_back({bytes, tuples * array.components});
        offset += sizeof(std::uint64_t) + bytes * blocks_.back().values;
    };

    pugi::xml_document document;
    const pugi::xml_node grid = add_root(document, "UnstructuredGrid");
    add_element(
        add_element(grid, "FieldData"), "DataArray",
        {{"Name", "TimeValue"}, {"type", "Float64"}, {"NumberOfTuples", "1"}, {"format", "ascii"}})
        .text() = time;
    const pugi::xml_node piece = add_element(
        grid, "Piece",
        {{"NumberOfPoints", std::to_string(points)}, {"NumberOfCells", std::to_string(cells)}});
    declare(add_element(piece, "Points"), {"Points", 3}, "Float", real, points);
    const pugi::xml_node topology = add_element(piece, "Cells");
    declare(topology, {"connectivity"}, "Int", sizeof(std::int64_t),
            shape_.cells * pattern_.size());
    declare(topology, {"offsets"}, "Int", sizeof(std::int64_t), cells);
    declare(topology, {"types"}, "UInt", 1, cells);
    const pugi::xml_node data = add_element(piece, "PointData");
    for (const Array& array : arrays_) declare(data, array, "Float", real, points);
    add_element(grid.parent(), "AppendedData", {{"encoding", "raw"}}).text() = "_";
    return xml_text(document);
}

template <class T>
void VtuWriter::put(Block& block, const std::vector<T>& values) {
    stream_.seekp(static_cast<std::streamoff>(block.next));
    stream_.write(reinterpret_cast<const char*>(values.data()),
                  static_cast<std::streamsize>(values.size() * sizeof(T)));
    block.next += values.size() * sizeof(T);
    if (!stream_.flush()) throw IoError("cannot write {}: {}", path_.string(), system_reason());
}

void VtuWriter::put_reals(Block& block, const std::vector<double>& values) {
    shape_.precision == Precision::float64
        ? put(block, values)
        : put(block, std::vector<float>(values.begin(), values.end()));
}

void VtuWriter::append(const std::vector<Vec>& positions,
                       const std::vector<std::vector<double>>& columns) {
    std::vector<double> tuples;
    for (const Vec& position : positions)
        tuples.insert(tuples.end(), position.begin(), position.end());
    put_reals(blocks_[0], tuples);

    const std::int64_t points = power(shape_.order + 1, shape_.dims);
    const std::int64_t corners = shape_.linear ? power(2, shape_.dims) : points;
    std::vector<std::int64_t> connectivity;
    std::vector<std::int64_t> ends;
    for (const std::int64_t last = done_ + std::ssize(positions) / points; done_ < last; ++done_) {
        for (const std::int64_t point : pattern_) connectivity.push_back(done_ * points + point);
        for (std::int64_t end = corners; end <= std::ssize(pattern_); end += corners)
            ends.push_back(done_ * std::ssize(pattern_) + end);
    }
    put(blocks_[1], connectivity);
    put(blocks_[2], ends);
    put(blocks_[3],
        std::vector(ends.size(), (shape_.linear ? kLinearTypes : kLagrangeTypes)[shape_.dims - 1]));

    auto column = columns.begin();
    for (size_t a = 0; a < arrays_.size(); column += arrays_[a++].components) {
        tuples.clear();
        for (size_t i = 0; i < positions.size(); ++i) {
            for (int c = 0; c < arrays_[a].components; ++c) tuples.push_back(column[c][i]);
        }
        put_reals(blocks_[4 + a], tuples);
    }
}

void write_pvd(const Path& path, const std::vector<std::pair<double, Path>>& files) {
    pugi::xml_document document;
    const pugi::xml_node collection = add_root(document, "Collection");
    for (const auto& [time, file] : files)
        add_element(collection, "DataSet",
                    {{"timestep", fmt::format("{}", time)}, {"file", file.filename().string()}});
    write_file(path, xml_text(document));
}

}  // namespace hexflux

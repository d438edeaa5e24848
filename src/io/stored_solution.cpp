#include "hexflux/io/stored_solution.hpp"

#include <regex>
#include <set>

#include "early_snapshot.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {
namespace {

// Version 2 of PyFR's format has a record for each element, with groups of fields in it.
Names groups_of_fields(const h5::Type& record) {
    Names groups = record.fields();
    std::erase_if(groups,
                  [](const std::string& group) { return group == "aux" || group == "grad"; });
    return groups;
}

Names fields_in(const h5::Type& record) {
    Names fields;
    for (const std::string& group : groups_of_fields(record)) {
        for (const std::string& field : record.field(group).fields())
            fields.push_back(group == "soln" ? field : fmt::format("{}-{}", group, field));
    }
    return fields;
}

// The type that reads a dataset into rows of doubles.
h5::Type row_type(const h5::Type& stored, size_t points) {
    if (stored.fields().empty()) return h5::Type::of<double>();
    const h5::Type field = h5::Type::of<double>().array(points);
    h5::Type row = h5::Type::record(fields_in(stored).size() * field.bytes());
    size_t offset = 0;
    for (const std::string& name : groups_of_fields(stored)) {
        const Names fields = stored.field(name).fields();
        if (fields.empty()) continue;
        h5::Type group = h5::Type::record(fields.size() * field.bytes());
        for (size_t i = 0; i < fields.size(); ++i) group.add(fields[i], i * field.bytes(), field);
        row.add(name, offset, group);
        offset += group.bytes();
    }
    return row;
}

class OneDataset : public StoredSolution {
public:
    OneDataset(std::string name, size_t points) : name_(std::move(name)), points_(points) {}

    std::vector<std::int64_t> listed_elements(const h5::File& file) const override {
        return file.read_values<std::int64_t>(name_ + "-idxs");
    }

    void read(const h5::File& file, const std::vector<hsize_t>& rows,
              double* values) const override {
        file.read_rows(name_, row_type(file.stored_type(name_), points_), rows, values);
    }

private:
    std::string name_;
    size_t points_;
};

PointSet stored_points(const std::vector<double>& coordinates, ElementKind kind,
                       const std::string& name, const Path& path) {
    const Shape& shape = *kind.shape;
    if (std::ssize(coordinates) != std::int64_t{kind.points()} * shape.dims)
        throw InputError("{} is damaged: {} has the wrong shape", path.string(), name);
    PointSet set = PointSet::from_coordinates(shape, coordinates);
    if (shape.is_tensor && !set.is_product())
        throw InputError("{} is damaged: the points of {} are not a tensor product", path.string(),
                         name);
    return set;
}

// Checks a dataset, takes the header's fields and precision from it, and returns its rows' count.
std::int64_t describe_dataset(const h5::File& file, const Path& path, ElementKind kind,
                              SnapshotHeader& header) {
    const std::string name = header.dataset(kind);
    const h5::Shape sizes = file.shape(name);
    const h5::Type stored = file.stored_type(name);
    const auto points = static_cast<hsize_t>(kind.points());
    const hsize_t rows = sizes.empty() ? 0 : sizes[0];
    size_t value_bytes = stored.bytes();
    h5::Shape expected{rows, header.fields.size(), points};
    if (const Names fields = fields_in(stored); !fields.empty()) {
        if (header.parts.empty()) header.fields = fields;
        if (fields == header.fields) expected = {rows};
        const h5::Type group = stored.field(groups_of_fields(stored)[0]);
        value_bytes = group.bytes() / points / std::max<size_t>(1, group.fields().size());
    }
    if (sizes != expected || rows == 0)
        throw InputError("{} is damaged: {} has the wrong shape", path.string(), name);
    header.precision = value_bytes == sizeof(float) ? Precision::float32 : Precision::float64;
    return static_cast<std::int64_t>(rows);
}

void add_part(const h5::File& file, const Path& path, const Shape& shape,
              const std::set<int>& orders, SnapshotHeader& header) {
    SnapshotPart part;
    for (const int order : orders) {
        part.of_order[order] = describe_dataset(file, path, {&shape, order}, header);
        part.elements += part.of_order[order];
    }
    const ElementKind highest{&shape, header.order};
    const std::string name =
        header.is_adapted ? pyfrs::highest_points_path(shape) : header.dataset(highest);
    part.points = stored_points(
        header.is_adapted ? file.read_values<double>(name) : file.read_attribute(name, "pts"),
        highest, name, path);
    header.parts.push_back(std::move(part));
}

void describe_adaptation(const h5::File& file, const Path& path, SnapshotHeader& header) {
    const h5::Shape sizes = file.shape(pyfrs::kOrders);
    header.is_refined = file.has(pyfrs::kLeaves);
    if (sizes.size() != 1 || std::cmp_less(sizes[0], header.elements()) ||
        (header.is_refined && file.shape(pyfrs::kLeaves) != sizes))
        throw InputError("{} is damaged: its orders or leaves have the wrong shape", path.string());
    header.partial = std::cmp_greater(sizes[0], header.elements());
}

}  // namespace

std::unique_ptr<StoredSolution> StoredSolution::open(const h5::File& file,
                                                     const SnapshotHeader& header, ElementKind kind,
                                                     const Mesh& mesh) {
    if (is_early_snapshot(file)) return open_early_solution(file, header, *kind.shape, mesh);
    return std::make_unique<OneDataset>(header.dataset(kind), kind.points());
}

bool is_early_snapshot(const h5::File& file) {
    return file.has("mesh_uuid");
}

void describe_stored_solution(const h5::File& file, const Path& path, SnapshotHeader& header) {
    if (is_early_snapshot(file)) {
        describe_early_solution(file, path, header);
        for (SnapshotPart& part : header.parts) part.of_order = {{header.order, part.elements}};
        return;
    }
    static const std::regex whole(R"(p(\d\d?)-([a-z]+)(-parts|-idxs)?)");
    PerShape<std::set<int>> orders;
    for (const std::string& name : file.children(header.kind)) {
        std::smatch match;
        const Shape* shape =
            std::regex_match(name, match, whole) ? Shape::named(match.str(2)) : nullptr;
        if (shape == nullptr || shape->dims < 2)
            throw InputError("{} holds '{}': it is not of a shape of element that hexflux knows",
                             path.string(), excerpt(name));
        header.order = std::stoi(match[1]);
        if (!orders.has(*shape)) orders.emplace(*shape);
        orders[*shape].insert(header.order);
        header.partial = header.partial || match[3] == "-idxs";
    }
    if (orders.empty()) throw InputError("{} is damaged: it holds no elements", path.string());
    header.is_adapted = file.has(pyfrs::kOrders);
    if (header.is_adapted) header.order = file.read_scalar<std::uint8_t>(pyfrs::kHighestOrderName);
    const int lowest = header.is_adapted ? 1 : header.order;
    for (const Shape* shape : orders.shapes()) {
        if (*orders[*shape].begin() < lowest || *orders[*shape].rbegin() > header.order ||
            shape->dims != orders.shapes()[0]->dims)
            throw InputError("{} is damaged: its elements differ in order or in dimension",
                             path.string());
        add_part(file, path, *shape, orders[*shape], header);
    }
    if (header.is_adapted) describe_adaptation(file, path, header);
}

}  // namespace hexflux

#include "early_snapshot.hpp"

#include <map>
#include <numeric>
#include <regex>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/config/ini.hpp"

namespace hexflux {
namespace {

/// A partition's dataset, which is ordered by point, then field, then element.
struct Partition {
    std::string name;
    std::string list_name;  ///< The dataset that lists its elements, in a file of a region.
    h5::Shape sizes;
};

std::map<int, Partition> partitions_of(const h5::File& file, const std::string& kind,
                                       const Shape& shape) {
    static const std::regex pattern(R"((.+)_p(\d{1,6}))");
    const std::string stem = fmt::format("{}_{}", kind, shape.name);
    std::map<int, Partition> partitions;
    for (const std::string& name : file.children("/")) {
        if (std::smatch match; std::regex_match(name, match, pattern) && match[1] == stem)
            partitions[std::stoi(match[2])] = {name, stem + "_idxs_p" + match.str(2),
                                               file.shape(name)};
    }
    return partitions;
}

// These files do not hold their points, but name them in the INI file.
PointSet named_points(Ini& ini, const Path& path, const Shape& shape, int order) {
    const std::string family = ini.value(fmt::format("solver-elements-{}", shape.name), "soln-pts");
    // Release 2.0 changed the alpha-opt points. It is the first to record a memory model.
    const bool is_first_alpha_opt = family.find("alpha-opt") != std::string::npos &&
                                    ini.value("backend", "memory-model").empty();
    if (!contains(nodal_families(shape), family) || is_first_alpha_opt) {
        throw InputError(
            "{}: its {} have the solution points '{}' of an early PyFR, which hexflux lacks. "
            "Restart "
            "it for one step in that release, with {}",
            path.string(), shape.plural, excerpt(family), nodal_families(shape)[0]);
    }
    return nodal_points(shape, family, order);
}

class EarlySolution : public StoredSolution {
public:
    EarlySolution(std::map<int, Partition> partitions, const Shape& shape, const Mesh& mesh)
        : partitions_(std::move(partitions)) {
        for (const Mesh::EarlyPartition& stored : mesh.early_partitions) {
            if (stored.shape_number == shape.number)
                first_in_mesh_[stored.partition] = stored.first;
        }
    }

    std::vector<std::int64_t> listed_elements(const h5::File& file) const override {
        std::vector<std::int64_t> all;
        for (const auto& [number, partition] : partitions_) {
            const auto first = first_in_mesh_.find(number);
            if (first == first_in_mesh_.end()) return {};
            std::vector<std::int64_t> listed(partition.sizes[2]);
            std::iota(listed.begin(), listed.end(), 0);
            if (file.has(partition.list_name))
                listed = file.read_values<std::int64_t>(partition.list_name);
            for (const std::int64_t element : listed) all.push_back(first->second + element);
        }
        return all;
    }

    void read(const h5::File& file, const std::vector<hsize_t>& rows,
              double* values) const override {
        constexpr hsize_t kMostElementsAtOnce = 8192;
        auto row = rows.begin();
        hsize_t start = 0;
        for (const auto& [number, partition] : partitions_) {
            const hsize_t points = partition.sizes[0];
            const hsize_t fields = partition.sizes[1];
            const hsize_t end = start + partition.sizes[2];
            while (row != rows.end() && *row < end) {
                const hsize_t first = *row;
                const auto after =
                    std::lower_bound(row, rows.end(), std::min(end, first + kMostElementsAtOnce));
                const hsize_t count = *std::prev(after) + 1 - first;
                std::vector<double> columns(points * fields * count);
                file.read_columns(partition.name, first - start, count, columns.data());
                for (; row != after; ++row) {
                    for (hsize_t field = 0; field < fields; ++field) {
                        for (hsize_t point = 0; point < points; ++point)
                            *values++ = columns[(point * fields + field) * count + *row - first];
                    }
                }
            }
            start = end;
        }
    }

private:
    std::map<int, Partition> partitions_;
    std::map<int, std::int64_t> first_in_mesh_;
};

}  // namespace

void describe_early_solution(const h5::File& file, const Path& path, SnapshotHeader& header) {
    Faults ignored;
    Ini ini(header.resolved_config, path.string(), ignored);
    const double order = parse_number(ini.value("solver", "order")).value_or(-1);
    if (!(order >= 0 && order < 100))
        throw InputError("{} is damaged: its /config gives no order", path.string());
    header.order = static_cast<int>(order);
    // The first releases wrote only solutions, and did not say what they held.
    if (header.kind.empty()) header.kind = "soln";
    for (const Shape* shape : Shape::all()) {
        std::int64_t elements = 0;
        for (const auto& [number, partition] : partitions_of(file, header.kind, *shape)) {
            if (header.fields.empty())
                header.fields = shape->dims == 2 ? Names{"rho", "rhou", "rhov", "E"}
                                                 : Names{"rho", "rhou", "rhov", "rhow", "E"};
            if (partition.sizes.size() != 3 ||
                std::cmp_not_equal(partition.sizes[0], shape->size(header.order)) ||
                partition.sizes[1] != header.fields.size() || shape->dims < 2)
                throw InputError("{} is damaged: {} has the wrong shape", path.string(),
                                 partition.name);
            elements += static_cast<std::int64_t>(partition.sizes[2]);
            header.partial = header.partial || file.has(partition.list_name);
            header.precision = file.stored_type(partition.name).bytes() == sizeof(float)
                                   ? Precision::float32
                                   : Precision::float64;
        }
        if (elements > 0)
            header.parts.push_back({named_points(ini, path, *shape, header.order), elements});
    }
    if (header.parts.empty())
        throw InputError("{} is damaged: it holds no elements", path.string());
}

std::unique_ptr<StoredSolution> open_early_solution(const h5::File& file,
                                                    const SnapshotHeader& header,
                                                    const Shape& shape, const Mesh& mesh) {
    return std::make_unique<EarlySolution>(partitions_of(file, header.kind, shape), shape, mesh);
}

}  // namespace hexflux

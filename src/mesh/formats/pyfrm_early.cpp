#include <cstring>
#include <map>
#include <numeric>
#include <regex>

#include "hexflux/mesh/formats/pyfrm.hpp"
#include "pyfrm_layout.hpp"

namespace hexflux {
namespace {

/// A face as these releases name it, within a partition.
struct EarlyFace {
    std::int64_t element;
    std::int32_t file_number;
    std::array<char, 4> shape;
};

class EarlyMeshReader {
public:
    EarlyMeshReader(const h5::File& file, const std::string& shown)
        : file_(file), datasets_(file.children("/")), mesh_{.file = shown} {}

    Mesh read() && {
        mesh_.uuid = file_.read_text("mesh_uuid");
        read_elements();
        for (const std::string& name : datasets_) read_links(name);
        for (const FaceLink& link : mesh_.links) {
            if (link.is_boundary() && link.boundary < 0) throw damaged("a face leads nowhere");
        }
        return std::move(mesh_);
    }

private:
    InputError damaged(std::string_view how) const {
        return InputError("{} is damaged: {}", mesh_.file, how);
    }

    void read_elements() {
        static const std::regex pattern(R"(spt_([a-z]+)_p(\d{1,6}))");
        std::map<std::pair<std::string, int>, std::string> in_order;
        for (const std::string& name : datasets_) {
            if (std::smatch match; std::regex_match(name, match, pattern))
                in_order[{match[1], std::stoi(match[2])}] = name;
        }
        for (const auto& [key, name] : in_order) read_partition(name, key.first, key.second);
        if (mesh_.total == 0) throw InputError("{} has no elements", mesh_.file);
        mesh_.indices.resize(mesh_.total);
        std::iota(mesh_.indices.begin(), mesh_.indices.end(), 0);
        mesh_.labels = mesh_.indices;
        mesh_.find_parts();
        for (const MeshPart& part : mesh_.parts)
            mesh_.links.resize(mesh_.links.size() + part.total * part.shape->faces.size());
    }

    void read_partition(const std::string& name, const std::string& shape_name, int partition) {
        const Shape* shape = Shape::named(shape_name);
        const h5::Shape sizes = file_.shape(name);
        if (shape == nullptr || shape->dims < 2 || sizes.size() != 3 ||
            std::cmp_not_equal(sizes[2], shape->dims) ||
            (mesh_.total > 0 && shape->dims != mesh_.dims()))
            throw damaged(name + " has the wrong shape");
        const hsize_t nodes = sizes[0];
        const hsize_t count = sizes[1];
        if (count == 0) return;
        if (mesh_.parts.empty() || mesh_.parts.back().shape != shape) {
            int order = 1;
            while (order < kHighestFileOrder && std::cmp_less(shape->size(order), nodes)) ++order;
            mesh_.parts.push_back({{shape, order}, mesh_.total});
        }
        MeshPart& part = mesh_.parts.back();
        if (std::cmp_not_equal(part.nodes(), nodes))
            throw damaged(
                fmt::format("the {} nodes of each element in {} fit no order", nodes, name));
        const std::vector<double> coordinates = file_.read_values<double>(name);
        for (hsize_t element = 0; element < count; ++element) {
            for (hsize_t node = 0; node < nodes; ++node)
                std::copy_n(&coordinates[(node * count + element) * sizes[2]], sizes[2],
                            mesh_.nodes.emplace_back().begin());
        }
        const auto added = static_cast<std::int64_t>(count);
        mesh_.early_partitions.push_back({shape->number, partition, part.total});
        stored_[{shape, partition}] = {mesh_.total, added};
        part.total += added;
        mesh_.total += added;
    }

    std::vector<ElementFace> read_faces(const std::string& name, int partition) const {
        const h5::Type type =
            h5::Type::record(sizeof(EarlyFace))
                .with("f0", offsetof(EarlyFace, shape), h5::Type::text(4))
                .with("f1", offsetof(EarlyFace, element), h5::Type::of<std::int64_t>())
                .with("f2", offsetof(EarlyFace, file_number), h5::Type::of<std::int32_t>());
        std::vector<ElementFace> faces;
        for (const EarlyFace& face : file_.read_values<EarlyFace>(name, type)) {
            const Shape* shape = Shape::named({face.shape.data(), strnlen(face.shape.data(), 4)});
            const auto stored = stored_.find({shape, partition});
            if (stored == stored_.end() || face.element < 0 || face.element >= stored->second.count)
                throw damaged(name + " lists an element that is missing");
            const auto side =
                std::ranges::find(shape->faces, face.file_number, &Shape::Face::file_number);
            if (side == shape->faces.end()) throw damaged(name + " lists a face that is missing");
            faces.push_back({static_cast<int>(stored->second.first + face.element),
                             static_cast<int>(side - shape->faces.begin())});
        }
        return faces;
    }

    FaceLink& link_at(ElementFace side) {
        return mesh_.links[mesh_.link_index(side.element, side.face)];
    }

    void link_faces(std::span<const ElementFace> from, std::span<const ElementFace> to,
                    const std::string& name) {
        if (from.size() != to.size()) throw damaged(name + " has the wrong size");
        for (size_t i = 0; i < from.size(); ++i)
            link_at(from[i]) = {.element = to[i].element,
                                .face = static_cast<std::int8_t>(to[i].face)};
    }

    void read_links(const std::string& name) {
        static const std::regex inner(R"(con_p(\d{1,6}))");
        static const std::regex between(R"(con_p(\d{1,6})p(\d{1,6}))");
        static const std::regex outer(R"(bcon_(.+)_p(\d{1,6}))");
        std::smatch match;
        if (std::regex_match(name, match, inner)) {
            const std::vector<ElementFace> both = read_faces(name, std::stoi(match[1]));
            const auto left = std::span(both).first(both.size() / 2);
            const auto right = std::span(both).subspan(left.size());
            link_faces(left, right, name);
            link_faces(right, left, name);
        } else if (std::regex_match(name, match, between)) {
            const std::string back = fmt::format("con_p{}p{}", match.str(2), match.str(1));
            link_faces(read_faces(name, std::stoi(match[1])), read_faces(back, std::stoi(match[2])),
                       name);
        } else if (std::regex_match(name, match, outer)) {
            const std::vector<ElementFace> faces = read_faces(name, std::stoi(match[2]));
            const std::string boundary = lower(match.str(1));
            if (!faces.empty() && !contains(mesh_.boundaries, boundary))
                mesh_.boundaries.push_back(boundary);
            const auto number =
                std::ranges::find(mesh_.boundaries, boundary) - mesh_.boundaries.begin();
            for (const ElementFace face : faces)
                link_at(face).boundary = static_cast<std::int16_t>(number);
        }
    }

    struct Range {
        std::int64_t first;
        std::int64_t count;
    };

    const h5::File& file_;
    Names datasets_;
    Mesh mesh_;
    std::map<std::pair<const Shape*, int>, Range> stored_;  // By shape and partition.
};

}  // namespace

bool is_early_pyfrm(const h5::File& file) {
    return file.has("mesh_uuid") && !file.has("stats");
}

Mesh read_early_pyfrm(const h5::File& file, const std::string& shown) {
    return EarlyMeshReader(file, shown).read();
}

}  // namespace hexflux

#include <algorithm>

#include "hexflux/hdf5/pyfr_file.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {

using namespace pyfrs;

namespace {

Adaptation adaptation_of(const Mesh& mesh, int highest) {
    Adaptation adaptation{mesh.indices, {}, mesh.leaves};
    for (int element = 0; element < mesh.size(); ++element)
        adaptation.orders.push_back(static_cast<std::int8_t>(mesh.order_of(element, highest)));
    return adaptation;
}

// An element of a mesh that is not refined is the whole of its root.
Leaf leaf_in(const Adaptation& adaptation, size_t i) {
    return adaptation.leaves.empty() ? Leaf{adaptation.indices[i]} : adaptation.leaves[i];
}

std::int64_t elements_in_mesh(const h5::File& file) {
    return static_cast<std::int64_t>(file.shape(kOrders)[0]);
}

Adaptation read_adaptation_slice(const Communicator& comm, const SnapshotHeader& header,
                                 const Path& path) {
    Adaptation slice;
    std::optional<std::uint64_t> stored;
    comm.together([&] {
        const h5::File file = h5::read_pyfr(path);
        const Slices slices(elements_in_mesh(file), comm.size());
        slice = read_adaptation(file,
                                counted_from(slices.begin(comm.rank()), slices.count(comm.rank())));
        stored = stored_checksum(file, Checksum::adaptation);
    });
    if (const std::uint64_t found = comm.sum(checksum(slice)); stored && *stored != found)
        throw damaged(path, "its list of orders and leaves");
    if (comm.any(std::ranges::any_of(slice.orders,
                                     [&](int order) { return order < 1 || order > header.order; })))
        throw InputError("{} is damaged: it has an order outside 1 to {}", path.string(),
                         header.order);
    return slice;
}

InputError of_another_mesh(const SnapshotHeader& header, const Mesh& mesh, const Path& path) {
    return InputError(
        "{} belongs to another mesh: it has {} with the uuid {}, and {} has {} with {}{}",
        path.string(), counted(header.elements(), "element"), excerpt(header.mesh_uuid), mesh.file,
        mesh.total, mesh.uuid,
        header.ours || mesh.file.ends_with(".pyfrm")
            ? ""
            : ". PyFR reorders elements when it imports a mesh, so its snapshots need its "
              ".pyfrm file");
}

}  // namespace

void Snapshot::describe_elements(const Mesh& mesh, const std::vector<int>& elements) {
    indices.clear();
    for (const int element : elements) indices.push_back(mesh.indices[element]);
    header.is_refined = mesh.is_refined;
    header.is_adapted = mesh.is_refined || mesh.has_orders();
    adaptation = header.is_adapted ? adaptation_of(mesh, header.order) : Adaptation{};
}

Adaptation read_snapshot_adaptation(const SnapshotHeader& header, const Path& path) {
    return read_adaptation_slice(Communicator::self(), header, path);
}

bool is_adapted_as(const Mesh& mesh, const SnapshotHeader& header, const Path& path) {
    if (!header.is_adapted) return !mesh.is_refined && !mesh.has_orders();
    const h5::File file = h5::read_pyfr(path);
    if (elements_in_mesh(file) != mesh.total) return false;
    const Adaptation stored = read_adaptation(file, mesh.indices);
    const Adaptation own = adaptation_of(mesh, header.order);
    for (size_t i = 0; i < own.indices.size(); ++i) {
        if (stored.orders[i] != own.orders[i] || leaf_in(stored, i) != leaf_in(own, i))
            return false;
    }
    return true;
}

void pyfrs::require_same_mesh(const SnapshotHeader& header, const Mesh& mesh, const Path& path) {
    if (header.mesh_uuid == mesh.uuid && !is_adapted_as(mesh, header, path))
        throw InputError("{} has other orders or refinement than are in use on {}", path.string(),
                         mesh.file);
    const auto is_of_mesh = [&](const SnapshotPart& part) {
        const auto found = std::ranges::find(mesh.parts, &part.shape(), &MeshPart::shape);
        return found != mesh.parts.end() && (header.partial || part.elements == found->total);
    };
    if (header.mesh_uuid != mesh.uuid || !std::ranges::all_of(header.parts, is_of_mesh))
        throw of_another_mesh(header, mesh, path);
}

Mesh mesh_as_in_snapshot(const Communicator& comm, const Mesh& roots, const SnapshotHeader& header,
                         const Path& path) {
    if (header.mesh_uuid != roots.uuid) throw of_another_mesh(header, roots, path);
    if (!header.is_adapted) {
        require_same_mesh(header, roots, path);
        return roots;
    }
    Adaptation slice = read_adaptation_slice(comm, header, path);
    Mesh mesh = header.is_refined ? refined(comm, roots, std::move(slice.leaves)) : roots;
    if (comm.any(slice.indices != mesh.indices)) throw of_another_mesh(header, roots, path);
    set_orders(comm, mesh, std::move(slice.orders), header.order);
    comm.together([&] { require_same_mesh(header, mesh, path); });
    return mesh;
}

}  // namespace hexflux

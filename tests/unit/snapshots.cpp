#include <unistd.h>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/io/order_conversions.hpp"
#include "hexflux/io/snapshot.hpp"
#include "hexflux/mesh/box.hpp"
#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "support.hpp"

namespace hexflux {
namespace {

constexpr int kHighestStored = 4;

SnapshotHeader header_on(const Mesh& mesh) {
    const auto points = [](const Shape& shape) {
        return nodal_points(shape, nodal_families(shape)[0], kHighestStored);
    };
    return {.mesh_uuid = mesh.uuid,
            .fields = {"a", "b"},
            .order = kHighestStored,
            .parts = snapshot_parts(mesh, points)};
}

// No two values are the same, and none depends on the partition.
Snapshot numbered_snapshot(const Mesh& mesh) {
    const auto offsets = ElementOffsets::at_points(mesh, kHighestStored, 2);
    Snapshot snapshot{header_on(mesh), std::vector<double>(offsets.size())};
    ElementField& extra = snapshot.extras["extra"];
    extra.widths = widths_on(mesh, [](const Shape&) { return 1; });
    for (int element = 0; element < mesh.size(); ++element) {
        double next = 1000.0 * static_cast<double>(mesh.indices[element]);
        extra.values.push_back(-next);
        for (double& value : offsets.of(snapshot.values, element)) value = ++next / 3;
    }
    snapshot.describe_elements(mesh);
    return snapshot;
}

// Elements of orders 1 to 3, so that none has the highest, and a snapshot on them.
struct AdaptedFiles {
    explicit AdaptedFiles(const Communicator& ranks, Shapes shapes = {}) : comm(ranks) {
        std::string stem = fmt::format("{}adapted-{}", testing::TempDir(), getpid());
        comm.broadcast(stem);
        mesh_file = stem + ".pyfrm";
        path = stem + ".pyfrs";
        comm.on_root([&] {
            write_mesh(make_box({.dims = 2, .cells = {4, 3, 1}, .shapes = shapes}), mesh_file);
        });
        roots = read_mesh(comm, mesh_file);
        std::vector<std::uint8_t> axes(roots.size());
        for (int element = 0; element < roots.size(); ++element)
            axes[element] = roots.shape_of(element).is_tensor ? roots.indices[element] % 4 : 0;
        mesh = halved(comm, roots, roots, axes, 1).mesh;
        std::vector<std::int8_t> orders;
        orders.reserve(mesh.indices.size());
        for (const std::int64_t index : mesh.indices)
            orders.push_back(static_cast<std::int8_t>(1 + index % 3));
        set_orders(comm, mesh, orders, kHighestStored);
        mesh = partition(comm, mesh, std::vector<double>(comm.size(), 1));
        write_snapshot(comm, numbered_snapshot(mesh), path);
    }
    AdaptedFiles(const AdaptedFiles&) = delete;
    AdaptedFiles& operator=(const AdaptedFiles&) = delete;
    ~AdaptedFiles() {
        // A rank may still be reading them by itself.
        comm.together([] {});
        comm.on_root([&] {
            remove(mesh_file);
            remove(path);
        });
    }

    void expect_read_back(const Communicator& readers) const {
        const SnapshotHeader header = read_snapshot_header(path);
        EXPECT_TRUE(header.is_adapted);
        EXPECT_FALSE(header.partial);
        EXPECT_EQ(header.order, kHighestStored);
        const Mesh again = partition(
            readers, mesh_as_in_snapshot(readers, read_mesh(readers, mesh_file), header, path),
            std::vector<double>(readers.size(), 1));
        EXPECT_EQ(again.total_points(kHighestStored), mesh.total_points(kHighestStored));
        const Snapshot expected = numbered_snapshot(again);
        ElementFields extras;
        EXPECT_EQ(read_snapshot_values(readers, again, header, path, extras), expected.values);
        EXPECT_EQ(extras["extra"].values, expected.extras.at("extra").values);
    }

    Communicator comm;
    Path mesh_file;
    Path path;
    Mesh roots;
    Mesh mesh;
};

TEST(Snapshots, KeepEachElementsOwnValues) {
    for (const Shapes& shapes : {Shapes{}, Shape::with_dims(2)}) {
        const AdaptedFiles files(Communicator::self(), shapes);
        EXPECT_TRUE(files.mesh.has_hanging_faces() || !shapes.empty());
        files.expect_read_back(files.comm);
    }
}

TEST(Ranks, WriteAndReadAdaptedSnapshotsAsOneDoes) {
    for (const Shapes& shapes : {Shapes{}, Shape::with_dims(2)}) {
        const AdaptedFiles files(Communicator::world(), shapes);
        files.expect_read_back(files.comm);
        files.expect_read_back(Communicator::self());
    }
}

TEST(Snapshots, HoldARegionOfAnAdaptedMesh) {
    const AdaptedFiles files(Communicator::self());
    const Mesh& mesh = files.mesh;
    Snapshot region = numbered_snapshot(mesh);
    const size_t room = region.header.width(Shape::quad());
    region.values = {&region.values[room], &region.values[4 * room]};
    region.extras.clear();
    region.describe_elements(mesh, {1, 2, 3});
    write_snapshot(files.comm, region, files.path);

    const SnapshotHeader header = read_snapshot_header(files.path);
    EXPECT_TRUE(header.partial);
    EXPECT_EQ(mesh_as_in_snapshot(files.comm, files.roots, header, files.path).orders, mesh.orders);
    const SnapshotReader reader(files.path, mesh);
    EXPECT_FALSE(reader.holds(Shape::quad(), 0));
    EXPECT_EQ(reader.order_of(Shape::quad(), 2), mesh.orders[2]);
    EXPECT_EQ(reader.read(Shape::quad(), {1, 2, 3}), region.values);
}

TEST(Snapshots, RefuseOtherOrders) {
    const AdaptedFiles files(Communicator::self());
    EXPECT_THAT(error_of([&] { const SnapshotReader reader(files.path, files.roots); }),
                HasSubstr("has other orders or refinement"));
    const std::int8_t order = kHighestStored;
    h5::File::update(files.path)
        .write_rows("hexflux/orders", h5::Type::of<std::int8_t>(), 0, 1, &order);
    const auto open = [&] {
        mesh_as_in_snapshot(files.comm, files.roots, read_snapshot_header(files.path), files.path);
    };
    EXPECT_THAT(error_of(open), HasSubstr("orders and leaves does not match its checksum"));
}

TEST(Snapshots, ConvertPolynomialsBetweenOrders) {
    const AdaptedFiles files(Communicator::self(), Shape::with_dims(2));
    const SnapshotHeader header = header_on(files.roots);
    const OrderConversions convert(header);
    for (const Shape* shape : files.roots.shapes()) {
        const auto quadratic = [&](int order) {
            std::vector<double> values;
            for (const Vec& at : header.points({shape, order}).points)
                values.push_back(1 + at[0] * (at[0] - 2 * at[1]));
            return values;
        };
        for (const auto& [from, to] : {std::pair{2, 4}, {4, 2}, {3, 3}})
            EXPECT_THAT(convert({shape, from}, to, quadratic(from)),
                        testing::Pointwise(testing::DoubleNear(1e-13), quadratic(to)));
    }
}

}  // namespace
}  // namespace hexflux

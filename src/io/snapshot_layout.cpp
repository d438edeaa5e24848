#include "snapshot_layout.hpp"

namespace hexflux::pyfrs {

std::optional<std::uint64_t> stored_checksum(const h5::File& file, Checksum which) {
    if (!file.has(kChecksums)) return std::nullopt;
    std::uint64_t value = 0;
    file.read_rows(kChecksums, h5::Type::of<std::uint64_t>(), static_cast<hsize_t>(which), 1,
                   &value);
    return value;
}

InputError damaged(const Path& path, std::string_view part) {
    return InputError(
        "{} is damaged: {} does not match its checksum. If you changed it on purpose, delete /{} "
        "from it",
        path.string(), part, kChecksums);
}

h5::Type leaf_type() {
    const h5::Type for_each_axis = h5::Type::of<std::int32_t>().array(3);
    return h5::Type::record(sizeof(Leaf))
        .with("root", offsetof(Leaf, root), h5::Type::of<std::int64_t>())
        .with("halvings", offsetof(Leaf, halvings), for_each_axis)
        .with("place", offsetof(Leaf, place), for_each_axis);
}

Adaptation read_adaptation(const h5::File& file, std::vector<std::int64_t> indices) {
    const std::vector<hsize_t> rows(indices.begin(), indices.end());
    Adaptation found{std::move(indices), std::vector<std::int8_t>(rows.size())};
    file.read_rows(kOrders, h5::Type::of<std::int8_t>(), rows, found.orders.data());
    if (!file.has(kLeaves)) return found;
    found.leaves.resize(rows.size());
    file.read_rows(kLeaves, leaf_type(), rows, found.leaves.data());
    return found;
}

std::uint64_t checksum(const Adaptation& adaptation) {
    static_assert(std::has_unique_object_representations_v<Leaf>);
    const auto& [indices, orders, leaves] = adaptation;
    std::uint64_t sum = 0;
    for (size_t i = 0; i < indices.size(); ++i) {
        sum += hash_bytes(std::as_bytes(std::span(&orders[i], 1)), indices[i]);
        if (!leaves.empty()) sum += hash_bytes(std::as_bytes(std::span(&leaves[i], 1)), indices[i]);
    }
    return sum;
}

}  // namespace hexflux::pyfrs

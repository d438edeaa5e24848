#include "hexflux/selftest/other_gpus.hpp"

#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/selftest/sample_flow.hpp"

namespace hexflux {

namespace {

// With the limits that their makers' drivers report.
std::vector<DeviceInfo> other_gpus() {
    const auto gpu = [](const char* name, const char* vendor, int local_kib, int largest_group,
                        bool has_double) {
        constexpr std::uint64_t kMemory = std::uint64_t{16} << 30;
        return DeviceInfo{.name = name,
                          .vendor = vendor,
                          .type = DeviceType::gpu,
                          .has_double = has_double,
                          .memory = kMemory,
                          .largest_buffer = kMemory,
                          .local_memory = std::uint64_t{1024} * local_kib,
                          .largest_group = largest_group};
    };
    return {gpu("gfx90a", "Advanced Micro Devices, Inc.", 64, 256, true),
            gpu("gfx1030", "Advanced Micro Devices, Inc.", 64, 256, true),
            gpu("pvc", "Intel(R) Corporation", 128, 1024, true),
            gpu("dg2", "Intel(R) Corporation", 64, 1024, false)};
}

}  // namespace

void write_kernels_for_other_gpus(const Path& folder) {
    require_writable_folder(folder);
    const Mesh mesh = whole_mesh(make_box({.dims = 3, .cells = {2, 2, 2}}));
    for (const DeviceInfo& info : other_gpus()) {
        for (const Precision precision : {Precision::float32, Precision::float64}) {
            if (precision == Precision::float64 && !info.has_double) continue;
            for (int order = 1; order <= kHighestOrder; ++order) {
                const auto write = [&](const ProgramSource& source, const std::string& options) {
                    if (source.label() != "affine") return;
                    write_file(
                        folder / fmt::format("{}-{}-p{}.cl", info.name, name_of(precision), order),
                        fmt::format("// {}\n{}", options, source.text()));
                };
                Device device(info, precision, {.dry = true, .show_source = write});
                const System system(Communicator::self(), device, mesh,
                                    sample_problem(3, order, precision), {}, {.sum = true});
            }
        }
    }
}

}  // namespace hexflux

// Any bytes are either a mesh that connects, or an InputError.
#include <cstdint>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/connectivity.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace hexflux;
    const std::string content(data, data + size);
    for (const bool split : {false, true}) {
        try {
            NodalMesh mesh = assemble(parse_gmsh(content, "fuzz.msh"), split);
            make_right_handed(mesh);
            connect(mesh);
        } catch (const InputError&) {
            continue;
        }
    }
    return 0;
}

// Any bytes are either a Gmsh, SU2, Plot3D or Abaqus mesh that connects, or an InputError.
#include <cstdint>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/collapsed_cells.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/mesh/formats/readers.hpp"
#include "hexflux/mesh/periodic_copies.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace hexflux;
    const std::string content(data, data + size);
    for (const bool split : {false, true}) {
        try {
            FileCells cells = parse_text_mesh(content, "fuzz");
            reshape_collapsed_cells(cells);
            join_periodic_copies(cells, std::nullopt);
            NodalMesh mesh = assemble(cells, split);
            make_right_handed(mesh);
            connect(mesh);
        } catch (const InputError&) {
            continue;
        }
    }
    return 0;
}

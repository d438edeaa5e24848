#include "gmsh_job.hpp"

#include <cstdlib>

#include "hexflux/core/error.hpp"
#include "hexflux/core/process.hpp"
#include "hexflux/mesh/formats/gmsh.hpp"

namespace hexflux {

GmshJob::GmshJob() {
    std::string name = (Path(environment("TMPDIR").value_or("/tmp")) / "hexflux-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw IoError("cannot make {}: {}", name, system_reason());
    folder_ = name;
}

GmshJob::~GmshJob() {
    std::error_code ignored;
    remove_all(folder_, ignored);
}

void GmshJob::add_file(const std::string& name, std::string_view content) const {
    write_file(folder_ / name, content);
}

FileCells GmshJob::run(const std::string& script, const std::string& file,
                       std::string_view task) const {
    // The user's own options are dropped, and one thread gives the same mesh every time.
    add_file(
        "job.geo",
        "Delete Options; General.Terminal = 0; General.Verbosity = 2; General.NumThreads = 1;\n"
        "General.AbortOnError = 4; Geometry.AutoCoherence = 0; Mesh.Binary = 1; "
        "Mesh.MshFileVersion = 2.2;\n" +
            script + "Save \"out.msh\";\n");
    add_file("log", "");
    int code = 0;
    try {
        code = Process({"gmsh", (folder_ / "job.geo").string(), "-v", "1", "-log",
                        (folder_ / "log").string(), "-"})
                   .wait();
    } catch (const IoError& error) {
        throw IoError("{}. hexflux mesh needs Gmsh 4.8 or later on PATH, as from apt install gmsh",
                      error.what());
    }
    const std::string log = read_file(folder_ / "log");
    for (const std::string_view line : split_lines(log)) {
        if (line.starts_with("Error"))
            throw InputError("{}: Gmsh could not {}: {}", file, task,
                             trim(line.substr(line.find(':') + 1)));
    }
    if (code != 0 || !exists(folder_ / "out.msh"))
        throw InputError("{}: Gmsh could not {}, and ended with code {}", file, task, code);
    return parse_gmsh(read_file(folder_ / "out.msh"), file);
}

}  // namespace hexflux

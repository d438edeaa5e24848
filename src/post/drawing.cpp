#include "hexflux/post/drawing.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/core/process.hpp"

namespace hexflux {
namespace {

constexpr int kNoMatplotlib = 77;
constexpr int kBadArgument = 78;

constexpr std::string_view kScript =
#include "draw.inc"
    ;

}  // namespace

void require_picture_name(const Path& picture) {
    if (!contains({".png", ".pdf", ".svg"}, extension_of(picture)))
        throw InputError("{}: the name of a picture must end in .png, .pdf or .svg",
                         picture.string());
}

void draw(const Path& picture, const Names& words, std::span<const double> numbers) {
    require_writable_folder(folder_of(picture));
    PendingFile drawn(picture);
    const PendingFile data(picture.string() + ".data");
    write_file(data.path(), {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});

    // The first Python on PATH often lacks the system's packages, so several are tried.
    const auto chosen = environment("HEXFLUX_PYTHON");
    const Names pythons = chosen ? Names{*chosen} : Names{"python3", "/usr/bin/python3"};
    for (const std::string& python : pythons) {
        Names command{python,
                      "-c",
                      std::string(kScript),
                      absolute(data.path()),
                      absolute(drawn.path()),
                      extension_of(picture).substr(1)};
        command.insert(command.end(), words.begin(), words.end());
        int code = kNoMatplotlib;
        try {
            code = Process(command).wait();
        } catch (const IoError&) {
            continue;
        }
        if (code == 0) return drawn.commit();
        if (code == kBadArgument) throw InputError("{} was not drawn", picture.string());
        if (code != kNoMatplotlib)
            throw IoError("cannot draw {}: {} ended with the exit code {}", picture.string(),
                          python, code);
    }
    throw IoError(
        "cannot draw {}: found no matplotlib with {}. Install it, as the package "
        "python3-matplotlib or with pip, or set HEXFLUX_PYTHON to a Python that has it",
        picture.string(), join(pythons, " or "));
}

}  // namespace hexflux

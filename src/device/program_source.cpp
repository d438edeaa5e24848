#include "hexflux/device/program_source.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "declarations.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

std::string kernel_file(const std::string& file) {
    if (const auto folder = environment("HEXFLUX_KERNELS")) return read_file(Path(*folder) / file);
    static const std::map<std::string_view, std::string_view> embedded{
#include "kernels.inc"
    };
    const auto found = embedded.find(file);
    if (found == embedded.end()) throw InternalError("there is no kernel file {}", file);
    return std::string(found->second);
}

ProgramSource::ProgramSource(std::string label, Precision precision, int width)
    : label_(std::move(label)) {
    // A macro, because drivers report a typedef's own name in a kernel's signature.
    const std::string_view real = precision == Precision::float32 ? "float" : "double";
    text_ = fmt::format("#define real {0}\n#define T {0}{1}\n", real,
                        width == 1 ? "" : std::to_string(width));
    define("WIDTH", width).include("common/language.cl");
    start_ = text_.size();
}

ProgramSource& ProgramSource::define(std::string_view name, int value) {
    return append(fmt::format("#define {} ({})", name, value));
}
ProgramSource& ProgramSource::define(std::string_view name, double value) {
    return append(fmt::format("#define {} ({:.17e})", name, value));
}

template <>
ProgramSource& ProgramSource::table(std::string_view name, const std::vector<double>& values) {
    return append(fmt::format("constant real {}[] = {{{:.17e}}};", name, fmt::join(values, ", ")));
}

template <>
ProgramSource& ProgramSource::table(std::string_view name,
                                    const std::vector<unsigned char>& values) {
    return append(fmt::format("constant uchar {}[] = {{{:d}}};", name, fmt::join(values, ", ")));
}

template <>
ProgramSource& ProgramSource::table(std::string_view name, const std::vector<int>& values) {
    return append(fmt::format("constant int {}[] = {{{}}};", name, fmt::join(values, ", ")));
}

ProgramSource& ProgramSource::include(const std::string& file) {
    return append(fmt::format("// kernels/{}", file)).append(kernel_file(file));
}

ProgramSource& ProgramSource::append(std::string_view text) {
    text_.append(text).append("\n");
    return *this;
}

ProgramSource& ProgramSource::append(const ProgramSource& other) {
    if (options_.empty()) options_ = other.options_;
    return append(std::string_view(other.text_).substr(other.start_));
}

// OpenCL C has no namespaces, so macros do the renaming.
ProgramSource& ProgramSource::append_part(const ProgramSource& other, std::string_view prefix) {
    for (const std::string& macro : part_macros_) append("#undef " + macro);
    const Declarations found = declarations_in(std::string_view(other.text_).substr(other.start_));
    part_macros_.assign(found.macros.begin(), found.macros.end());
    for (const std::string_view name : found.names) {
        if (found.macros.contains(name)) continue;
        append(fmt::format("#define {1} {0}{1}", prefix, name));
        part_macros_.emplace_back(name);
    }
    return append(other);
}

}  // namespace hexflux

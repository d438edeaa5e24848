#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hexflux/core/precision.hpp"

namespace hexflux {

/// The text of a file such as "fr/stage.cl". HEXFLUX_KERNELS may name a folder to take it from.
std::string kernel_file(const std::string& file);

/// An OpenCL program, put together from a prelude of definitions and the files in kernels/.
class ProgramSource {
public:
    /// Starts with the types real and T, a vector of `width` reals. `label` names it in messages.
    ProgramSource(std::string label, Precision precision, int width = 1);

    ProgramSource& define(std::string_view name, int value);
    ProgramSource& define(std::string_view name, bool value) { return define(name, value ? 1 : 0); }
    ProgramSource& define(std::string_view name, double value);

    /// A constant that is no part of the text, so that another value needs no compiling. It is
    /// bound for good in each kernel that has a `real` parameter of this name.
    ProgramSource& argument(std::string name, double value) {
        arguments_[std::move(name)] = value;
        return *this;
    }

    /// Adds a constant array.
    template <class T>
    ProgramSource& table(std::string_view name, const std::vector<T>& values);

    /// Adds a kernel_file().
    ProgramSource& include(const std::string& file);

    /// Appends source text, such as a function generated from expressions.
    ProgramSource& append(std::string_view text);

    /// Appends what another source has after its start, which must be the same as this one's.
    ProgramSource& append(const ProgramSource& other);

    /// Likewise, but puts `prefix` before the name of each function, type and constant that `other`
    /// declares. Its macros last until the next such part, which may declare the same names.
    ProgramSource& append_part(const ProgramSource& other, std::string_view prefix);

    /// Adds an option for the compiler.
    ProgramSource& option(std::string_view text) {
        options_.append(" ").append(text);
        return *this;
    }

    const std::string& options() const { return options_; }
    const std::map<std::string, double>& arguments() const { return arguments_; }
    const std::string& label() const { return label_; }
    const std::string& text() const { return text_; }

private:
    std::string label_;
    std::string text_;
    std::string options_;
    std::map<std::string, double> arguments_;
    size_t start_ = 0;                      // The length of the text that every source has.
    std::vector<std::string> part_macros_;  // Those of the last part.
};

}  // namespace hexflux

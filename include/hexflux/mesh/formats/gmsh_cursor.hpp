#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

#include "hexflux/core/error.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// Reads the words and numbers of a Gmsh file, and describes any fault with its place.
class GmshCursor {
public:
    GmshCursor(std::string_view content, std::string file)
        : content_(content), file_(std::move(file)) {
        rewind();
    }

    /// The name of the next section, such as "Nodes", or nothing at the end of the file.
    std::string open_section();
    /// Opens the section of this name, wherever it is, and returns whether there is one.
    bool find_section(const std::string& name);
    void rewind();
    void close_section();
    void skip_section();

    /// Sets whether the following numbers are binary. Each section starts as text.
    void set_binary(bool binary);

    std::string_view rest_of_line();

    /// T is the type in a binary file.
    template <class T>
    T number() {
        T value{};
        if (binary_) {
            if (remaining() < sizeof(T)) throw cut_short();
            std::memcpy(&value, content_.data() + at_, sizeof(T));
            at_ += sizeof(T);
            return value;
        }
        std::string_view text = word();
        if (text.starts_with('+')) text.remove_prefix(1);
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc{} || end != text.data() + text.size()) throw not_a_number(text);
        return value;
    }

    /// Passes over values that are not needed, and so may be out of range.
    template <class T>
    void skip(size_t count) {
        for (; count > 0; --count) {
            if (binary_ || !std::is_floating_point_v<T>) {
                number<T>();
            } else if (const std::string_view text = word(); text.empty() || text[0] == '$') {
                throw not_a_number(text);
            }
        }
    }

    std::string_view word();
    /// Passes over the next word if that is `expected`, and returns whether it was.
    bool take(std::string_view expected);

    /// A count of items, refused if the rest of the file could not hold them.
    template <class T>
    size_t count(std::string_view items) {
        const T declared = number<T>();
        if (static_cast<size_t>(declared) > remaining() / 2) {
            throw fault(
                fmt::format("it declares {} {}, but the file ends {} bytes later: the count is "
                            "wrong, or the file is truncated",
                            declared, items, remaining()));
        }
        return declared;
    }

    InputError fault(std::string_view message) const;

private:
    size_t remaining() const { return content_.size() - at_; }
    InputError cut_short() const;
    InputError not_a_number(std::string_view text) const;

    std::string_view content_;
    std::string file_;
    std::string section_;
    size_t at_ = 0;
    bool binary_ = false;
    bool has_binary_ = false;
};

}  // namespace hexflux

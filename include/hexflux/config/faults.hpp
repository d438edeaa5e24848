#pragma once

#include <string>
#include <string_view>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// Collects what is wrong with the input, so that the user hears of it all in one go.
class Faults {
public:
    /// `place` is a file, with its line if there is one. Repeats are dropped.
    void error(std::string_view place, std::string_view message);
    void warning(std::string_view place, std::string_view message);

    const Names& errors() const { return errors_; }
    const Names& warnings() const { return warnings_; }

    /// Prints the warnings and forgets them. Throws an InputError that lists the errors, if any.
    void report();

private:
    Names errors_;
    Names warnings_;
};

}  // namespace hexflux

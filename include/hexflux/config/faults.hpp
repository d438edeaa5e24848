#pragma once

#include <string>
#include <string_view>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// Collects the errors and warnings in the input, so that they are all reported together.
class Faults {
public:
    /// `place` is a file, with its line if there is one. Repeats are dropped.
    void error(std::string_view place, std::string_view message);
    void warning(std::string_view place, std::string_view message);

    const Names& errors() const { return errors_; }
    const Names& warnings() const { return warnings_; }

    /// False once the list of errors is full. Searching for the nearest spelling is then wasted,
    /// and would take minutes for thousands of faults.
    bool wants_suggestions() const;

    /// Prints the warnings and forgets them. Throws an InputError that lists the errors, if any.
    void report();

private:
    Names errors_;
    Names warnings_;
    size_t errors_raised_ = 0;  // Counts repeats too.
};

}  // namespace hexflux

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

    /// False once there are so many errors that no more will be listed. A search for the nearest
    /// spelling is then wasted, and one for each of thousands of faults would take minutes.
    bool wants_suggestions() const;

    /// Prints the warnings and forgets them. Throws an InputError that lists the errors, if any.
    void report();

private:
    Names errors_;
    Names warnings_;
    size_t errors_raised_ = 0;  // With repeats.
};

}  // namespace hexflux

#include "hexflux/config/faults.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostListed = 50;

void add(Names& list, std::string_view place, std::string_view message) {
    std::string line = place.empty() ? std::string(message) : fmt::format("{}: {}", place, message);
    if (list.size() < kMostListed && !contains(list, line)) list.push_back(std::move(line));
}

}  // namespace

void Faults::error(std::string_view place, std::string_view message) {
    ++errors_raised_;
    add(errors_, place, message);
}
void Faults::warning(std::string_view place, std::string_view message) {
    add(warnings_, place, message);
}

bool Faults::wants_suggestions() const {
    constexpr size_t kMostRaised = 10 * kMostListed;
    return errors_.size() < kMostListed && errors_raised_ < kMostRaised;
}

void Faults::report() {
    for (const std::string& line : std::exchange(warnings_, {})) print_warning(line);
    if (errors_.size() == 1) throw InputError("{}", errors_[0]);
    if (!errors_.empty()) {
        throw InputError("{}{} faults in the input:\n  {}",
                         errors_.size() == kMostListed ? "the first " : "", errors_.size(),
                         join(errors_, "\n  "));
    }
}

}  // namespace hexflux

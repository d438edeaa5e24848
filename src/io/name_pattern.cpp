#include "hexflux/io/name_pattern.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

namespace {

std::string regex_for(const std::string& literal) {
    static const std::regex special(R"([^\w])");
    return std::regex_replace(literal, special, R"(\$&)");
}

}  // namespace

NamePattern::NamePattern(const Path& folder, std::string name, const std::string& extension)
    : folder_((folder / name).parent_path().lexically_normal()) {
    constexpr size_t kLongestName = 200;
    name = Path(name).filename().string();
    if (name.ends_with(extension)) name.resize(name.size() - extension.size());
    name_ = name;
    if (name.size() > kLongestName)
        throw InputError("the name is longer than {} characters", kLongestName);
    if (folder_.string().find('{') != std::string::npos)
        throw InputError("fields such as {{t}} may be in a file's name, but not in its folder's");

    static const std::regex field(R"(\{(t|n)(:[-+<>^ 0#]*\d{0,2}(\.\d{1,2})?[deEfFgG]?)?\})");
    std::string pattern;
    for (std::smatch match; std::regex_search(name, match, field); name = match.suffix()) {
        literals_.push_back(match.prefix());
        fields_.push_back({match[1] == "t", "{" + match[2].str() + "}"});
        pattern += regex_for(literals_.back()) +
                   (fields_.back().is_time ? R"( *([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?) *)"
                                           : R"( *\+?(\d{1,18}) *)");
    }
    literals_.push_back(name + extension);
    matcher_ = pattern + regex_for(name) + R"((?:\+\d+)?)" + regex_for(extension);
    try {
        if (join(literals_).find_first_of("{}") != std::string::npos) throw fmt::format_error("");
        path(0, 0);
    } catch (const fmt::format_error&) {
        throw InputError("its fields must be like {{t}}, {{t:.2f}}, {{n}} or {{n:03d}}");
    }
}

Path NamePattern::path(double time, std::int64_t count) const {
    std::string name = literals_[0];
    for (size_t i = 0; i < fields_.size(); ++i) {
        const Field& field = fields_[i];
        std::string text = field.is_time ? fmt::format(fmt::runtime(field.format), time)
                                         : fmt::format(fmt::runtime(field.format), count);
        // Python prints a whole float as 1.0.
        if (field.is_time && field.format == "{}" && text.find_first_of(".e") == std::string::npos)
            text += ".0";
        name += text + literals_[i + 1];
    }
    return (folder_ / name).lexically_normal();
}

Path NamePattern::distinguished(const Path& taken, std::int64_t count) {
    return taken.parent_path() /
           fmt::format("{}+{}{}", taken.stem().string(), count, taken.extension().string());
}

std::vector<Path> NamePattern::existing() const {
    std::vector<Path> files;
    std::error_code absent;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder_.empty() ? "." : folder_, absent)) {
        if (matches(entry.path())) files.push_back(entry.path().lexically_normal());
    }
    std::sort(files.begin(), files.end());
    return files;
}

std::optional<std::int64_t> NamePattern::count_in(const Path& file) const {
    const std::string name = file.filename().string();
    std::smatch match;
    if (!std::regex_match(name, match, matcher_)) return std::nullopt;
    for (size_t i = 0; i < fields_.size(); ++i) {
        if (!fields_[i].is_time) return std::stoll(match[i + 1]);
    }
    return std::nullopt;
}

}  // namespace hexflux

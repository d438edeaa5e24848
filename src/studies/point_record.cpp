#include "hexflux/studies/point_record.hpp"

namespace hexflux {

std::string PointRecord::text() const {
    Ini ini;
    ini.set("point", "status", status);
    ini.set("point", "case", case_digest);
    ini.set("point", "equations", equations_digest);
    ini.set("point", "afresh", began_afresh ? "true" : "false");
    ini.set("point", "steps", std::to_string(steps));
    ini.set("point", "seconds", fmt::format("{}", seconds));
    if (!snapshot.empty()) ini.set("point", "snapshot", snapshot);
    for (const auto& [name, value, noise, error] : figures)
        ini.set("figures", name, fmt::format("{}, {}, {}", value, noise, error));
    return "; How this point has ended, for --resume. A figure has its value, noise and error.\n" +
           ini.text();
}

std::optional<PointRecord> PointRecord::parse(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) return std::nullopt;
    Faults faults;
    Ini ini(text, "", faults);
    bool is_whole = faults.errors().empty();
    const auto number = [&](std::string_view digits) {
        const std::optional<double> value = parse_number(digits);
        is_whole = is_whole && value.has_value();
        return value.value_or(0);
    };
    PointRecord record{.status = ini.value("point", "status"),
                       .case_digest = ini.value("point", "case"),
                       .equations_digest = ini.value("point", "equations"),
                       .began_afresh = ini.value("point", "afresh") == "true",
                       .steps = std::llround(number(ini.value("point", "steps"))),
                       .seconds = number(ini.value("point", "seconds")),
                       .snapshot = ini.value("point", "snapshot")};
    if (const IniSection* figures = ini.find("figures")) {
        for (const IniEntry& entry : figures->entries) {
            Names parts = split(entry.value, ',');
            parts.resize(3);
            record.figures.push_back(
                {entry.key, number(parts[0]), number(parts[1]), number(parts[2])});
        }
    }
    return is_whole && !record.status.empty() ? std::optional(record) : std::nullopt;
}

}  // namespace hexflux

#include "hexflux/io/case_identity.hpp"

#include <algorithm>

#include "hexflux/config/config.hpp"

namespace hexflux {

namespace {

const SectionSchema& identity_schema() {
    static const SectionSchema schema{
        "",
        "",
        {Key::text("basedir", "").defaults_to("."), Key::text("basename", ""),
         Key::text("region", "").defaults_to("*")}};
    return schema;
}

Path seen_from(const Path& folder, const NamePattern& names) {
    const Path full = (names.folder() / names.name()).lexically_normal();
    const Path relative = full.lexically_relative(folder.empty() ? "." : folder);
    return relative.empty() ? full : relative;
}

}  // namespace

CaseIdentity::CaseIdentity(const std::string& resolved_config) {
    Faults ignored;
    Config config(Ini(resolved_config, "", ignored), "", ignored);
    for (const std::string type : {"soln-plugin-writer", "soln-plugin-tavg"}) {
        for (const std::string& name : config.instances_of(type)) {
            Section section = config.open(name, identity_schema());
            section.blaming("basename", [&] {
                series_.push_back({name,
                                   {section.path("basedir"), section.text("basename"), ".pyfrs"},
                                   type == "soln-plugin-writer" && section.text("region") == "*"});
            });
        }
    }
}

const CaseIdentity::Series* CaseIdentity::writer_of(const Path& file, double time) const {
    const auto fit = [&](const NamePattern& names) {
        const Path written = names.path(time, names.count_in(file).value_or(0));
        return std::pair(written.filename() == file.filename(), names.literal_length());
    };
    const Series* best = nullptr;
    for (const Series& series : series_) {
        if (series.names.matches(file) && (best == nullptr || fit(series.names) > fit(best->names)))
            best = &series;
    }
    return best;
}

bool CaseIdentity::is_restartable() const {
    return std::ranges::any_of(series_, &Series::restartable);
}

Path CaseIdentity::special_folder() const {
    const auto first = std::ranges::find_if(series_, &Series::restartable);
    return first == series_.end() ? Path() : first->names.folder();
}

std::string CaseIdentity::tag() const {
    Names names;
    for (const Series& series : series_) {
        const std::string name = seen_from(special_folder(), series.names).string();
        if (series.restartable) return digest(name).substr(0, 8);
        names.push_back(name);
    }
    return digest(join(names)).substr(0, 8);
}

// An edit may add, remove or rename sections without making a new case. So two cases are the same
// if they have a series in common, and no section that both have writes to a different place.
// Averages and regions count only if there are no restartable series.
bool CaseIdentity::is_same_case(const Path& folder, const CaseIdentity& other,
                                const Path& its_folder) const {
    const bool restartable_only = is_restartable() && other.is_restartable();
    bool overlap = series_.empty() || other.series_.empty();
    for (const Series& ours : series_) {
        for (const Series& theirs : other.series_) {
            if (restartable_only && !(ours.restartable && theirs.restartable)) continue;
            const bool same = seen_from(folder, ours.names) == seen_from(its_folder, theirs.names);
            if (!same && ours.section == theirs.section) return false;
            overlap = overlap || same;
        }
    }
    return overlap;
}

}  // namespace hexflux

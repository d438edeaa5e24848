#include "other_releases.hpp"

#include <regex>

#include "hexflux/config/number_lists.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

constexpr std::string_view kIntegrator = "solver-time-integrator";

// Longer values are of no older form, and std::regex needs stack for each character.
constexpr size_t kLongestOlderValue = 1000;

class Translator {
public:
    Translator(Ini& ini, const Scope& constants, Faults& faults)
        : ini_(ini), constants_(constants), faults_(faults) {}

    void run() {
        if (IniSection* output = ini_.find("soln-output")) translate_output(*output);
        Names dropped;
        for (IniSection& section : ini_.sections()) {
            if (section.name.starts_with("trigger-")) {
                faults_.error(
                    section.place,
                    fmt::format(
                        "[{}]: hexflux has no triggers. Remove it, and the keys that name it",
                        excerpt(section.name)));
                dropped.push_back(section.name);
            } else if (section.name.find("-plugin-") != std::string::npos) {
                if (!translate_plugin(section)) dropped.push_back(section.name);
            } else {
                explain_dropped_keys(section);
            }
        }
        for (const std::string& name : dropped) ini_.remove(name);
    }

private:
    void respell(IniEntry& entry, std::string value, std::string_view more = "") {
        faults_.warning(entry.place, fmt::format("this is an older form of {} = {}{}", entry.key,
                                                 excerpt(value), more));
        entry.value = std::move(value);
    }

    static std::string in_braces(const std::string& name) {
        static const std::regex field(R"(%\(([tn])\)([-+0-9.]*[defg]|s))");
        static const std::regex plain(R"(:s\})");
        if (name.size() > kLongestOlderValue) return name;
        return std::regex_replace(std::regex_replace(name, field, "{$1:$2}"), plain, "}");
    }

    // In the releases that had [soln-output], the last of its times also ended the run.
    void translate_output(const IniSection& output) {
        const std::string writer = ini_.find("soln-plugin-writer") == nullptr
                                       ? "soln-plugin-writer"
                                       : "soln-plugin-writer-output";
        for (const IniEntry& entry : std::vector(output.entries)) {
            const std::string key = lower(entry.key);
            if (key == "format" || key == "serial-h5") continue;
            ini_.set(writer, key, key == "basename" ? in_braces(entry.value) : entry.value,
                     entry.place);
            if (key != "times" || !ini_.value(kIntegrator, "tend").empty()) continue;
            double end = 0;
            try {
                end = parse_times(entry.value, constants_).back();
            } catch (const InputError&) {
                end = 1e30;  // The writer reports the fault.
            }
            ini_.set(kIntegrator, "tend", fmt::format("{}", end), entry.place);
        }
        faults_.warning(
            output.place,
            fmt::format("[soln-output] is an older form of [{}], with tend = {} in [{}]", writer,
                        ini_.value(kIntegrator, "tend"), kIntegrator));
        ini_.remove("soln-output");
    }

    /// Returns false for a section that is turned off.
    bool translate_plugin(IniSection& section) {
        if (IniEntry* name = section.find_any_case("basename");
            name != nullptr && in_braces(name->value) != name->value)
            respell(*name, in_braces(name->value));
        if (IniEntry* region = section.find_any_case("region")) translate_region(section, *region);
        if (IniEntry* format = section.find_any_case("format");
            format != nullptr && lower(format->value) == "primative")
            respell(*format, "primitive");
        refuse(section, "trigger", "hexflux has no triggers");
        section.remove("trigger-action");
        const IniEntry* enabled = section.find_any_case("enabled");
        if (enabled == nullptr) return true;
        if (contains({"false", "no", "off", "0"}, lower(enabled->value))) return false;
        if (!contains({"true", "yes", "on", "1"}, lower(enabled->value)))
            refuse(section, "enabled", "it must be true or false");
        section.remove("enabled");
        return true;
    }

    void translate_region(IniSection& section, IniEntry& region) {
        static const std::regex layers(R"((\S+)\s+\+([1-9]\d{0,2}))");
        const std::string text = region.value;
        if (text.size() > kLongestOlderValue) return;
        std::smatch match;
        if (text.starts_with('[') && text.ends_with(']')) {
            respell(region, fmt::format("box({})", text.substr(1, text.size() - 2)));
        } else if (std::regex_match(text, match, layers)) {
            const std::string added = std::to_string(std::stoi(match[2]) - 1);
            respell(region, match[1], ", with region-expand = " + added);
            section.entries.push_back({"region-expand", added, region.place});
        }
    }

    void explain_dropped_keys(IniSection& section) {
        if (section.name == "solver-artificial-viscosity") {
            refuse(
                section, "max-amu",
                "the first releases of PyFR added this to the viscosity. Give max-artvisc, which "
                "diffuses every conserved variable, and is about the wave speed times h/p");
        }
        if (section.name == "solver-entropy-filter") {
            if (const IniEntry* entry = section.find_any_case("e-func");
                entry != nullptr && entry->value != "physical")
                faults_.warning(
                    entry->place,
                    "e-func has no effect: the filter always bounds the physical entropy");
            section.remove("e-func");
        }
        if (section.name != kIntegrator) return;
        for (const std::string variable : {"rho", "rhou", "rhov", "rhow", "e"})
            refuse(section, "atol-" + variable, "one atol applies to every variable");
    }

    void refuse(IniSection& section, const std::string& key, std::string_view reason) {
        const IniEntry* entry = section.find_any_case(key);
        if (entry == nullptr) return;
        faults_.error(entry->place,
                      fmt::format("{} = {}: {}", entry->key, excerpt(entry->value), reason));
        section.remove(key);
    }

    Ini& ini_;
    const Scope& constants_;
    Faults& faults_;
};

}  // namespace

void translate_other_releases(Ini& ini, const Scope& constants, Faults& faults) {
    Translator(ini, constants, faults).run();
}

}  // namespace hexflux

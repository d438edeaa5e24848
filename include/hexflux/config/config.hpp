#pragma once

#include <deque>
#include <map>
#include <set>

#include "hexflux/config/ini.hpp"
#include "hexflux/config/schema.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/expr/expression.hpp"

namespace hexflux {

class Section;

/// A case's INI file, validated against schemas. An invalid value is recorded as a fault and
/// replaced by a harmless one, so that reading continues and every fault is found.
class Config {
public:
    /// Table files are looked for in `folder`, and then in the working folder.
    Config(Ini ini, Path folder, Faults& faults);

    /// Opens a section, which need not be in the file. The schema must outlive this object.
    Section open(const SectionSchema& schema);
    Section open(const std::string& name, const SectionSchema& schema);

    /// Opens a section that also has keys which this case has named, such as its scalars.
    Section open(const std::string& name, const SectionSchema& schema,
                 const std::vector<Key>& named);

    /// The names of the file's sections that start with `prefix`.
    Names sections_starting(std::string_view prefix);
    /// The names from sections_starting(), with the prefix removed.
    Names suffixes_after(std::string_view prefix);
    /// The sections called NAME or NAME-SUFFIX.
    Names instances_of(const std::string& name);

    /// Marks a section as read, so that finish() does not report it. Warns if there is a `reason`.
    void skip(const std::string& name, std::string_view reason = "");

    /// Records a fault in a section as a whole.
    void refuse(const std::string& name, std::string_view reason);

    /// Reads a constant that the physics needs, as `key` declares it.
    double constant(const Key& key);
    /// Records in the resolved text a constant that is derived from the file's own.
    void resolve_constant(std::string_view name, double value);

    /// Defines a constant, unless the file has.
    void supply_constant(const std::string& name, double value);

    /// A scope with the case's constants and tables, and these variables. It must not outlive this
    /// object.
    Scope scope_with(Names variables) const;

    /// Reports the sections and keys that were never read. `known` lists every valid section.
    void finish(const Names& known);

    /// Whether anything has read the entry SECTION.KEY or, if it is a constant, names it.
    bool has_effect(std::string_view name);

    /// The file as given, with the command line's changes.
    std::string source_text() const { return source_text_; }

    /// Every value that was read, with defaults filled in and arithmetic done, as PyFR needs it.
    std::string resolved_text() const { return resolved_.text(); }

    const std::string& file() const { return ini_.file(); }

    /// The tables and other input files that the case has read.
    const std::set<Path>& inputs() const { return inputs_; }

    Faults& faults() { return faults_; }

private:
    friend class Section;

    void read_constants();
    void report_unused(IniSection& section, const SectionSchema& schema);
    Path find_input(const Path& file) const;

    Ini ini_;
    std::string source_text_;
    Ini resolved_;
    Path folder_;
    Faults& faults_;
    Constants constants_;
    // Cached by file and column, so that a table is read once however many expressions use it.
    mutable std::map<std::pair<std::string, std::optional<std::string>>,
                     std::shared_ptr<const Table>>
        tables_;
    Names faulty_constants_;
    Names physical_constants_;
    mutable std::set<Path> inputs_;
    std::map<std::string, const SectionSchema*> opened_;
    std::deque<SectionSchema> extended_schemas_;
};

/// Typed access to one section. Each key must be in the schema, with the type asked for.
class Section {
public:
    const std::string& name() const { return name_; }
    const SectionSchema& schema() const { return schema_; }
    bool present() const { return entries_ != nullptr; }
    bool has(std::string_view key);

    /// Gives a key the value that the rest of the case implies, unless the file sets it. The source
    /// text stays as it was written, so a restart derives the value afresh.
    void supply(std::string_view key, std::string value);

    double number(std::string_view key);
    int integer(std::string_view key);
    bool flag(std::string_view key);
    /// Returns an empty string after a fault.
    std::string choice(std::string_view key);
    std::string text(std::string_view key);
    Path path(std::string_view key);
    /// The path of an input file, which is looked for in the same folders as a table.
    Path input_path(std::string_view key) { return config_.find_input(path(key)); }
    Expression expression(std::string_view key, const Names& variables, bool allow_noise = false) {
        return expression_with({}, key, variables, allow_noise);
    }
    /// The definitions are written out in the resolved text, since PyFR does not know them.
    Expression expression_with(const Definitions& definitions, std::string_view key,
                               const Names& variables, bool allow_noise = false);
    /// Reads a numeric key as an expression of x, y and z, if the file makes it one.
    std::optional<Expression> of_position(std::string_view key);
    /// Warns of each field that a key's text names, but which a constant hides.
    void warn_of_hidden(std::string_view key, std::string_view text, const Scope& scope);

    /// The constants and tables, for values that are lists of expressions.
    Scope scope() const { return config_.scope_with({}); }

    /// A key's value in the resolved text, which is empty until the key has been read.
    std::string resolved(std::string_view key);
    /// Sets a key's value in the resolved text, for a key that is derived from others.
    void resolve(std::string_view key, std::string text);

    /// The keys, as typed, that match a pattern such as "int-*".
    Names keys_matching(std::string_view pattern);

    /// Records a fault that the caller has found in a key's value, at the key's line.
    void refuse(std::string_view key, std::string_view reason);
    /// Runs `work`, and records any InputError from it as a fault in the key.
    void blaming(std::string_view key, const std::function<void()>& work);
    void refuse_section(std::string_view reason) { config_.refuse(name_, reason); }
    void warn(std::string_view key, std::string_view reason);
    bool wants_suggestions() const { return config_.faults_.wants_suggestions(); }

    /// The file and line of a key or, if it is not set, of the section's header.
    std::string place(std::string_view key = "");

private:
    friend class Config;
    Section(Config& config, std::string name, const SectionSchema& schema);

    const Key& declared(std::string_view key) const;
    IniEntry* entry_for(std::string_view key);
    void report_missing(const Key& key);

    /// Calls `convert` on the value's text, and records any InputError. Returns true on success.
    bool read(std::string_view key, Key::Type type,
              const std::function<std::string(const std::string&)>& convert);
    double read_number(std::string_view key, Key::Type type);

    Config& config_;
    std::string name_;
    const SectionSchema& schema_;
    IniSection* entries_;
    IniSection* defaults_;
};

}  // namespace hexflux

#pragma once

#include <deque>
#include <functional>
#include <map>

#include "hexflux/core/error.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux::abaqus {

/// The number of a node or an element.
using Label = std::int64_t;
using Labels = std::vector<Label>;

/// A file's numbers are below this. Each instance's numbers are raised by a multiple of it.
inline constexpr Label kLabelSpan = 1'000'000'000'000;

std::optional<Label> as_label(std::string_view text);

/// The syntax of an input file: keyword lines, each with its data lines. Comments are dropped,
/// included files are read in their place, and all text is in lower case and without quotes.
class Deck {
public:
    struct Source {
        std::string file;
        std::string content;  ///< Set only for an included file.
        std::vector<std::string_view> lines = {};
        size_t next = 0;
    };

    Deck(std::string_view content, const std::string& file);

    /// Moves to the next keyword that is one of these, or an abbreviation of one, and returns its
    /// name. Blanks in a keyword do not count.
    std::optional<std::string> next_keyword(const Names& wanted);
    /// Reads the keyword's parameters, and refuses any but these. It must come before the data.
    void read_parameters(const Names& known);

    bool has(const std::string& parameter) const { return parameters_.contains(parameter); }
    /// A parameter's value, which is empty if the parameter is absent.
    std::string value(const std::string& parameter) const;
    std::string required(const std::string& parameter) const;
    /// One of `known`, which may be abbreviated. The first is the default.
    std::string choice(const std::string& parameter, const Names& known) const;

    /// Calls `use` with the cells of each data line that is not blank.
    void each_row(const std::function<void(const Names&)>& use);
    /// The data of a keyword whose lines each have their own meaning, and at most this many cells.
    /// A line that is blank or missing has no cells.
    std::vector<Names> rows(const std::vector<size_t>& widths);

    Label label(std::string_view cell) const;
    /// Refuses a generated number that no file could have.
    Label checked(Label label) const;
    /// These take a cell that is blank or missing as `usual`, or as zero.
    std::int64_t integer(const Names& row, size_t cell, std::int64_t usual) const;
    double number(const Names& row, size_t cell) const;
    Vec point(const Names& row, size_t first) const;

    /// The file's text, and that of each file that it has included.
    const std::deque<Source>& sources() const { return sources_; }

    /// Counts nodes and elements that no line spells out, lest one wrong number fill the memory.
    void count_generated(std::int64_t count);

    /// An error at the line that was read last, which names the keyword.
    template <class... Args>
    InputError fault(fmt::format_string<Args...> format, Args&&... args) const {
        return fault_here(fmt::format(format, std::forward<Args>(args)...));
    }

private:
    InputError fault_here(std::string_view message) const;
    /// The next line that is no comment, if there is one.
    std::optional<std::string_view> peek();
    std::string_view take();
    /// The next data line of the present keyword, if there is one.
    std::optional<Names> take_row();
    /// The parameters of a keyword line and of those that continue it, in the file's case.
    std::map<std::string, std::string> parameters_of(std::string_view line, const Names& known);
    void include(std::string name);

    std::deque<Source> sources_;
    std::vector<Source*> open_;
    const Source* last_;
    size_t last_line_ = 0;
    std::string keyword_;
    std::string_view keyword_line_;
    std::map<std::string, std::string> parameters_;
    std::int64_t generated_ = 0;
    std::int64_t lines_ = 0;
};

}  // namespace hexflux::abaqus

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hexflux/config/number_lists.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/expr/expression.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/io/column_names.hpp"
#include "hexflux/signals/history.hpp"

namespace hexflux {
namespace {

// Reduces a dtstats file to its accepted steps' times, lengths and errors. Other files are
// unchanged.
std::string accepted_steps(std::string text) {
    const auto first = split_lines(std::string_view(text).substr(0, text.find('\n')));
    if (first.empty() || trim(first[0]) != "n,t,dt,action,error") return text;
    const bool has_errors = text.find("None") == std::string::npos;
    std::vector<std::string_view> lines = split_lines(text);
    if (!text.ends_with('\n') && std::ranges::count(lines.back(), ',') < 4) lines.pop_back();
    std::string result;
    for (const std::string_view line : lines) {
        const Names row = split(line, ',');
        if (row.size() != 5) {
            result += line;
        } else if (row[3] != "reject") {
            result += join({row[1], row[2], has_errors ? row[4] : ""}, ",");
        }
        result += '\n';
    }
    if (!text.ends_with('\n')) result.pop_back();
    return result;
}

// Probes have their times and their points in two more datasets, NAME_t and NAME_p.
std::string history_dataset(const h5::File& file, const std::string& wanted, const Path& path) {
    if (file.has("mesh-uuid") || file.has("mesh_uuid"))
        throw InputError("{} is a mesh or a snapshot, and not a history", path.string());
    if (!wanted.empty() && file.has(wanted)) return wanted;
    const Names all = file.children("/");
    Names histories = all;
    std::erase_if(histories, [&](const std::string& name) {
        return (name.ends_with("_t") || name.ends_with("_p")) &&
               contains(all, name.substr(0, name.size() - 2));
    });
    if (histories.empty()) throw InputError("{} holds no history yet", path.string());
    if (wanted.empty() && histories.size() == 1) return histories[0];
    throw InputError("{} holds the histories {}; choose one with --dataset{}", path.string(),
                     abridged(histories), suggestion(wanted, histories));
}

NumberTable hdf5_table(const Path& path, const std::string& wanted) {
    const h5::File file = h5::File::read(path);
    const std::string dataset = history_dataset(file, wanted, path);
    const h5::Shape shape = file.shape(dataset);
    const bool has_points = shape.size() == 3;
    const Names labels =
        shape.size() < 2 ? Names{} : split(file.axis_label(dataset, shape.size() - 1), ',');
    if (labels.empty() || shape.size() > 3 || labels.size() != shape.back() || shape[0] == 0 ||
        shape[1] == 0)
        throw InputError("{}: {} is not a plugin's history, with named columns and some rows",
                         path.string(), dataset);
    const std::vector<double> values = file.read_values<double>(dataset);
    const size_t rows = values.size() / labels.size();
    NumberTable table;
    const auto add = [&](const std::string& name, const auto& value_in) {
        table.names.push_back(name);
        std::vector<double>& column = table.columns.emplace_back(rows);
        for (size_t row = 0; row < rows; ++row) column[row] = value_in(row);
    };
    if (has_points) {
        const size_t points = shape[1];
        const std::vector<double> times = file.read_values<double>(dataset + "_t");
        const std::vector<double> places = file.read_values<double>(dataset + "_p");
        const size_t dims = places.size() / points;
        if (times.size() < shape[0] || dims < 2 || dims > 3)
            throw InputError("{}: the times or the points of {} do not match its values",
                             path.string(), dataset);
        add("t", [&](size_t row) { return times[row / points]; });
        for (size_t axis = 0; axis < dims; ++axis)
            add({"xyz"[axis]}, [&](size_t row) { return places[row % points * dims + axis]; });
    }
    for (size_t c = 0; c < labels.size(); ++c)
        add(labels[c], [&](size_t row) { return values[row * labels.size() + c]; });
    table.lines.resize(rows);
    std::iota(table.lines.begin(), table.lines.end(), 1);
    return table;
}

bool is_name_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// An expression knows mass-flow as mass_flow, and takes it as it is written too.
std::string with_columns_as_variables(std::string text, Names& variables) {
    std::vector<std::string*> longest_first;
    for (std::string& name : variables) longest_first.push_back(&name);
    std::ranges::stable_sort(longest_first, std::greater(),
                             [](auto* name) { return name->size(); });
    for (std::string* name : longest_first) {
        std::string variable = *name;
        std::ranges::replace_if(variable, std::not_fn(is_name_character), '_');
        // The variable must not take another column's name.
        while (variable != *name && contains(variables, variable)) variable += '_';
        for (size_t at = text.find(*name); at != std::string::npos && variable != *name;
             at = text.find(*name, at + 1)) {
            const size_t end = at + name->size();
            if ((at == 0 || !is_name_character(text[at - 1])) && !is_name_character(text[end]))
                text.replace(at, name->size(), variable);
        }
        *name = variable;
    }
    return text;
}

size_t add_expression(NumberTable& table, const std::string& request, const Path& file) {
    const size_t equals = request.find('=');
    const bool is_named =
        equals != std::string::npos && equals > 0 && request[equals + 1] != '=' &&
        std::string_view("<>!").find(request[equals - 1]) == std::string_view::npos;
    const std::string name(
        trim(on_one_line(request.substr(0, is_named ? equals : request.size()))));
    if (contains(table.names, name))
        throw InputError("--field {}: {} already has a column '{}'", excerpt(request),
                         file.string(), excerpt(name));
    Scope scope{.variables = table.names};
    const std::string text =
        with_columns_as_variables(request.substr(is_named ? equals + 1 : 0), scope.variables);
    Expression expression;
    try {
        expression = parse_expression(text, scope);
    } catch (const InputError& error) {
        throw InputError("--field {}: {}. The columns of {} are {}", excerpt(request), error.what(),
                         file.string(), abridged(table.names));
    }
    std::vector<double> variables;
    for (const std::vector<double>& column : table.columns)
        variables.insert(variables.end(), column.begin(), column.end());
    table.columns.push_back(expression.evaluate(variables, table.lines.size()));
    table.names.push_back(name);
    return table.columns.size() - 1;
}

}  // namespace

NumberTable read_history_table(const Path& file, const std::string& dataset) {
    if (h5::File::is_hdf5(file)) return hdf5_table(file, dataset);
    NumberTable table = parse_number_table(accepted_steps(read_file(file)), file.string(), true);
    if (!dataset.empty())
        throw InputError("--dataset is for HDF5 files, and {} is not one", file.string());
    if (table.names.empty()) table.names = {"t"};
    table.names.resize(table.columns.size());
    for (size_t i = 0; i < table.columns.size(); ++i) {
        if (table.names[i].empty()) table.names[i] = std::to_string(table.numbers[i]);
    }
    return table;
}

std::vector<size_t> choose_columns(NumberTable& table, const Names& requests, const Path& file) {
    std::vector<size_t> columns;
    for (const std::string& list : requests) {
        for (const std::string& one :
             contains(table.names, list) ? Names{list} : split_outside_brackets(list, ',')) {
            const bool is_name = contains(table.names, one) || contains(table.text_names, one) ||
                                 std::ranges::all_of(one, is_name_character);
            columns.push_back(is_name ? table.column_named(one, file.string())
                                      : add_expression(table, one, file));
        }
    }
    return columns;
}

}  // namespace hexflux

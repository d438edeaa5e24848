#include "hexflux/expr/opencl_function.hpp"

#include <fmt/format.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

using Term = Expression::Term;

// Returns the OpenCL C for a term, and pops its operands' names from the stack.
std::string print_term(const Term& term, Names& stack, std::vector<double>& tables,
                       bool is_literal) {
    const auto pop = [&] {
        std::string top = std::move(stack.back());
        stack.pop_back();
        return top;
    };
    switch (term.kind) {
        case Term::Kind::number:
            if (is_literal) return fmt::format("REAL({:.17e})", term.number);
            tables.push_back(term.number);
            return fmt::format("tables[{}]", tables.size() - 1);
        case Term::Kind::variable:
            return fmt::format("variables[{}]", term.variable);
        case Term::Kind::table: {
            const size_t start = tables.size();
            tables.insert(tables.end(), term.table->arguments.begin(), term.table->arguments.end());
            tables.insert(tables.end(), term.table->values.begin(), term.table->values.end());
            return fmt::format("look_up(tables + {}, {}, {})", start, term.table->values.size(),
                               pop());
        }
        case Term::Kind::operation: {
            const std::string right = pop();
            const std::string left = term.operation->arity == 2 ? pop() : right;
            return fmt::format(fmt::runtime(term.operation->opencl), left, right);
        }
        case Term::Kind::noise:
            break;
    }
    throw InternalError("noise() cannot run on a device");
}

}  // namespace

OpenclFunction::OpenclFunction(std::string_view name, const std::vector<Expression>& expressions,
                               std::vector<double> earlier, Numbers numbers)
    : source(fmt::format(
          "INLINE void {}(const T* variables, global const real* tables, T* results) {{\n", name)),
      tables(std::move(earlier)) {
    // Each term gets its own statement, because compilers limit the nesting of brackets.
    int count = 0;
    for (size_t i = 0; i < expressions.size(); ++i) {
        Names stack;
        const auto& terms = expressions[i].terms();
        for (size_t k = 0; k < terms.size(); ++k) {
            // A compiler turns a known power into products and roots.
            const bool is_exponent = k + 1 < terms.size() &&
                                     terms[k + 1].kind == Term::Kind::operation &&
                                     terms[k + 1].operation->name == "pow";
            const std::string value =
                print_term(terms[k], stack, tables, is_exponent || numbers == Numbers::in_source);
            stack.push_back(fmt::format("e{}", count++));
            source += fmt::format("    const T {} = {};\n", stack.back(), value);
        }
        source += fmt::format("    results[{}] = {};\n", i, stack.back());
    }
    source += "}\n";
}

std::string OpenclFunction::identity(const std::vector<Expression>& expressions,
                                     std::vector<double> earlier) {
    return OpenclFunction("", expressions, std::move(earlier), Numbers::in_source).source;
}

}  // namespace hexflux

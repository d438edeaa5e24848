#include "hexflux/system/joined_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hexflux {

JoinedKernel::JoinedKernel(const Kernel& draft, std::vector<Scopes> kinds, std::string scratch,
                           Names aliased)
    : name_(draft.name()),
      kinds_(std::move(kinds)),
      scratch_(std::move(scratch)),
      aliased_(std::move(aliased)) {
    for (const auto& [name, declaration] : draft.parameters()) {
        std::string scope;
        for (const auto& [block, own] : kinds_) {
            if (name.starts_with(block)) scope = block;
            if (name.starts_with(own)) scope = own;
        }
        parameters_.push_back({{name.substr(scope.size()), declaration}, scope});
    }
}

std::vector<JoinedKernel::Parameter> JoinedKernel::taken_by(const Scopes& kind) const {
    std::vector<Parameter> taken = parameters_;
    std::erase_if(taken, [&](const Parameter& parameter) {
        return !contains({"", kind.block, kind.own}, parameter.scope);
    });
    return taken;
}

std::string JoinedKernel::parameters_of(const Scopes& kind) const {
    Names list;
    for (const Parameter& parameter : taken_by(kind))
        list.push_back(parameter.declaration + " " + parameter.name);
    return fmt::format("{}", fmt::join(list, ", "));
}

std::string JoinedKernel::text() const {
    std::string members;
    std::string calls;
    for (const Scopes& kind : kinds_) {
        members += fmt::format("{0}{1} {0};\n", kind.own, scratch_);
        std::string call = fmt::format("{0}{1}(&s->{0}, team", kind.own, name_);
        for (const Parameter& parameter : taken_by(kind))
            call += ", " + parameter.scope + parameter.name;
        calls += kinds_.size() == 1 ? call + ");\n"
                                    : fmt::format("IN_KIND({0}teams, {1}));\n", kind.own, call);
    }
    std::string signature;
    for (const Parameter& parameter : parameters_) {
        const bool is_alone =
            parameter.declaration.ends_with('*') && !contains(aliased_, parameter.name);
        signature += fmt::format("{} {}{}{}, ", parameter.declaration, is_alone ? "restrict " : "",
                                 parameter.scope, parameter.name);
    }
    // The last part's macro would rename the kernel.
    return fmt::format(
        "#undef {0}\ntypedef union {{\n{1}}} {0}_scratch;\n"
        "kernel GROUP void {0}({2}TEAM_PARAMETERS) {{\n"
        "DECLARE_SCRATCH({0}_scratch, s);\nint team = TEAM;\n{3}}}",
        name_, members, signature, calls);
}

}  // namespace hexflux

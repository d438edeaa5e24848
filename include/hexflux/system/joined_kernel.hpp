#pragma once

#include "hexflux/device/kernel.hpp"

namespace hexflux {

/// Writes a kernel in which a team's number chooses the function that it runs. Each kind of team
/// has a function of the kernel's name, in a part of the program of its own; see
/// ProgramSource::append_part().
///
/// An argument's name starts with its scope. A function takes those that have none, its block's
/// and its own, which include `teams`, its count of teams.
class JoinedKernel {
public:
    struct Scopes {
        std::string block;
        std::string own;  ///< This is its part's prefix too.
    };

    /// `scratch` is the type of each function's scratch. Pointers that are `aliased` may lead to
    /// the same buffer.
    JoinedKernel(const Kernel& draft, std::vector<Scopes> kinds, std::string scratch,
                 Names aliased);

    /// The parameters of a kind's function, after its scratch and its team's number.
    std::string parameters_of(const Scopes& kind) const;
    std::string text() const;

private:
    struct Parameter : Kernel::Parameter {
        std::string scope;
    };

    std::vector<Parameter> taken_by(const Scopes& kind) const;

    std::string name_;
    std::vector<Scopes> kinds_;
    std::string scratch_;
    Names aliased_;
    std::vector<Parameter> parameters_;  // Their names are without their scopes.
};

}  // namespace hexflux

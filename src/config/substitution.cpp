#include "hexflux/config/substitution.hpp"

#include <algorithm>
#include <cctype>

#include "hexflux/core/error.hpp"
#include "hexflux/expr/expression.hpp"

namespace hexflux {

namespace {

class Substitution {
public:
    Substitution(IniSection* section, IniSection* defaults, bool bare, bool suggests)
        : sources_{section, defaults}, bare_(bare), suggests_(suggests) {
        std::erase(sources_, nullptr);
    }

    void expand(IniEntry& entry) {
        if (contains(chain_, entry.key)) {
            throw InputError("'{}' refers to itself: {} -> {}", entry.key, join(chain_, " -> "),
                             entry.key);
        }
        if (std::ssize(chain_) > kDeepestNesting || ++expansions_ > kLongestExpression) {
            throw InputError("its substitutions are too many, or nested more than {} deep",
                             kDeepestNesting);
        }
        entry.used = true;
        chain_.push_back(entry.key);
        std::string_view rest = entry.value;
        if (bare_) rest = trim(rest.substr(0, rest.find_first_of(";#")));
        if (rest.size() > 1 && rest.front() == rest.back() && (rest[0] == '"' || rest[0] == '\''))
            rest = rest.substr(1, rest.size() - 2);
        while (!rest.empty()) {
            rest.remove_prefix(expand_start(rest));
            if (result_.size() > kLongestExpression)
                throw InputError("it grows past {} characters", kLongestExpression);
        }
        chain_.pop_back();
    }

    std::string result() { return std::move(result_); }

private:
    // Returns how many characters it consumed.
    size_t expand_start(std::string_view text) {
        if (text.starts_with("%(")) {
            const size_t end = text.find(')');
            if (end != std::string_view::npos && text.substr(end).starts_with(")s")) {
                expand(named(text.substr(2, end - 2)));
                return end + 2;
            }
            if (end != std::string_view::npos && find(text.substr(2, end - 2)) != nullptr) {
                throw InputError("'{0}' lacks its last letter: write {0}s",
                                 text.substr(0, end + 1));
            }
        }
        if (text.starts_with('$')) {
            if (const size_t length = expand_variable(text); length > 0) return length;
        }
        result_ += text[0];
        return text.starts_with("%%") ? 2 : 1;
    }

    size_t expand_variable(std::string_view text) {
        const bool braced = text.starts_with("${");
        const size_t start = braced ? 2 : 1;
        size_t end = start;
        while (end < text.size() &&
               (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_'))
            ++end;
        if (end == start || (braced && !text.substr(end).starts_with('}'))) return 0;
        const std::string name(text.substr(start, end - start));
        const auto value = environment(name);
        if (!value) throw InputError("the environment variable {} is not set", name);
        result_ += *value;
        return end + (braced ? 1 : 0);
    }

    IniEntry* find(std::string_view name) const {
        for (IniSection* source : sources_) {
            if (IniEntry* entry = source->find(name)) return entry;
        }
        return nullptr;
    }

    IniEntry& named(std::string_view name) const {
        if (IniEntry* entry = find(name)) return *entry;
        Names known;
        for (const IniSection* source : sources_) {
            if (!suggests_) break;
            for (const IniEntry& entry : source->entries) known.push_back(entry.key);
        }
        throw InputError("%({})s names no key of this section{}", excerpt(name),
                         suggestion(name, known));
    }

    std::vector<IniSection*> sources_;
    bool bare_;
    bool suggests_;
    Names chain_;
    size_t expansions_ = 0;
    std::string result_;
};

}  // namespace

std::string substituted_value(IniEntry& entry, IniSection* section, IniSection* defaults, bool bare,
                              bool suggests) {
    Substitution substitution(section, defaults, bare, suggests);
    substitution.expand(entry);
    return substitution.result();
}

}  // namespace hexflux

#include "declarations.hpp"

#include <algorithm>
#include <cctype>

namespace hexflux {

namespace {

bool is_in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Takes a word, a whole directive or one other character from the text, and skips comments.
std::string_view take_token(std::string_view& text) {
    for (bool skips = true; skips;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \n")));
        skips = text.starts_with("//");
        if (skips) text.remove_prefix(std::min(text.size(), text.find('\n')));
    }
    size_t length = std::min<size_t>(1, text.size());
    if (text.starts_with('#')) {
        while (length < text.size() && (text[length] != '\n' || text[length - 1] == '\\')) ++length;
    } else {
        while (length < text.size() && is_in_word(text[0]) && is_in_word(text[length])) ++length;
    }
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(length);
    return token;
}

// Our functions' names start in lower case, unlike the macros and attributes that may precede them.
bool is_declared(std::string_view word, char next) {
    return next == '(' ? std::islower(static_cast<unsigned char>(word[0])) != 0
                       : is_in_word(word[0]) && (next == '[' || next == ';');
}

}  // namespace

Declarations declarations_in(std::string_view text) {
    constexpr std::string_view kDefine = "#define ";
    Declarations found;
    int depth = 0;
    bool in_enum = false;
    bool in_definer = false;  // A macro such as DEFINE_TRANSFORM declares its first argument.
    std::string_view last = ";";
    for (std::string_view token = take_token(text); !token.empty(); token = take_token(text)) {
        if (token.starts_with(kDefine)) {
            token.remove_prefix(kDefine.size());
            found.macros.insert(take_token(token));
            continue;
        }
        if (token[0] == '#') continue;
        if (depth == 0 && is_declared(last, token[0])) found.names.insert(last);
        if (depth == 1 && in_enum && (last == "{" || last == ",")) found.names.insert(token);
        if (in_definer) found.names.insert(token);
        in_definer = depth == 0 && last.starts_with("DEFINE_");
        if (depth == 0 && token != "{") in_enum = token == "enum";
        depth += token.find_first_of("({[") == 0 ? 1 : token.find_first_of(")}]") == 0 ? -1 : 0;
        last = token;
    }
    return found;
}

}  // namespace hexflux

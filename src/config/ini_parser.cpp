#include "ini_parser.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>
#include <ini.h>

#include "hexflux/core/text.hpp"

namespace hexflux {

namespace {

// As in PyFR, a comment mark counts only at the start of a line or after a space or a tab.
std::string_view without_comment(std::string_view line) {
    for (size_t i = 0; i < line.size(); ++i) {
        const bool after_blank = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t';
        if (after_blank && (line[i] == ';' || line[i] == '#')) return line.substr(0, i);
    }
    return line;
}

bool is_word(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    });
}

// Whether a line continues the statement above it.
bool continues(const IniStatement& above, std::string_view text, size_t indent) {
    if (above.is_header()) return false;
    const size_t delimiter = text.find_first_of("=:");
    if (delimiter != std::string_view::npos && is_word(trim(text.substr(0, delimiter))))
        return false;
    // A bracket before a letter starts a header; any other may start a list of points.
    if (text.size() > 1 && text[0] == '[' &&
        std::isalpha(static_cast<unsigned char>(trim(text.substr(1))[0])) != 0)
        return false;
    const auto is_any = [](char c, std::string_view set) {
        return set.find(c) != std::string_view::npos;
    };
    return indent > above.indent || is_any(text.front(), "+-*/)]") ||
           is_any(above.text.back(), "+-*/(,\\");
}

// Text pasted from a web page often holds no-break spaces.
std::string without_no_break_spaces(std::string_view text) {
    constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
    std::string result;
    for (size_t at = text.find(kNoBreakSpace); at != std::string_view::npos;
         at = text.find(kNoBreakSpace)) {
        result.append(text.substr(0, at)).append(" ");
        text.remove_prefix(at + kNoBreakSpace.size());
    }
    return result.append(text);
}

std::vector<IniStatement> statements_of(std::string_view text) {
    std::vector<IniStatement> statements;
    size_t number = 0;
    for (const std::string_view line : split_lines(text)) {
        ++number;
        const std::string_view content = trim(without_comment(line));
        if (content.empty()) continue;
        const auto indent = static_cast<size_t>(content.data() - line.data());
        if (!statements.empty() && continues(statements.back(), content, indent)) {
            std::string& above = statements.back().text;
            if (above.ends_with('\\')) above.pop_back();
            above.append(" ").append(content);
        } else {
            statements.push_back({std::string(content), number, indent});
        }
    }
    return statements;
}

/// The reader and the handler of ini_parse_stream. inih reads one statement as one line and calls
/// the handler before it reads the next, which tells the handler the line number.
class InihStream {
public:
    explicit InihStream(std::vector<IniStatement>& statements) : statements_(statements) {}

    static char* read(char* buffer, int size, void* stream) {
        const std::string line = static_cast<InihStream*>(stream)->next_line();
        if (line.empty()) return nullptr;
        buffer[line.copy(buffer, size - 1)] = '\0';
        return buffer;
    }

    static int handle(void* stream, const char* section, const char* key, const char* value) {
        auto& self = *static_cast<InihStream*>(stream);
        IniStatement& statement = self.statements_[self.next_ - 1];
        if (statement.is_header()) {
            statement.section = self.restored(section);
        } else {
            statement.key = self.restored(key);
            statement.value = self.restored(value);
        }
        return 1;
    }

private:
    // inih silently cuts section names at 49 characters and lines at 199.
    static constexpr size_t kLongestName = 49;
    static constexpr size_t kLongestValue = 140;
    static constexpr char kPlaceholder = '\x01';

    // Returns an empty line at the end of the file.
    std::string next_line() {
        // inih reports a section only with a key, so a dummy key follows each header.
        if (std::exchange(after_header_, false)) return "dummy =";
        if (next_ == statements_.size()) return "";
        IniStatement& statement = statements_[next_++];
        const std::string_view text = statement.text;
        after_header_ = statement.is_header();
        const size_t end = text.find_first_of(after_header_ ? "]" : "=:");
        if (after_header_) {
            statement.unclosed = end == std::string_view::npos;
            return "[" + shortened(text.substr(1, end - 1), kLongestName) + "]";
        }
        // A lone backslash leaves the next key indented, which inih would take for a continuation.
        std::string line = shortened(text.substr(0, end), text[0] == ' ' ? 0 : kLongestName);
        if (end == std::string_view::npos) return line;
        return line + text[end] + shortened(text.substr(end + 1), kLongestValue);
    }

    // Text that inih would cut passes through it as a numbered placeholder. That is long text, and
    // text with a comment mark, which is literal since the comments have been removed.
    std::string shortened(std::string_view text, size_t longest) {
        const auto is_special = [](char c) { return c == kPlaceholder || c == ';' || c == '#'; };
        if (text.size() <= longest && std::ranges::none_of(text, is_special))
            return std::string(text);
        withheld_.push_back(trim(text));
        return fmt::format("{}{}", kPlaceholder, withheld_.size() - 1);
    }

    std::string_view restored(const char* text) const {
        return text[0] == kPlaceholder ? withheld_[std::stoul(text + 1)] : text;
    }

    std::vector<IniStatement>& statements_;
    size_t next_ = 0;
    bool after_header_ = false;
    std::vector<std::string_view> withheld_;
};

}  // namespace

std::vector<IniStatement> parse_ini(std::string_view text) {
    std::vector<IniStatement> statements = statements_of(without_no_break_spaces(text));
    InihStream stream(statements);
    // The result names the first bad line only. Every bad statement is left without a key.
    ini_parse_stream(InihStream::read, &stream, InihStream::handle, &stream);
    return statements;
}

}  // namespace hexflux

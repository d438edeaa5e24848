// Any text is either an expression that evaluates and prints, or an InputError.
#include <array>
#include <cstdint>
#include <cstdlib>

#include "hexflux/core/error.hpp"
#include "hexflux/expr/opencl_function.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace hexflux;
    const std::string text(data, data + size);
    const auto table = [](const std::string&, const std::optional<std::string>&) {
        return std::make_shared<const Table>(Table{{0, 1, 3}, {1, -1, 2}});
    };
    const Constants constants{{"gamma", 1.4}};
    try {
        const Expression expression =
            parse_expression(text, {&constants, {"x", "y", "z", "t"}, nullptr, table});
        expression.evaluate(std::array{0.3, -1.0, 0.0, 2.0});
        // The printed code has none of the user's punctuation.
        if (OpenclFunction("f", {expression}).source.find_first_of("\"'#\\^%") != std::string::npos)
            std::abort();
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}

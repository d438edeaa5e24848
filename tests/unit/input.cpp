#include <cmath>

#include "hexflux/config/config.hpp"
#include "hexflux/expr/opencl_function.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

double value_of(const std::string& text, double x = 3) {
    const Constants constants{{"gamma", 1.4}};
    return parse_expression(text, {&constants, {"x"}}).evaluate(std::array{x});
}
std::string fault_of(const std::string& text) {
    return error_of([&] { value_of(text); });
}

std::pair<std::string, double> random_formula(Random& random, int depth) {
    if (depth == 0) {
        const double number = random(0.5, 2);
        return random.below(2) == 0 ? std::pair{std::string("x"), 3.0}
                                    : std::pair{fmt::format("{}", number), number};
    }
    const auto [a, left] = random_formula(random, depth - 1);
    const auto [b, right] = random_formula(random, random.below(depth));
    switch (random.below(4)) {
        case 0:
            return {fmt::format("({} - -{})", a, b), left + right};
        case 1:
            return {fmt::format("({}*{})", a, b), left * right};
        case 2:
            return {fmt::format("sin( {}-{} )", a, b), std::sin(left - right)};
        default:
            return {fmt::format("max({},{}**2)", a, b), std::max(left, right * right)};
    }
}

const SectionSchema& toy_schema() {
    static const SectionSchema schema{
        "solver",
        "",
        {Key::integer("order", "").at_least(1),
         Key::number("dt", "").defaults_to("0.5").alias("step"),
         Key::choice("flux", {"roe", "hll"}, "").lacks({"ausm"}).defaults_to("roe"),
         Key::expression("u", "").defaults_to("0")}};
    return schema;
}

struct Toy {
    explicit Toy(std::string_view text) {
        Config config(Ini(text, "c.ini", faults), ".", faults);
        Section section = config.open(toy_schema());
        values = {static_cast<double>(section.integer("order")), section.number("dt"),
                  section.expression("u", {"x"}).evaluate(std::array{2.0})};
        section.choice("flux");
        config.finish({"solver"});
    }

    Faults faults;
    std::vector<double> values;
};

}  // namespace

TEST(Expression, FollowsPythonsRules) {
    EXPECT_DOUBLE_EQ(value_of("2/3"), 2.0 / 3);
    EXPECT_EQ(value_of("-x^2"), -9);
    EXPECT_EQ(value_of("2**x**2"), 512);
    EXPECT_EQ(value_of("2^-1 - x - 1"), -3.5);
    EXPECT_EQ(value_of("-x % 2"), 1);
    EXPECT_DOUBLE_EQ(value_of("gamma*cos(pi) + .5e1"), 3.6);
}

TEST(Expression, RandomFormulasKeepTheirValues) {
    Random random;
    for (int i = 0; i < 300; ++i) {
        const auto [text, value] = random_formula(random, 4);
        EXPECT_EQ(value_of(text), value) << text;
    }
}

TEST(Expression, NamesItsFaults) {
    EXPECT_THAT(fault_of("gama"), HasSubstr("did you mean 'gamma'"));
    EXPECT_THAT(fault_of("sqr(x)"), HasSubstr("did you mean 'sqrt'"));
    EXPECT_THAT(fault_of("1,4"), HasSubstr("decimals with a point"));
    EXPECT_THAT(fault_of("pow(x)"), HasSubstr("2 arguments"));
    EXPECT_THAT(fault_of("1/0"), HasSubstr("not finite"));
    EXPECT_THAT(fault_of("noise(1)"), HasSubstr("initial conditions"));
    EXPECT_THAT(fault_of(std::string(100000, '(')), HasSubstr("nested"));
    EXPECT_THAT(fault_of("x);} kernel void k(){(0"), HasSubstr("expected an operator"));
}

TEST(Expression, LongSumsNeedNoDepth) {
    std::string sum = "x";
    for (int i = 0; i < 20000; ++i) sum += "+x";
    EXPECT_EQ(value_of(sum, 1), 20001);
}

TEST(Expression, PrintsNoneOfTheUsersNames) {
    const Constants constants{{"secret", 2}};
    const OpenclFunction printed("f",
                                 {parse_expression("secret*hidden", {&constants, {"hidden"}})});
    EXPECT_THAT(printed.source, testing::Not(testing::ContainsRegex("secret|hidden")));
}

TEST(Config, ReadsFilesAsPeopleTypeThem) {
    setenv("HEXFLUX_TEST_ORDER", "3", 1);
    for (const char* text :
         {"[solver]\norder = 3\ndt = 0.25\nu = x + 1\n",
          "\xEF\xBB\xBF[ Solver ] ; note\r\nORDER: 3;cubic\r\n  step=1/4 # s\r\nu = x +\r\n1\r\n",
          "[DEFAULT]\ndt = 0.25\none = 1\n[solver]\norder = ${HEXFLUX_TEST_ORDER}\nU = x;note\nu = "
          "%(U)s\n\n   + %(one)s\nflux = \"HLL\"",
          "[constants]\na = 2\nA = a + 1\n[solver]\norder = A\n[solver]\ndt =\xC2\xA0 a^-2\nw = "
          "\"A\"\nu = \"%(w)s\""}) {
        const Toy toy(text);
        EXPECT_THAT(toy.values, ElementsAre(3, 0.25, 3)) << text;
        EXPECT_THAT(toy.faults.errors(), ElementsAre()) << text;
        EXPECT_THAT(toy.faults.warnings(), ElementsAre()) << text;
    }
}

TEST(Config, ReportsEveryFaultWithItsLine) {
    const Toy toy(
        "[solver]\nodrer = 3\ndt = 1\nDT = 2\nflux = ausm\nu = y\ncolour = red\n[solvr]\n");
    EXPECT_THAT(
        toy.faults.errors(),
        ElementsAre(HasSubstr("c.ini:2: [solver] has no key 'odrer'; did you mean 'order'"),
                    HasSubstr("c.ini:4: 'DT' is set twice"),
                    HasSubstr("c.ini:6: u = y: 'y' is not defined"),
                    HasSubstr("c.ini:5: flux = ausm: hexflux does not have"),
                    HasSubstr("c.ini:8: there is no section [solvr]; did you mean 'solver'")));
    EXPECT_THAT(toy.faults.warnings(), ElementsAre(HasSubstr("c.ini:7: nothing reads 'colour'")));
}

TEST(Ini, KeepsNamesAndValuesOfAnyLength) {
    for (size_t length = 1; length < 300; ++length) {
        const std::string name(length, 'n');
        const std::string value = "[" + std::string(length, 'v') + "] = a:b;c";
        Faults faults;
        Ini ini(
            fmt::format("[{0}]\n\n{0}: {1} # note\n  + 1\nb=\x01 7\nc=\f;\n[{0}2]", name, value),
            "c.ini", faults);
        EXPECT_THAT(faults.errors(), ElementsAre());
        ASSERT_EQ(ini.text(), fmt::format("[{0}]\n{0} = {1} + 1\nb = \x01 7\nc = ;\n\n[{0}2]\n\n",
                                          name, value));
        EXPECT_EQ(ini.find(name)->find("b")->place, "c.ini:5");
    }
}

TEST(Ini, ReportsEveryMalformedLine) {
    Faults faults;
    const Ini ini("a = 1\n[one\nb = 2\nwords\n= 3\n" + std::string(300, 'x') + "\nb = 4\n", "c.ini",
                  faults);
    EXPECT_THAT(faults.errors(),
                ElementsAre(HasSubstr("c.ini:1: 'a' comes before the first [section]"),
                            HasSubstr("c.ini:2: '[one' lacks its closing ']'"),
                            HasSubstr("c.ini:4: 'words' is neither"),
                            HasSubstr("c.ini:5: '= 3' is neither"), HasSubstr("c.ini:6: 'xxx"),
                            HasSubstr("c.ini:7: 'b' is set twice in [one], first at c.ini:3")));
}

TEST(Config, RefusesSubstitutionsThatExplode) {
    std::string text = "[solver]\norder = 1\na0 = 1\nu = %(a40)s\n";
    for (int i = 1; i <= 40; ++i) text += fmt::format("a{0} = %(a{1})s+%(a{1})s\n", i, i - 1);
    EXPECT_THAT(Toy(text).faults.errors(), ElementsAre(HasSubstr("c.ini:4")));
}

}  // namespace hexflux

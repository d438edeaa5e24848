#include <algorithm>
#include <cmath>
#include <limits>

#include "hexflux/core/exact_sum.hpp"
#include "hexflux/core/number_table.hpp"
#include "hexflux/core/text.hpp"
#include "support.hpp"

namespace hexflux {

TEST(ExactSum, DoesNotDependOnOrder) {
    Random random;
    std::vector<double> terms{0.1};
    for (int i = 0; i < 500; ++i) {
        terms.push_back(std::ldexp(random(-1, 1), random.below(2090) - 1070));
        terms.push_back(-terms.back());
    }
    std::sort(terms.begin(), terms.end());
    ExactSum sum;
    for (const double term : terms) sum.add(term);
    EXPECT_EQ(sum.value(), 0.1);
    sum.add(-0.2);
    EXPECT_EQ(sum.value(), -0.1);
    sum.add(HUGE_VAL);
    EXPECT_TRUE(std::isnan(sum.value()));
}

TEST(ExactSum, HoldsTheLeastAndTheGreatestNumbers) {
    using Limits = std::numeric_limits<double>;
    for (const double term : {Limits::denorm_min(), Limits::min(), -Limits::max()}) {
        ExactSum sum;
        sum.add(term);
        EXPECT_EQ(sum.value(), term);
    }
}

TEST(Text, SuggestsOnlyNearSpellings) {
    EXPECT_EQ(nearest("riemann-sovler", {"ldg-beta", "riemann-solver"}), "riemann-solver");
    EXPECT_EQ(nearest("pr", {"mu", "Pr"}), "Pr");
    EXPECT_EQ(nearest("omega", {"mu", "Pr"}), std::nullopt);
}

TEST(NumberTable, ReadsFilesAsPeopleSaveThem) {
    for (const char* text :
         {"y,u\n0,1.5\n2,-3\n", "\xEF\xBB\xBFy;u\r\n0;1,5\r\n2;-3\r\n",
          "Run 7\n\ny\tu\n0\t1.5\n\t\n2\t-3", "# y u\n 0   1.5\n# note\n 2  -3e0\n",
          "\"y\",\"u\",\n\"0\",\"1,5\",\n2,-3,\n,,\n", ",y,u\r,0,+1.5\r,2,-3\r"}) {
        const NumberTable table = parse_number_table(text, "a.csv");
        EXPECT_THAT(table.names, ElementsAre("y", "u")) << text;
        EXPECT_THAT(table.columns, ElementsAre(ElementsAre(0, 2), ElementsAre(1.5, -3))) << text;
    }
}

TEST(NumberTable, NamesWhatItCannotRead) {
    const auto fault = [](const char* text) {
        return error_of([&] { parse_number_table(text, "a.csv"); });
    };
    EXPECT_THAT(fault("0,1\n1,n/a\n"), HasSubstr("a.csv:2: 'n/a'"));
    EXPECT_THAT(fault("y,u\n0,\n1,2\n2,3\n"), HasSubstr("a.csv:2"));
    EXPECT_THAT(fault("y,u\n0,?\n1,?\n2,3\n3,4\n"), HasSubstr("a.csv:2"));
    EXPECT_THAT(fault("0;1,234\n1;2\n"), HasSubstr("thousands"));
}

}  // namespace hexflux

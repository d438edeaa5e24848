#include "hexflux/core/number_table.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

std::string table_fault(const char* text) {
    return error_of([&] { parse_number_table(text, "a.csv"); });
}

}  // namespace

TEST(NumberTable, SkipsUnitsTitlesAndText) {
    for (const char* text : {
             "y,u\nm,m/s\n0,1.5\n2,-3\n",
             "y,u\n[m],[-]\n\n0,1.5\n2,\u22123\n",
             "y,u\nm,1\n0,1.5\n2,-3\n",
             "y,u\nm,\n0,1.5\n2,-3\n",
             "y,u\nmetres,knots\n0,1.5\n2,-3\n",
             "# y u\n# m m/s\n0 1.5\n2 -3\n",
             "y,u\n# measured, twice\n0,1.5\n2,-3\n",
             "Run 7, coarse\nRe,100\ny,u\n0,1.5\n2,-3\n",
             "Run 7 at Re 100\ny u\n--- ---\n0 1.5\n2 -3\n",
             "name,y,u\nP1,0,1.5\n\"wake, far\",2,-3\n",
             "y;flag;u\n0;ok;1,5\n2;;-3\n",
             "y,u,note\n0,1.5\n2,-3,see run 3\n",
             "when,y,u\n2024-01-05 12:00,0,1.5\n2024-01-06 12:00,2,-3\n",
             "y u\n0,0 1,5\n2,0 -3,0\n",
         }) {
        const NumberTable table = parse_number_table(text, "a.csv");
        EXPECT_THAT(table.names, ElementsAre("y", "u")) << text;
        EXPECT_THAT(table.columns, ElementsAre(ElementsAre(0, 2), ElementsAre(1.5, -3))) << text;
    }
}

TEST(NumberTable, NeverDropsAFaultyFirstRow) {
    for (const std::string row : {"O.5,0.25", "l,2", "1..5,2", "O.5,O.25", "nan,1", "#DIV/0!,1",
                                  "n/a,n/a", "0.5;0.25", "0.5 0.25", ",1"}) {
        EXPECT_THAT(table_fault((row + "\n1,1\n2,2\n").c_str()), HasSubstr("a.csv:1: ")) << row;
        EXPECT_THAT(table_fault(("x,y\n" + row + "\n1,1\n2,2\n").c_str()), HasSubstr("a.csv:2: "))
            << row;
    }
    EXPECT_THAT(table_fault("x,y\nzero,1\n1,1\n"), HasSubstr("a.csv:2: 'zero'"));
}

TEST(NumberTable, DoesNotTakeFaultyNumbersForText) {
    EXPECT_THAT(table_fault("0,1.5m,7\n1,2.5m,8\n"), HasSubstr("a.csv:1: '1.5m'"));
    EXPECT_THAT(table_fault("0,1,7\n1,?,8\n2,?,9\n"), HasSubstr("a.csv:1: cell 2"));
}

TEST(NumberTable, ChoosesColumnsByTheirExactNames) {
    const NumberTable table = parse_number_table("tag,T,t,u,u\na,1,2,3,4\n", "a.csv");
    EXPECT_THAT(table.numbers, ElementsAre(2, 3, 4, 5));
    EXPECT_EQ(table.column_named("T", "a.csv"), 0);
    EXPECT_EQ(table.column_named("t", "a.csv"), 1);
    EXPECT_THAT(error_of([&] { table.column_named("u", "a.csv"); }), HasSubstr("2 columns"));
    EXPECT_THAT(error_of([&] { table.column_named("tag", "a.csv"); }), HasSubstr("holds text"));
}

TEST(NumberTable, DropsOnlyAnUnfinishedLastRow) {
    EXPECT_EQ(parse_number_table("0;1,5\n1;2,5\n2;3", "a.csv", true).lines.size(), 3);
    EXPECT_EQ(parse_number_table("0,1,2\n1,2,3\n2,3", "a.csv", true).lines.size(), 2);
    EXPECT_EQ(parse_number_table("0,1,2\n1,2,3\n2,3,4e", "a.csv", true).lines.size(), 2);
    EXPECT_THAT(error_of([] { parse_number_table("0,1\n1,2\n2,O.5", "a.csv", true); }),
                HasSubstr("a.csv:3: 'O.5'"));
}

}  // namespace hexflux

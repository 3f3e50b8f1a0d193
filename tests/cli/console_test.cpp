#include "cli/console.hpp"

#include <gtest/gtest.h>

#include "cli/csv.hpp"
#include "cli/table.hpp"
#include "cli/text_width.hpp"

namespace offload::cli {
namespace {

TEST(Printable, ReplacesControlsAndBrokenUtf8AndKeepsLetters) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff"
                      "Жé"),
            "a?[2J??\uFFFDЖé");
}

TEST(Printable, LetsNoNameReverseTheFiguresAfterIt) {
  // NOLINTNEXTLINE(misc-misleading-bidirectional)
  EXPECT_EQ(printable("a\u202Eb\u2067c\u2028\u2026\u2030"), "a?b?c?\u2026\u2030");
}

TEST(CsvText, QuotesAndIsNeverAFormula) {
  EXPECT_EQ(csv_text("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_text(" =1+1"), "\"' =1+1\"");
  EXPECT_EQ(csv_text("a-b"), "\"a-b\"");
}

TEST(TextWidth, WrapsAndClipsByColumns) {
  EXPECT_EQ(wrapped("Жук Жук 日本語 ab", 8, " "),
            (std::vector<std::string>{"Жук Жук", " 日本語", " ab"}));
  EXPECT_EQ(clipped("\x1b[1m日本語\x1b[0m", 5), "\x1b[1m日本\x1b[0m…");
  EXPECT_EQ(clipped("Жук", 3), "Жук");
}

TEST(Table, AlignsByDisplayedWidthAndHasNoColourInAFile) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  Table table({{"Name"}, {"Count", Table::Align::kRight}});
  table.add({{"Жук", Tone::kBad}, {"7"}});
  table.add({{"日本語"}, {"123456"}});
  EXPECT_EQ(table.text(Console(file.get())),
            "Name     Count\n"
            "Жук          7\n"
            "日本語  123456\n");
}

}  // namespace
}  // namespace offload::cli

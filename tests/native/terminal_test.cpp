#include "lambda/terminal.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <limits>
#include <string>

namespace offload::test {
namespace {

/// Notes what a terminal asks of its partial results.
class Terminals : public ::testing::Test, public Partials {
 protected:
  using Step = compiler::Step;
  using Type = compiler::Type;

  static std::unique_ptr<const Terminal> terminal(Step step, Type type = Type::kInt,
                                                  Step before = Step::kMap) {
    return Terminal::of({.stages = {{before, type}, {step, type}}});
  }

  /// For a call of ten elements, of which three pass any filter.
  std::string requests_of(const Terminal& ending) {
    requests_.clear();
    ending.merge(*this);
    java::Totals totals{};
    totals.count = 3;
    ending.finish(*this, totals, 10);
    return requests_;
  }

  double value_of(Step step, double value, double lost) {
    java::Totals totals{};
    totals.value.real = value;
    totals.lost = lost;
    return std::bit_cast<double>(terminal(step, Type::kDouble)->finish(*this, totals, 1).value);
  }

 private:
  void fold() override { requests_ += "fold;"; }
  void scan() override { requests_ += "scan;"; }
  void deliver_array(std::size_t /*first*/, std::size_t length) override {
    requests_ += std::to_string(length) + ";";
  }

  std::string requests_;
};

TEST_F(Terminals, ForEachHasOnlySideEffects) {
  const auto each = terminal(Step::kForEach, Type::kInt, Step::kFilter);
  EXPECT_TRUE(each->has_only_side_effects());
  EXPECT_EQ(requests_of(*each), "");
}

TEST_F(Terminals, ToArrayCountsItsElementsOnlyBehindAFilter) {
  const auto all = terminal(Step::kToArray, Type::kLong);
  EXPECT_EQ(requests_of(*all), "10;");
  EXPECT_EQ(all->output_bytes(10), 80);
  EXPECT_FALSE(all->accumulators().totals);
  EXPECT_FALSE(all->has_only_side_effects());
  EXPECT_LT(all->most_elements(), std::numeric_limits<std::int32_t>::max());

  const auto some = terminal(Step::kToArray, Type::kFloat, Step::kFilter);
  EXPECT_EQ(requests_of(*some), "fold;scan;3;");
  EXPECT_EQ(some->output_bytes(10), 40);
  EXPECT_TRUE(some->accumulators().totals);
  EXPECT_TRUE(some->accumulators().unpacked_output);
}

TEST_F(Terminals, ReductionsFoldAndAPrefixAlsoScans) {
  for (const Step step :
       {Step::kCount, Step::kSum, Step::kExtremes, Step::kStatistics, Step::kReduce}) {
    EXPECT_EQ(requests_of(*terminal(step)), "fold;");
    EXPECT_TRUE(terminal(step)->accumulators().totals);
  }
  EXPECT_EQ(requests_of(*terminal(Step::kPrefix)), "fold;scan;");
}

TEST_F(Terminals, OnlyAFiniteSumGetsBackWhatRoundingLost) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(value_of(Step::kSum, 1, 0.5), 1.5);
  EXPECT_EQ(value_of(Step::kStatistics, 1, 0.5), 1.5);
  EXPECT_EQ(value_of(Step::kReduce, 1, 0.5), 1);
  EXPECT_EQ(value_of(Step::kSum, kInfinity, std::numeric_limits<double>::quiet_NaN()), kInfinity);
}

TEST_F(Terminals, APipelineMustEndInOne) { EXPECT_THROW(terminal(Step::kPeek), compiler::Refusal); }

}  // namespace
}  // namespace offload::test

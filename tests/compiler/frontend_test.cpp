// From the class files of java/Lambdas.java to IR, with no JVM.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiled_lambda.hpp"
#include "compiler/analysis/loops.hpp"
#include "compiler/analysis/memory_use.hpp"
#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/ir/text.hpp"

namespace offload::compiler::test {
namespace {

using ::testing::_;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;
using ::testing::SizeIs;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

constexpr const char* kBounds = "an array index out of bounds";

const Shape null_reference;
const Shape ints{"[I"};
const Shape cell{"Lambdas$Cell", {null_reference}};
const Shape square{"Lambdas$Square"};
const Shape tile{"Lambdas$Tile"};
const Shape triangle{"Lambdas$Triangle"};

Shape array_of(std::vector<Shape> elements) { return {"[Ljava/lang/Object;", std::move(elements)}; }

CompiledLambda compile(const std::string& maker, std::vector<Shape> captured = {}) {
  return {"Lambdas", maker, std::move(captured)};
}

/// The blocks of `run` after a pass.
std::string code_after(CompiledLambda& lambda, std::string_view pass) {
  const std::string text = print(lambda.after(pass));
  return text.substr(text.find("b0:"));
}

TEST(Dispatch, NeedsNoTestIfAllReceiversShareAMethod) {
  CompiledLambda lambda = compile("dispatch", {array_of({square, tile})});
  EXPECT_THAT(lambda.instructions(Op::kHasClass), IsEmpty());
  EXPECT_THAT(code_after(lambda, "simplify"), HasSubstr("return 4\n"));
}

TEST(Dispatch, TestsTheClassesOfAllMethodsButTheLast) {
  CompiledLambda lambda = compile("dispatch", {array_of({square, tile, triangle})});
  EXPECT_EQ(code_after(lambda, "lower-accesses"), R"(b0:
  v0: ref {3} = input #0
  v1: int = element
  v2: int = in_bounds v0, v1
  guard v2 #7
  v3: ref {4,5,6} = load v0, v1 as ref reads {3} constant
  v4: int = has_class v3, 3, 4
  branch v4 -> b1, b2
b1:
  jump -> b3(4)
b2:
  jump -> b3(3)
b3(v5: int):
  return v5
)");
}

TEST(NullChecks, AreLeftOutWhereTheHeapHasNoNull) {
  EXPECT_THAT(compile("twoFields", {array_of({cell})}).guards(), ElementsAre(kBounds));
}

TEST(NullChecks, AreMadeOnceWhereItHasOne) {
  EXPECT_THAT(compile("twoFields", {array_of({cell, null_reference})}).guards(),
              ElementsAre(kBounds, "a null reference"));
}

TEST(NullChecks, InBothBranchesKeepALaterReadInItsLoop) {
  CompiledLambda lambda = compile("checkedInBothBranches", {array_of({cell, null_reference})});
  const Loops loops(lambda.after_all_passes().run);
  ASSERT_THAT(lambda.instructions(Op::kGetField), SizeIs(3));
  for (const Value& read : lambda.instructions(Op::kGetField)) {
    EXPECT_NE(loops.around(read.block), nullptr) << read.field->name;
  }
}

TEST(Casts, AreCheckedOnlyIfTheyCanFail) {
  EXPECT_THAT(compile("cast", {array_of({square, tile})}).guards(), ElementsAre(kBounds));
  EXPECT_THAT(compile("cast", {array_of({square, triangle})}).guards(),
              ElementsAre(kBounds, "a failed cast"));
}

TEST(Divisions, AreCheckedUnlessByAConstant) {
  CompiledLambda lambda = compile("divisions");
  lambda.after("simplify");
  EXPECT_THAT(lambda.guards(), ElementsAre("a division by zero"));
}

TEST(Comparisons, SendNanWhereJavaDoes) {
  // NaN fails every test, and so takes the second edge.
  CompiledLambda less = compile("lessThan");
  EXPECT_THAT(code_after(less, "lower-accesses"),
              HasSubstr("less v2, v0\n  branch v3 -> b1, b2\nb1:\n  jump -> b3(1)\n"));
  CompiledLambda not_at_least = compile("notAtLeast");
  EXPECT_THAT(code_after(not_at_least, "lower-accesses"),
              HasSubstr("less_or_equal v0, v2\n  branch v3 -> b1, b2\nb1:\n  jump -> b3(0)\n"));
}

TEST(NarrowFields, AreNarrowInputsAndWidenedWhereUsed) {
  CompiledLambda lambda = compile("narrowInputs", {cell});
  const Kernel& kernel = lambda.after_all_passes();
  EXPECT_THAT(kernel.inputs, Contains(::testing::Field(&Input::type, Type::kByte)));
  EXPECT_THAT(kernel.inputs, Contains(::testing::Field(&Input::type, Type::kChar)));
  EXPECT_THAT(write_cuda(kernel), HasSubstr("add(+in."));
}

TEST(NarrowFields, SetTheGranuleOfWrites) {
  CompiledLambda lambda = compile("narrowStore", {array_of({cell})});
  const Kernel& kernel = lambda.after_all_passes();
  EXPECT_EQ(kernel.program.granule, 1U);
  EXPECT_THAT(print(kernel), HasSubstr("@Lambdas$Cell.small writes {4} tracked"));
}

TEST(NarrowFields, AreCutToTheirWidthInAnObjectThatLiesNowhere) {
  CompiledLambda lambda = compile("pair");
  // The cast is one conversion, and the field the other.
  EXPECT_EQ(code_after(lambda, "lower-accesses"), R"(b0:
  v0: int = element
  v1: int = to_short v0
  v2: int = to_short v1
  v3: int = add v0, v2
  return v3
)");
}

TEST(Intrinsics, BecomeOneOperationEach) {
  CompiledLambda lambda = compile("math");
  EXPECT_EQ(code_after(lambda, "simplify"), R"(b0:
  v0: int = element
  v1: int = absolute v0
  v2: int = bit_count v0
  v3: int = greatest v1, v2
  v4: double = to_double v0
  v5: double = square_root v4
  v6: int = to_int v5
  v7: int = add v3, v6
  return v7
)");
}

TEST(Intrinsics, CallTheJvmsMachineCodeAndCheckItsAnswer) {
  CompiledLambda lambda = compile("exponential");
  EXPECT_THAT(lambda.guards(), ElementsAre(StartsWith("an argument of java.lang.Math.exp")));
  const Kernel& kernel = lambda.after_all_passes();
  EXPECT_FALSE(kernel.program.traps_where_java_throws);
  EXPECT_THAT(write_cuda(kernel), HasSubstr("// The source of fake_exp."));
  EXPECT_THAT(write_cuda(kernel), HasSubstr("= fake_exp(v"));
}

TEST(Intrinsics, CopyAndSortRangesAfterCheckingThem) {
  CompiledLambda lambda = compile("median", {ints});
  const Kernel& kernel = lambda.after_all_passes();
  EXPECT_THAT(lambda.instructions(Op::kRangeInBounds), SizeIs(3));
  EXPECT_THAT(lambda.instructions(Op::kCopyRange), SizeIs(1));
  EXPECT_THAT(lambda.instructions(Op::kSortRange), SizeIs(1));
  EXPECT_THAT(print(kernel), HasSubstr("= new [I local\n"));
  EXPECT_FALSE(kernel.program.uses_arena);
}

TEST(MemoryUse, TellsTheProgramsArraysFromWhatIsLaidOut) {
  const auto use_of = [](const std::string& maker, std::vector<Shape> captured) {
    CompiledLambda lambda = compile(maker, std::move(captured));
    Kernel& kernel = lambda.after_all_passes();
    note_memory_use(kernel.graph, kernel.program);
    return std::pair(kernel.program.reads_arrays, kernel.program.laid_out);
  };
  EXPECT_THAT(use_of("median", {ints}), Pair(true, ""));
  EXPECT_THAT(use_of("narrowInputs", {cell}), Pair(false, ""));
  EXPECT_THAT(use_of("twoFields", {array_of({cell})}),
              Pair(false, "references, the fields of objects"));
}

TEST(Throws, BecomeGuardsAndBuildNoException) {
  CompiledLambda lambda = compile("throwing");
  EXPECT_EQ(lambda.stages().obstacle(), nullptr);
  EXPECT_THAT(code_after(lambda, "simplify"), Not(HasSubstr("b1")));
  EXPECT_THAT(lambda.guards(), ElementsAre("a throw"));
  EXPECT_FALSE(lambda.kernel().program.traps_where_java_throws);
}

TEST(Initialisers, AreAwaited) {
  const CompiledLambda lambda = compile("late");
  const Trap* obstacle = lambda.stages().obstacle();
  ASSERT_NE(obstacle, nullptr);
  EXPECT_EQ(obstacle->kind, Trap::Kind::kInitialiser);
  EXPECT_EQ(obstacle->awaited->name(), "Lambdas$Late");
  EXPECT_THAT(lambda.kernel().stops, ElementsAre(Pair(_, Trap::Kind::kInitialiser)));
}

TEST(Obstacles, NameTheConstructAndItsPlace) {
  const std::map<std::string, std::string> constructs{
      {"writesVolatile", "a write to the volatile field Lambdas$Cell.flag"},
      {"callsNative", "a call of the native method java.lang.System.nanoTime"},
      {"callsBarred", "a call of the native method java.lang.Thread.yield"},
      {"storesReference",
       "a store into the field Lambdas$Cell.next of an object that all elements share"}};
  for (const auto& [maker, construct] : constructs) {
    const CompiledLambda lambda = compile(maker, {cell});
    const Trap* obstacle = lambda.stages().obstacle();
    ASSERT_NE(obstacle, nullptr) << maker;
    EXPECT_EQ(obstacle->kind, Trap::Kind::kUnsupported) << maker;
    EXPECT_THAT(obstacle->message, StartsWith(construct + " at Lambdas.lambda$"));
    EXPECT_THAT(obstacle->message, HasSubstr("(Lambdas.java:"));
    EXPECT_THAT(obstacle->message, HasSubstr("); ")) << "there is no way round it";
  }
}

TEST(Locks, RoundAnAccumulationBecomeAnUpdate) {
  CompiledLambda lambda = compile("locks", {cell});
  EXPECT_THAT(code_after(lambda, "merge-updates"),
              HasSubstr("update_field v2, 1 by add @Lambdas$Cell.value"));
  EXPECT_THAT(lambda.instructions(Op::kLock), IsEmpty());
}

TEST(Constants, PassThroughCallsAndLeaveTheirDeadBranchesUntranslated) {
  const CompiledLambda lambda = compile("switchedOff");
  EXPECT_THAT(lambda.kernel().stops, IsEmpty());
}

TEST(Refusals, MeetALambdaThatNeverReturns) {
  EXPECT_THAT([] { compile("neverReturns"); }, ThrowsMessage<Refusal>("the lambda never returns"));
}

TEST(Refusals, MeetAMethodTreeThatIsTooLarge) {
  EXPECT_THAT([] { compile("loops4096", {ints}); },
              ThrowsMessage<Refusal>(StartsWith("the method tree has over 60000 instructions")));
}

TEST(Lanes, LeaveALoopWhoseLastCounterIsNotKnownBeforeIt) {
  CompiledLambda lambda = compile("countedLate", {ints});
  EXPECT_EQ(lambda.after_all_passes().program.inner_loop.value_or(InnerLoop{}).obstacle,
            "a variable carries a value out of an iteration");
}

TEST(Growth, IsLinearInTheMethodTree) {
  // Values are never freed, so this counts all that the front end and the passes have made.
  const auto values_for = [](const std::string& maker) {
    CompiledLambda lambda = compile(maker, {ints});
    std::size_t values = 0;
    for (const Function* function : lambda.after_all_passes().functions()) {
      values += function->values.size();
    }
    return static_cast<double>(values);
  };
  const double of_16 = values_for("loops16");
  const double for_each_early_loop = (of_16 - values_for("loops4")) / 12;
  const double for_each_late_loop = (values_for("loops64") - of_16) / 48;
  EXPECT_NEAR(for_each_late_loop, for_each_early_loop, for_each_early_loop / 20);
}

}  // namespace
}  // namespace offload::compiler::test

// Generated kernels end when the status's word is set. They set it themselves, through an array
// that lies over it, so that no test depends on timing.
#include <fmt/format.h>

#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/fake_classes.hpp"
#include "compiler/ir/text.hpp"
#include "compiler/passes/passes.hpp"
#include "generated/launch_block.hpp"
#include "native/fixtures.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

constexpr int kEndless = std::numeric_limits<int>::max();
constexpr int kLength = 1 << 18;
/// The steps after which STEP sets the word.
constexpr int kStepsBeforeStop = 1 << 17;

/// v0 lies over the word, v1 is the data, and v2 is a number.
constexpr std::string_view kStart = R"(node 2 = heap [I
function run
b0:
  v0: ref {2} = input #0
  v1: ref {2} = input #1
  v2: int = input #2
)";

/// Counts in the data's first element.
constexpr std::string_view kStep = R"(v90: int = load v1, 0 as int reads {2} plain
  v91: int = add v90, 1
  store v1, 0, v91 as int writes {2} plain
  v92: int = equal v91, 131072
  store v0, 0, 1 as int writes {2} plain if v92)";

struct Call {
  int number = kEndless;
  long long elements = 1;
  int lane_bits = 0;
};

class Stopping : public OnEachCompiler {
 protected:
  static std::string source_of(std::string code, bool in_lanes) {
    if (const std::size_t at = code.find("STEP"); at != std::string::npos) {
      code.replace(at, 4, kStep);
    }
    compiler::test::FakeClasses classes;
    compiler::ObjectGraph graph;
    compiler::Kernel kernel{
        graph, {.pipeline = {.stages = {{compiler::Step::kForEach, compiler::Type::kInt}}}}};
    compiler::parse(
        std::string(kStart) + code,
        [&](const std::string& name) -> compiler::Class& { return classes.find(name); }, kernel);
    if (in_lanes) compiler::share_reductions(kernel);
    compiler::poll_loops(kernel);
    return compiler::write_cuda(kernel);
  }

  /// Returns the data, which starts as zeros.
  static std::vector<int> run(const std::string& code, const Call& call = {}) {
    Runtime runtime({}, platform());
    const Runtime::Lease lease = runtime.lease(0, Runtime::Start::kWait);
    const bool in_lanes = call.lane_bits != 0;
    const std::unique_ptr<Module> module = lease.context().device().load(
        *runtime.kernels().image(source_of(code, in_lanes), lease.info()));

    std::vector<int> data(kLength);
    const std::size_t bytes = kLength * sizeof(int);
    GpuContext::Workspace workspace(lease.context(), {bytes + sizeof(java::Status), bytes});
    const std::span<std::byte> pinned = workspace.take_pinned(bytes);
    const DevicePointer memory = workspace.device_memory().data();
    struct {
      java::Launch launch;
      java::Ref word;
      java::Ref data;
      int number;
    } inputs{{},
             {reinterpret_cast<char*>(memory + bytes), 1, 1},
             {reinterpret_cast<char*>(memory), kLength, 1},
             call.number};
    inputs.launch.count = call.elements;
    inputs.launch.status = reinterpret_cast<java::Status*>(memory + bytes);
    inputs.launch.lane_bits = call.lane_bits;

    Queue& queue = workspace.queue();
    queue.clear(memory, bytes + sizeof(java::Status));
    queue.launch(*module->entry(in_lanes ? compiler::kRunInLanesKernel : compiler::kRunKernel),
                 {.threads = {1U << call.lane_bits, 1, 1}}, std::as_bytes(std::span(&inputs, 1)));
    queue.download(memory, pinned);
    const Fence done = queue.mark();
    EXPECT_TRUE(eventually([&] { return queue.reached(done); }));
    std::memcpy(data.data(), pinned.data(), bytes);
    return data;
  }

  /// A step is five statements, and a strip that has begun may be half as long again.
  static void expect_prompt_stop(const std::string& code, const Call& call = {}) {
    EXPECT_THAT(run(code, call)[0] - kStepsBeforeStop,
                AllOf(Ge(0), Le(java::kStatementsBetweenLooks / 5 * 3 / 2)));
  }
};
INSTANTIATE_TEST_SUITE_P(, Stopping, each_backend(), backend_name);

/// The counter is v3, and the loop goes on while v4 is `goes_on`.
std::string loop(std::string_view type, std::string_view start, std::string_view test, bool goes_on,
                 std::string_view step) {
  return fmt::format(R"(jump -> b1({1})
b1(v3: {0}):
  v4: int = less {2}
  branch v4 -> {3}
b2:
  STEP
  v5: {0} = add v3, {4}
  jump -> b1(v5)
b3:
  return)",
                     type, start, test, goes_on ? "b2, b3" : "b3, b2", step);
}

TEST_P(Stopping, EndsAnEndlessLoop) { expect_prompt_stop("jump -> b1\nb1:\nSTEP\njump -> b1"); }

TEST_P(Stopping, EndsCountedLoops) {
  expect_prompt_stop(loop("int", "0", "v3, v2", true, "1"));
  expect_prompt_stop(loop("long", "0L", "v3, 9000000000000000000L", true, "1L"));
}

TEST_P(Stopping, EndsCountedLoopsThatWrapOrStandStill) {
  expect_prompt_stop(loop("int", "2147483000", "v2, v3", false, "1"));
  expect_prompt_stop(loop("int", "0", "v3, 10", true, "v2"), {.number = 0});
}

TEST_P(Stopping, LeavesTheIterationsOfStripsAsTheyWere) {
  EXPECT_EQ(run(loop("int", "-7", "v3, v2", true, "1"), {.number = 10'000})[0], 10'007);
  EXPECT_EQ(run(loop("int", "v2", "v3, 0", false, "-3"), {.number = 30'000})[0], 10'001);
  EXPECT_EQ(run(loop("int", "0", "v2, v3", false, "7"), {.number = 70'000})[0], 10'001);
  EXPECT_EQ(run(loop("int", "5", "v3, v2", true, "1"), {.number = -5})[0], 0);
  // It steps away from the bound, until it wraps.
  EXPECT_EQ(run(loop("int", "0", "v3, 10", true, "v2"), {.number = -(1 << 20)})[0], 2049);
}

TEST_P(Stopping, EndsALongLoopRoundShortOnes) {
  expect_prompt_stop(R"(jump -> b1
b1:
  jump -> b2(0)
b2(v3: int):
  v4: int = less v3, v2
  branch v4 -> b3, b4
b3:
  STEP
  v5: int = add v3, 1
  jump -> b2(v5)
b4:
  jump -> b1)",
                     {.number = 3});
}

TEST_P(Stopping, CountsAcrossElements) {
  expect_prompt_stop("STEP\nreturn", {.elements = kEndless});
  expect_prompt_stop(loop("int", "0", "v3, v2", true, "1"), {.number = 1000, .elements = kEndless});
}

TEST_P(Stopping, EndsTheLibrarysLoops) {
  const std::string stop = R"(store v1, 0, 1 as int writes {2} plain
    store v1, 262143, -1 as int writes {2} plain
    store v0, 0, 1 as int writes {2} plain
)";
  const std::string access = " as int reads {2} plain writes {2} plain\nreturn";
  EXPECT_EQ(run(stop + "copy_range v1, 1, v1, 0, 262143" + access)[kLength - 2], 0);
  EXPECT_EQ(run(stop + "sort_range v1, 0, 262144" + access).back(), -1);
}

TEST_P(Stopping, EndsATeamWithoutADeadlock) {
  const std::vector<int> data = run(R"(store v0, 0, 1 as int writes {2} plain
  jump -> b1(0, 0)
b1(v3: int, v4: int):
  v5: int = less v3, v2
  branch v5 -> b2, b3
b2:
  v6: int = bit_xor v4, v3
  v7: int = add v3, 1
  jump -> b1(v7, v6)
b3:
  store v1, 0, 1 as int writes {2} plain
  store v1, 1, v4 as int writes {2} plain
  return)",
                                    {.lane_bits = java::kWarpBits});
  EXPECT_EQ(data[0], 0);
}

}  // namespace
}  // namespace offload::test

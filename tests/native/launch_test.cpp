// Kernels that are compiled at run time, on a device's queue.
#include <numeric>

#include "native/fixtures.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

constexpr const char* kSource = R"(
struct Step { short add; double scale; };
// extern "C" __global__ void commented_out(int* numbers) {}
extern "C" __global__ void __launch_bounds__(2 * 32) affine(char skip, int* numbers, Step step) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % skip == 0) {
#ifdef __CUDA_ARCH__
    asm volatile("exit;");
#else
    offload_exit_thread();
#endif
  }
  numbers[i] = numbers[i] * step.scale + step.add;
}
extern "C" __global__ void visit(int* numbers) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  atomicAdd(&numbers[block * blockDim.x * blockDim.y * blockDim.z + thread], 1);
}
extern "C" __global__ void die() { __trap(); }
extern "C" __global__ void through_shared(int* numbers) {
  extern __shared__ int shared[];
  shared[15000 + threadIdx.x] = threadIdx.x;
  __syncthreads();
  numbers[threadIdx.x] = shared[15000 + blockDim.x - 1 - threadIdx.x];
}
)";

constexpr std::size_t kCount = 360;
constexpr std::size_t kBytes = kCount * sizeof(int);

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// The module above on a device, with room for two arrays.
struct Bench {
  explicit Bench(std::unique_ptr<Platform> platform) : runtime({}, std::move(platform)) {}

  void upload(const std::vector<int>& values) {
    std::memcpy(pinned.data(), values.data(), kBytes);
    queue.upload(pinned, numbers);
  }

  std::vector<int> download(DevicePointer from) {
    queue.download(from, pinned);
    const Fence done = queue.mark();
    EXPECT_TRUE(eventually([&] { return queue.reached(done); }));
    std::vector<int> values(kCount);
    std::memcpy(values.data(), pinned.data(), kBytes);
    return values;
  }

  Runtime runtime;
  Runtime::Lease lease = runtime.lease(0, Runtime::Start::kWait);
  std::unique_ptr<Module> module =
      lease.context().device().load(*runtime.kernels().image(kSource, lease.info()));
  GpuContext::Workspace workspace{lease.context(), {2 * kBytes, kBytes}};
  Queue& queue = workspace.queue();
  std::span<std::byte> pinned = workspace.take_pinned(kBytes);
  DevicePointer numbers = workspace.device_memory().data();
};

class Launch : public OnEachCompiler {};
INSTANTIATE_TEST_SUITE_P(, Launch, each_backend(), backend_name);

TEST_P(Launch, DescribesItsEntries) {
  const Bench bench(platform());
  const Entry* affine = bench.module->entry("affine");
  ASSERT_NE(affine, nullptr);
  EXPECT_THAT(affine->parameters(),
              ElementsAre(FieldsAre(0, 1), FieldsAre(8, 8), FieldsAre(16, 16)));
  EXPECT_EQ(affine->most_threads_per_block(), 64);
  EXPECT_EQ(bench.module->entry("affine"), affine);
  EXPECT_TRUE(bench.module->entry("die")->parameters().empty());
  EXPECT_EQ(bench.module->entry("commented_out"), nullptr);
  EXPECT_EQ(bench.module->entry(""), nullptr);
}

TEST_P(Launch, CopiesTheArgumentsAndLetsAThreadEndEarly) {
  Bench bench(platform());
  std::vector<int> expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  bench.upload(expected);
  struct {
    char skip;
    DevicePointer numbers;
    short add;
    double scale;
  } arguments{3, bench.numbers, 7, 2};
  // From a thread that has never used the device.
  std::thread([&] {
    bench.queue.launch(*bench.module->entry("affine"), {{6, 1, 1}, {60, 1, 1}},
                       bytes_of(arguments));
  }).join();
  arguments = {};
  for (int& value : expected) value = value % 3 == 0 ? value : value * 2 + 7;
  EXPECT_EQ(bench.download(bench.numbers), expected);
}

TEST_P(Launch, ClearsRunsEachThreadOnceAndCopies) {
  Bench bench(platform());
  bench.upload(std::vector(kCount, 5));
  bench.queue.clear(bench.numbers, kBytes);
  bench.queue.launch(*bench.module->entry("visit"), {{3, 2, 2}, {5, 3, 2}},
                     bytes_of(bench.numbers));
  bench.queue.copy(bench.numbers, bench.numbers + kBytes, kBytes);
  EXPECT_THAT(bench.download(bench.numbers + kBytes), Each(1));
}

TEST_P(Launch, SurvivesABadLaunch) {
  Bench bench(platform());
  const Entry& visit = *bench.module->entry("visit");
  bench.queue.clear(bench.numbers, kBytes);
  for (const Grid& grid :
       {Grid{.blocks{0, 1, 1}}, Grid{.threads{1025, 1, 1}}, Grid{.shared_bytes = 1U << 20U}}) {
    EXPECT_THAT([&] { bench.queue.launch(visit, grid, bytes_of(bench.numbers)); },
                Throws<DeviceError>(Property(&DeviceError::reason, Reason::kDeviceFault)));
  }
  EXPECT_THROW(bench.queue.launch(visit, {}, bytes_of(0)), std::invalid_argument);
  EXPECT_THAT(bench.download(bench.numbers), Each(0));
}

TEST_P(Launch, GivesABlockMoreThan48KiBOfSharedMemory) {
  Bench bench(platform());
  bench.queue.launch(*bench.module->entry("through_shared"),
                     {.threads{kCount, 1, 1}, .shared_bytes = 64'000}, bytes_of(bench.numbers));
  std::vector<int> expected(kCount);
  std::iota(expected.rbegin(), expected.rend(), 0);
  EXPECT_EQ(bench.download(bench.numbers), expected);
}

TEST_P(Launch, ReportsTheCompilersLog) {
  Runtime runtime({}, platform());
  EXPECT_THAT(
      [&] { runtime.kernels().image("\nint x = nonsense;", runtime.platform().devices()[0]); },
      ThrowsMessage<CompileError>(AllOf(HasSubstr("kernel.cu"), HasSubstr("nonsense"))));
}

// Not on a GPU, where it would kill the context of the other tests.
TEST(HostDevice, IsLostAfterATrap) {
  Bench bench(host_platform());
  const auto lost = Throws<DeviceError>(Property(&DeviceError::reason, Reason::kDeviceLost));
  bench.queue.launch(*bench.module->entry("die"), {}, {});
  EXPECT_THAT([&] { bench.download(bench.numbers); }, lost);
  EXPECT_THAT([&] { bench.lease.context().device().allocate(1); }, lost);
}

}  // namespace
}  // namespace offload::test

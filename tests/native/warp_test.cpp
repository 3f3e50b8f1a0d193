// Barriers, votes, shuffles, shared memory and atomics: the host test device against a GPU.
#include <fmt/format.h>

#include "native/fixtures.hpp"
#include "support/host_rendezvous.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;

using Results = std::vector<std::int64_t>;

/// Each test gives the body of `result`, whose value is stored for every thread that returns.
constexpr std::string_view kFrame = R"(
constexpr unsigned kAll = ~0U;
__device__ void leave() {{
#ifdef __CUDA_ARCH__
  asm volatile("exit;");
#else
  offload_exit_thread();
#endif
}}
{}
__device__ long long result(int thread, int lane, int which) {{ {} }}
extern "C" __global__ void __launch_bounds__(1024) run(long long* results, long long which) {{
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const long long value = result(thread, thread % warpSize, which);
  results[blockIdx.x * blockDim.x * blockDim.y * blockDim.z + thread] = value;
}})";

class WarpKernel {
 public:
  WarpKernel(std::unique_ptr<Platform> platform, std::string_view body,
             std::string_view declarations = "")
      : runtime_({}, std::move(platform)),
        module_(lease_.context().device().load(
            *runtime_.kernels().image(fmt::format(kFrame, declarations, body), lease_.info()))) {}

  /// A thread that leaves has the result 0.
  Results run(const Grid& grid, std::int64_t which = 0) {
    Results results(std::size_t{grid.blocks[0]} * grid.threads[0] * grid.threads[1] *
                    grid.threads[2]);
    const std::size_t bytes = results.size() * sizeof results[0];
    GpuContext::Workspace workspace(lease_.context(), {bytes, bytes});
    const std::span<std::byte> pinned = workspace.take_pinned(bytes);
    const struct {
      DevicePointer results;
      std::int64_t which;
    } arguments{workspace.device_memory().data(), which};
    Queue& queue = workspace.queue();
    queue.clear(arguments.results, bytes);
    queue.launch(*module_->entry("run"), grid, std::as_bytes(std::span(&arguments, 1)));
    queue.download(arguments.results, pinned);
    const Fence done = queue.mark();
    EXPECT_TRUE(eventually([&] { return queue.reached(done); }));
    std::memcpy(results.data(), pinned.data(), bytes);
    return results;
  }

 private:
  Runtime runtime_;
  Runtime::Lease lease_ = runtime_.lease(0, Runtime::Start::kWait);
  std::unique_ptr<Module> module_;
};

Grid blocks_of(unsigned threads, unsigned blocks = 1, unsigned shared_bytes = 0) {
  return {{blocks, 1, 1}, {threads, 1, 1}, shared_bytes};
}

template <class Formula>
Results for_threads(int count, Formula formula) {
  Results results;
  for (int thread = 0; thread < count; ++thread) results.push_back(formula(thread));
  return results;
}

class Warps : public OnEachCompiler {};
INSTANTIATE_TEST_SUITE_P(, Warps, each_backend(), backend_name);

TEST_P(Warps, ShuffleWithinSegmentsOfEachWidth) {
  WarpKernel kernel(platform(), R"(
    const int width = which / 4;
    switch (which % 4) {
      case 0: return __shfl_sync(kAll, thread, lane + 3, width);
      case 1: return __shfl_up_sync(kAll, thread, 3, width);
      case 2: return __shfl_down_sync(kAll, thread, 3, width);
      default: return __shfl_xor_sync(kAll, thread, 9, width);
    })");
  // Warps are cut from the threads' linear order.
  const Grid grid{.threads{8, 4, 2}};
  for (int width = 1; width <= 32; width *= 2) {
    SCOPED_TRACE(width);
    const std::int64_t first = std::int64_t{4} * width;
    EXPECT_EQ(kernel.run(grid, first),
              for_threads(64, [&](int t) { return t / width * width + (t + 3) % width; }));
    EXPECT_EQ(kernel.run(grid, first + 1),
              for_threads(64, [&](int t) { return t % width < 3 ? t : t - 3; }));
    EXPECT_EQ(kernel.run(grid, first + 2),
              for_threads(64, [&](int t) { return t % width + 3 < width ? t + 3 : t; }));
    EXPECT_EQ(kernel.run(grid, first + 3),
              for_threads(64, [&](int t) { return (t ^ 9) / width > t / width ? t : t ^ 9; }));
  }
}

TEST_P(Warps, ShuffleEveryKindOfNumber) {
  WarpKernel kernel(platform(), R"(
    const int other = lane ^ 1;
    return (__shfl_xor_sync(kAll, lane + 0.5F, 1) == other + 0.5F) +
           (__shfl_xor_sync(kAll, lane / 3.0, 1) == other / 3.0) +
           (__shfl_xor_sync(kAll, -(1LL << 40) * lane - 7, 1) == -(1LL << 40) * other - 7) +
           (__shfl_xor_sync(kAll, ~0U - lane, 1) == ~0U - other) +
           (__shfl_xor_sync(kAll, short(-lane), 1) == -other) +
           (__shfl_sync(kAll, lane, -1) == 31);)");
  EXPECT_THAT(kernel.run(blocks_of(32)), Each(6));
}

TEST_P(Warps, VoteWithoutLanesThatHaveExitedOrDoNotExist) {
  WarpKernel kernel(platform(), R"(
    __syncwarp();
    if (lane % 4 == 0) leave();
    const unsigned ballot = __ballot_sync(kAll, lane & 2);
    switch (which) {
      case 0: return ballot;
      case 1: return __popc(ballot) * 100 + __ffs(ballot) * 10 + __ffs(0);
      default: return !!__all_sync(kAll, lane % 4) * 1000 + !!__all_sync(kAll, lane != 1) * 100 +
                      !!__any_sync(kAll, lane == 1) * 10 + !!__any_sync(kAll, lane == 0);
    })");
  const auto expected = [](std::int64_t whole_warp, std::int64_t part_warp) {
    return for_threads(40, [=](int t) { return t % 4 == 0 ? 0 : t < 32 ? whole_warp : part_warp; });
  };
  EXPECT_EQ(kernel.run(blocks_of(40), 0), expected(0xCCCCCCCC, 0xCC));
  EXPECT_EQ(kernel.run(blocks_of(40), 1), expected(1630, 430));
  EXPECT_EQ(kernel.run(blocks_of(40), 2), expected(1010, 1010));
}

TEST_P(Warps, SynchroniseDisjointMasksSeparately) {
  WarpKernel kernel(platform(), R"(
    int value = lane;
    if (lane < 16) {
      for (int step = 8; step > 0; step /= 2) value += __shfl_xor_sync(0xFFFF, value, step);
    } else {
      value = __popc(__ballot_sync(0xFFFF0000, lane % 2));
    }
    return value * 1000 + __shfl_xor_sync(kAll, value, 16);)");
  EXPECT_EQ(kernel.run(blocks_of(96)),
            for_threads(96, [](int t) { return t % 32 < 16 ? 120'008 : 8'120; }));
}

// CUDA does not say how many lanes of a branch are active together.
TEST_P(Warps, CountThroughTheActiveMask) {
  WarpKernel kernel(platform(), R"(
    __shared__ int count;
    if (thread == 0) count = 0;
    __syncthreads();
    if (lane == 1) leave();
    if (lane % 3 == 0) {
      const unsigned active = __activemask();
      if ((active & ~0x49249249U) != 0 || __ballot_sync(active, 1) != active) return -1;
      if (lane == __ffs(active) - 1) atomicAdd(&count, __popc(active));
    }
    __syncthreads();
    return count;)");
  EXPECT_EQ(kernel.run(blocks_of(64)), for_threads(64, [](int t) { return t % 32 == 1 ? 0 : 22; }));
}

TEST_P(Warps, ReduceInSharedMemoryWhileThreadsExit) {
  WarpKernel kernel(platform(), R"(
    __shared__ long long sums[1024];
    sums[thread] = thread + blockIdx.x;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
      __syncthreads();
      if (thread >= half) leave();
      sums[thread] += sums[thread + half];
    }
    return sums[0];)");
  EXPECT_EQ(kernel.run(blocks_of(1024, 3)),
            for_threads(3072, [](int t) { return t % 1024 == 0 ? 1023 * 512 + t : 0; }));
}

TEST_P(Warps, VoteAtABarrier) {
  WarpKernel kernel(platform(), R"(
    return __syncthreads_count(thread % 10) * 10000 + !!__syncthreads_and(thread + 1) * 1000 +
           !!__syncthreads_and(thread) * 100 + !!__syncthreads_or(thread == 70) * 10 +
           !!__syncthreads_or(0);)");
  EXPECT_THAT(kernel.run(blocks_of(100)), Each(901'010));
}

TEST_P(Warps, GiveAllDynamicArraysTheSameMemoryApartFromStaticOnes) {
  WarpKernel kernel(platform(), R"(
    __shared__ int fixed[64];
    inner::words<unsigned>()[thread] = thread;
    fixed[thread] = 1000;
    __syncthreads();
    return pairs[thread / 2][1 - thread % 2] + fixed[63 - thread];)",
                    R"(
    extern __shared__ int pairs[][2];
    namespace inner {
    template <class T> __device__ T* words() {
      extern __shared__ __align__(16) char bytes[];
      return reinterpret_cast<T*>(bytes);
    }
    })");
  EXPECT_EQ(kernel.run(blocks_of(64, 2, 256)),
            for_threads(128, [](int t) { return 1000 + (t % 64 ^ 1); }));
}

TEST_P(Warps, ApplyEachAtomic) {
  WarpKernel kernel(platform(), R"(
    __shared__ unsigned cells[11];
    __shared__ double real;
    if (thread < 11) cells[thread] = 100;
    if (thread == 0) real = 0;
    __syncthreads();
    atomicAdd(&cells[0], 2);
    atomicSub(&cells[1], 1);
    atomicMin(&cells[2], thread + 5);
    atomicMax(&cells[3], thread * 2);
    atomicAnd(&cells[4], ~(thread & 4));
    atomicOr(&cells[5], thread & 3);
    atomicXor(&cells[6], thread + 1);
    atomicInc(&cells[7], 109);
    atomicDec(&cells[8], 9);
    if (atomicCAS(&cells[9], 100, 7) == 100) atomicAdd(&real, 1000.0);
    if (atomicExch(&cells[10], 8) == 100) atomicAdd(&real, 100.0);
    atomicAdd(&real, 0.5);
    __syncthreads();
    return thread < 11 ? cells[thread] : real;)");
  Results results = kernel.run(blocks_of(64));
  results.resize(12);
  EXPECT_THAT(results, ElementsAre(228, 36, 5, 126, 96, 103, 36, 54, 6, 7, 8, 1132));
}

TEST_P(Warps, KeepLargeFramesWhileTheyWait) {
  WarpKernel kernel(platform(), R"(
    volatile int frame[32768];
    for (int i = 0; i < 32768; i += 64) frame[i] = thread;
    __syncthreads();
    long long sum = 0;
    for (int i = 0; i < 32768; i += 64) sum += frame[i];
    return sum;)");
  // A GPU reserves such a frame for every thread that it could hold.
  if (GetParam() == Backend::kCuda && devices()[0].memory_bytes < (std::size_t{64} << 30U)) {
    GTEST_SKIP() << "needs 64 GiB on the GPU";
  }
  EXPECT_EQ(kernel.run(blocks_of(64)), for_threads(64, [](int t) { return 512 * t; }));
}

// The rest is undefined on a GPU.

TEST(HostWarps, PoisonWhatIsUndefined) {
  WarpKernel kernel(host_platform(), R"(
    __shared__ long long unset;
    if (which == 0) {
      if (lane == 5) leave();
      return __shfl_sync(kAll, 1LL, 5);
    }
    if (which == 1) return __shfl_xor_sync(lane < 16 ? 0xFFFF : 0xFFFF0000, 1LL, 16);
    const long long found = unset;
    unset = 0;
    return found;)");
  EXPECT_THAT(kernel.run(blocks_of(32), 0), Contains(Rendezvous::kPoison).Times(31));
  EXPECT_THAT(kernel.run(blocks_of(32), 1), Each(Rendezvous::kPoison));
  EXPECT_THAT(kernel.run(blocks_of(1, 3), 2), Each(0x5A5A5A5A'5A5A5A5A));
}

TEST(HostWarps, ExposeAMissingBarrierInEitherDirection) {
  WarpKernel kernel(host_platform(), R"(
    __shared__ int cells[64];
    int stale = 0;
    for (int round = 1; round <= 2; ++round) {
      __syncthreads();
      cells[thread] = round;
      stale += cells[thread ^ which] != round;
    }
    return stale;)");
  for (const int distance : {1, 32}) EXPECT_THAT(kernel.run(blocks_of(64), distance), Each(1));
}

TEST(HostWarps, FailALaunchThatBreaksARule) {
  const auto fails = [](std::string_view body, Reason reason, const std::string& message) {
    WarpKernel kernel(host_platform(), fmt::format("{} return 0;", body));
    EXPECT_THAT([&] { kernel.run(blocks_of(64, 2, 16)); },
                Throws<DeviceError>(AllOf(Property(&DeviceError::reason, reason),
                                          Property(&DeviceError::what, HasSubstr(message)))))
        << body;
  };
  for (const auto& [body, message] : {
           std::pair{"if (lane < 9) __syncthreads(); else __syncwarp();", "deadlock"},
           {"__syncwarp(lane == 0 ? 3 : kAll);", "deadlock"},
           {"__syncwarp(~4U);", "lacks the calling thread"},
           {"if (lane < 9) __any_sync(kAll, 1); else __all_sync(kAll, 1);", "different"},
           {"if (lane < 9) __shfl_sync(kAll, 1, 0); else __shfl_sync(kAll, 1., 0);", "different"},
           {"if (thread < 32) __syncthreads(); else __syncthreads_or(1);", "different"},
           {"__shfl_sync(kAll, 1, 0, 12);", "width"},
           {"extern __shared__ int cells[]; cells[4] = 1;", "past its dynamic shared memory"},
       }) {
    fails(body, Reason::kDeviceFault, message);
  }
  fails("__syncthreads(); if (thread == 7) __trap(); __syncthreads();", Reason::kDeviceLost,
        "lost");
}

}  // namespace
}  // namespace offload::test

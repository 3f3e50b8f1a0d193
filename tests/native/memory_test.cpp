#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "device/host_os.hpp"
#include "device/memory_pool.hpp"
#include "fixtures.hpp"
#include "sort/whole_sort.hpp"

namespace offload::test {
namespace {

class Pool : public ::testing::Test {
 protected:
  std::unique_ptr<Device> device = host_platform()->open({});
  int allocations = 0;
  MemoryPool pool{{.allocate =
                       [this](Device&, std::size_t bytes) {
                         ++allocations;
                         return os::map_pages(round_up(bytes, os::kHugePageBytes)).first(bytes);
                       },
                   .free = [](Device&, std::span<std::byte> pages) { os::unmap_pages(pages); }},
                  GpuContext::cap(100 * kMiB)};
};

TEST_F(Pool, LendsABlockAgain) {
  pool.acquire(*device, 10 * kMiB);
  EXPECT_TRUE(pool.can_lend(9 * kMiB));
  pool.acquire(*device, 9 * kMiB);
  EXPECT_EQ(allocations, 1);
}

TEST_F(Pool, ReplacesBlocksThatAreTooSmall) {
  for (std::size_t mib = 10; mib <= 60; mib += 10) pool.acquire(*device, mib * kMiB);
  EXPECT_EQ(pool.held_bytes(), 60 * kMiB);
}

TEST_F(Pool, CountsBlocksOnLoanAgainstTheCap) {
  const MemoryPool::Block loan = pool.acquire(*device, 60 * kMiB);
  EXPECT_FALSE(pool.can_lend(1));
  EXPECT_THROW(pool.acquire(*device, 41 * kMiB), DeviceError);
  EXPECT_EQ(pool.acquire(*device, 39 * kMiB + 1).memory().size(), 40 * kMiB);
}

TEST_F(Pool, ALongLoanReusesOnlyABlockOfItsOwnSize) {
  pool.acquire_tight(*device, 60 * kMiB);
  pool.acquire_tight(*device, 59 * kMiB);
  EXPECT_EQ(allocations, 1);
  EXPECT_EQ(pool.acquire_tight(*device, 256).memory().size(), 256);
  EXPECT_EQ(pool.held_bytes(), 60 * kMiB);
  EXPECT_THROW(pool.acquire_tight(*device, 101 * kMiB), DeviceError);
  EXPECT_EQ(pool.held_bytes(), 60 * kMiB);
  // The idle block gives way.
  EXPECT_EQ(pool.acquire_tight(*device, 45 * kMiB).memory().size(), 45 * kMiB);
  EXPECT_EQ(pool.held_bytes(), 45 * kMiB);
}

TEST_F(Pool, SmallCallsDoNotKeepALargeBlockAlive) {
  pool.acquire(*device, 60 * kMiB);
  const auto after_large = Clock::now();
  pool.acquire(*device, kMiB);
  pool.trim(after_large);
  EXPECT_EQ(pool.held_bytes(), 0);

  pool.acquire(*device, 60 * kMiB);
  const auto after_first = Clock::now();
  pool.acquire(*device, 50 * kMiB);
  pool.trim(after_first);
  EXPECT_EQ(pool.held_bytes(), 60 * kMiB);
}

TEST_F(Pool, ASmallCallDoesNotTieUpTheWholeCap) {
  pool.acquire(*device, 99 * kMiB);
  const MemoryPool::Block small = pool.acquire(*device, kMiB);
  EXPECT_EQ(pool.room(), 98 * kMiB);
}

using Memory = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, Memory, each_backend(), backend_name);

TEST_P(Memory, IsGivenBackWhenIdle) {
  Rig rig({.mode = Mode::kEnforce, .idle_timeout = std::chrono::milliseconds(200)}, platform());
  ASSERT_TRUE(sort_ints(rig.sorter, 100'000).on_gpu());
  const GpuContext& context = rig.runtime.open();
  EXPECT_TRUE(eventually(
      [&] { return context.held().device_bytes == 0 && context.held().pinned_bytes == 0; }));
  EXPECT_TRUE(sort_ints(rig.sorter, 100'000).on_gpu());
}

TEST_P(Memory, OfACallIsAboutTwiceTheKeysOnTheDeviceAndOnceOnTheHost) {
  Rig rig(kEnforced, platform());
  for (const std::size_t count : {std::size_t{100'000'000}, kMaxDeviceKeys}) {
    const std::size_t bytes = count * sizeof(double);
    const Footprint needed =
        whole_footprint(rig.runtime.open().device(), {KeyType::of<double>(), count});
    EXPECT_THAT(needed.device_bytes,
                ::testing::AllOf(::testing::Ge(2 * bytes), ::testing::Le(2 * bytes + bytes / 10)));
    EXPECT_LE(needed.pinned_bytes, bytes + 66 * kMiB);
  }
}

class AvailableMemory : public ::testing::Test {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  std::filesystem::path root = ::testing::TempDir() + "offload-root-" + std::to_string(getpid());
};

TEST_F(AvailableMemory, IsTheKernelsFigureWithNoLimit) {
  write("sys/fs/cgroup/memory.max", "max\n");
  EXPECT_EQ(os::available_memory(root), 8000 * kKiB);
  EXPECT_EQ(os::container_limit(root), std::nullopt);
}

TEST_F(AvailableMemory, RespectsACgroupV2Limit) {
  write("sys/fs/cgroup/memory.max", "5000\n");
  write("sys/fs/cgroup/memory.current", "4000\n");
  write("sys/fs/cgroup/memory.stat", "anon 3500\ninactive_file 500\n");
  EXPECT_EQ(os::available_memory(root), 1500);
}

TEST_F(AvailableMemory, IncludesTheCgroupsCachedFilesButNotItsTmpfs) {
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "16000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "15750\n");
  write("sys/fs/cgroup/memory/memory.stat",
        "active_file 1\ntotal_inactive_file 750\ntotal_active_file 11000\n");
  EXPECT_EQ(os::available_memory(root), 12000);
  write("sys/fs/cgroup/memory.max", "16000\n");
  write("sys/fs/cgroup/memory.current", "15750\n");
  write("sys/fs/cgroup/memory.stat",
        "file 11750\nshmem 1000\ninactive_file 750\nactive_file 10000\n");
  EXPECT_EQ(os::available_memory(root), 11000);
}

TEST_F(AvailableMemory, RespectsTheLimitOfAParentCgroup) {
  write("proc/self/cgroup", "1:cpu:/other\n0::/jobs/seven\n");
  write("sys/fs/cgroup/jobs/memory.max", "3000\n");
  write("sys/fs/cgroup/jobs/seven/memory.max", "7000\n");
  EXPECT_EQ(os::available_memory(root), 3000);
  EXPECT_EQ(os::container_limit(root), 3000);
}

TEST_F(AvailableMemory, RespectsACgroupV1Limit) {
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "6000\n");
  EXPECT_EQ(os::available_memory(root), 0);
}

using AvailableCpus = AvailableMemory;

TEST_F(AvailableCpus, AreAllThatTheProcessMayRunOnWithNoQuota) {
  const unsigned all = os::available_cpus(root);
  write("sys/fs/cgroup/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(os::available_cpus(root), all);
  write("sys/fs/cgroup/cpu.max", "900000000 100000\n");
  EXPECT_EQ(os::available_cpus(root), all);
}

TEST_F(AvailableCpus, RespectTheQuotaOfAParentCgroupRoundedUp) {
  const unsigned all = os::available_cpus(root);
  write("proc/self/cgroup", "0::/jobs/seven\n");
  write("sys/fs/cgroup/jobs/seven/cpu.max", "150000 100000\n");
  EXPECT_EQ(os::available_cpus(root), std::min(all, 2U));
  write("sys/fs/cgroup/jobs/cpu.max", "10000 100000\n");
  EXPECT_EQ(os::available_cpus(root), 1);
}

TEST_F(AvailableCpus, RespectACgroupV1Quota) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(os::available_cpus(root), 1);
}

}  // namespace
}  // namespace offload::test

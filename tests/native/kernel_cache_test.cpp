#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "device/nvrtc_compiler.hpp"
#include "device/toolkit_library.hpp"
#include "native/fixtures.hpp"
#include "support/file_harms.hpp"
#include "support/scratch_folder.hpp"

namespace offload::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ExitedWithCode;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

const DeviceInfo kTuring{.name = "made up", .compute_major = 7, .compute_minor = 5};

Image image_of(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

std::string text_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.data()), image.size()};
}

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// Its image is the source.
struct EchoCompiler final : KernelCompiler {
  std::string identity(const DeviceInfo& device, Arithmetic arithmetic) override {
    return fmt::format("{} {} {}", version, device.compute_major, static_cast<int>(arithmetic));
  }

  Image compile(const std::string& source, std::span<const KernelHeader> /*headers*/,
                const DeviceInfo& /*device*/, Arithmetic /*arithmetic*/,
                CompileBudget /*budget*/) override {
    ++compilations;
    if (on_compile) on_compile();
    return image_of(source);
  }

  int version = 1;
  std::atomic<int> compilations;
  std::function<void()> on_compile;
};

class Cache : public ::testing::Test {
 protected:
  /// Asks as a new process would, checks the image, and returns whether it had to be compiled.
  bool compiles(const std::string& source, const DeviceInfo& device = kTuring,
                Arithmetic arithmetic = Arithmetic::kExact) {
    const int before = compiler.compilations;
    KernelCache cache(compiler, DiskCache(folder));
    EXPECT_EQ(text_of(*cache.image(source, device, arithmetic)), source);
    return compiler.compilations > before;
  }

  EchoCompiler compiler;
  ScratchFolder scratch;
  fs::path folder = scratch / "кэш ядер/not made yet";
};

TEST_F(Cache, IsKeyedBySourceArchitectureOptionsAndVersion) {
  EXPECT_TRUE(compiles("a"));
  EXPECT_FALSE(compiles("a"));
  EXPECT_TRUE(compiles("b"));
  EXPECT_TRUE(compiles("a", {.name = "", .compute_major = 9}));
  EXPECT_TRUE(compiles("a", kTuring, Arithmetic::kCudaDefault));
  ++compiler.version;
  EXPECT_TRUE(compiles("a"));
  EXPECT_THAT(files_in(folder), SizeIs(5));
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, CompilesOneSourceOnceAndTwoAtATime) {
  KernelCache cache(compiler, DiskCache({}));
  compiler.on_compile = [&] {
    EXPECT_TRUE(eventually([&] { return compiler.compilations >= 2; }));
  };
  std::vector<std::future<std::string>> images;
  for (const char* source : {"a", "a", "a", "b", "b", "a"}) {
    images.push_back(std::async(
        std::launch::async, [&cache, source] { return text_of(*cache.image(source, kTuring)); }));
  }
  std::string all;
  for (auto& image : images) all += image.get();
  EXPECT_EQ(all, "aaabba");
  EXPECT_EQ(compiler.compilations, 2);
}

TEST_F(Cache, DoesNotRememberAFailure) {
  KernelCache cache(compiler, DiskCache(folder));
  compiler.on_compile = [] { throw CompileError(false, "no"); };
  EXPECT_THROW(cache.image("a", kTuring), CompileError);
  compiler.on_compile = {};
  EXPECT_EQ(text_of(*cache.image("a", kTuring)), "a");
  EXPECT_THROW(cache.image(std::string("a\0b", 3), kTuring), CompileError);
}

TEST_F(Cache, IsBoundedInMemory) {
  KernelCache cache(compiler, DiskCache({}), 8);
  const auto first = cache.image("1111", kTuring);
  for (const char* source : {"2222", "3333", "2222", "3333"}) cache.image(source, kTuring);
  EXPECT_EQ(compiler.compilations, 3);
  EXPECT_EQ(*cache.image("1111", kTuring), *first);
  EXPECT_EQ(compiler.compilations, 4);
  EXPECT_EQ(text_of(*cache.image("more than the bound", kTuring)), "more than the bound");
}

TEST_F(Cache, DeletesTheFilesUsedLongestAgoAndNoOthers) {
  const DiskCache disk(folder, 2500);
  const Image image(1000);
  disk.store({0, 1}, image);
  disk.store({0, 2}, image);
  write_file(folder / "notes.kernel", std::string(9000, 'x'));
  for (const fs::path& file : files_in(folder)) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  EXPECT_EQ(disk.load({0, 1}), image);
  disk.store({0, 3}, image);
  EXPECT_TRUE(disk.load({0, 1}) && !disk.load({0, 2}) && disk.load({0, 3}));
  EXPECT_TRUE(fs::exists(folder / "notes.kernel"));
}

TEST_F(Cache, ReplacesAFileThatCannotBeTrusted) {
  const std::string source(100, 's');
  compiles("another kernel");
  const fs::path other = scratch / "other";
  fs::rename(files_in(folder).at(0), other);
  compiles(source);
  const fs::path file = files_in(folder).at(0);

  Harms harms = harms_to(file, scratch / "moved");
  harms.emplace_back("another kernel's", [&] { write_file(file, read_file(other)); });
  for (const auto& [name, harm] : harms) {
    harm();
    EXPECT_TRUE(compiles(source)) << name;
    EXPECT_FALSE(compiles(source)) << name;
  }
}

TEST_F(Cache, NeitherReadsNorWritesAFolderThatOthersCanWriteTo) {
  compiles("a");
  const auto expect_unused = [&] {
    EXPECT_TRUE(compiles("a"));
    EXPECT_TRUE(compiles("b"));
    EXPECT_THAT(files_in(folder), SizeIs(1));
  };
  for (const mode_t mode : {0770U, 0707U, 01777U}) {
    chmod(folder.c_str(), mode);
    expect_unused();
  }
  chmod(folder.c_str(), 0755);
  EXPECT_FALSE(compiles("a"));
  if (geteuid() == 0 && chown(folder.c_str(), 1, 1) == 0) expect_unused();
}

TEST_F(Cache, DoesWithoutAFolder) {
  write_file(scratch / "file", "");
  for (const fs::path& useless : {fs::path(), scratch / "file", scratch / "file/below"}) {
    folder = useless;
    EXPECT_TRUE(compiles("a"));
    EXPECT_TRUE(compiles("a"));
  }
}

TEST_F(Cache, ReadsAFolderThatItCannotWrite) {
  GTEST_FLAG_SET(death_test_style, "fast");
  const auto as_an_ordinary_user = [&] {
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 &&
        (chown(scratch.path().c_str(), kNobody, 0) != 0 || setuid(kNobody) != 0)) {
      _exit(0);  // A container that maps only root.
    }
    compiles("a");
    chmod(folder.c_str(), 0500);
    const bool right = !compiles("a") && compiles("b") && compiles("b");
    chmod(folder.c_str(), 0700);
    _exit(right && files_in(folder).size() == 1 ? 0 : 1);
  };
  EXPECT_EXIT(as_an_ordinary_user(), ExitedWithCode(0), "");
}

TEST_F(Cache, ServesTwentyProcessesAtOnce) {
  const DiskCache disk(folder);
  const Image image(200'000, std::byte{7});
  std::array<pid_t, 20> children{};
  for (pid_t& child : children) {
    child = fork();
    if (child != 0) continue;
    for (std::uint64_t round = 0; round < 12; ++round) {
      disk.store({0, round % 3}, image);
      if (disk.load({0, round % 3}) != image) _exit(1);
    }
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_THAT(files_in(folder), SizeIs(3));
}

// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes, and exit is called, in a child.
TEST(CacheFolder, FollowsTheSettingThenXdgThenHome) {
  const auto print_folders = [] {
    setenv("HOME", "/home/a", 1);
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    std::cerr << DiskCache::folder_for("/mine") << DiskCache::folder_for("")
              << DiskCache::folder_for({});
    setenv("XDG_CACHE_HOME", "relative", 1);
    std::cerr << DiskCache::folder_for({});
    unsetenv("HOME");
    std::cerr << DiskCache::folder_for({});
    _exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(print_folders(), ExitedWithCode(0),
              R"("/mine""""/xdg/offload/kernels""/home/a/.cache/offload/kernels""")");
}

TEST(CacheFolder, IsNoWordForOnOrOffAndNoTilde) {
  for (const char* word : {"off", "None", "FALSE", "no", "0", "Disabled"}) {
    EXPECT_EQ(DiskCache::folder_for(word), "") << word;
  }
  EXPECT_EQ(DiskCache::folder_for("true"), DiskCache::folder_for({}));
  EXPECT_EQ(DiskCache::folder_for("./none/~"), "./none/~");
  EXPECT_EQ(DiskCache::folder_for("~root/kc"), fs::path(getpwnam("root")->pw_dir) / "kc");
  if (const char* home = std::getenv("HOME")) {
    EXPECT_EQ(DiskCache::folder_for("~/kc"), fs::path(home) / "kc");
  }
}

constexpr const char* kMultiplyAdd =
    R"(extern "C" __global__ void multiply_add(double* a) { a[0] = a[1] * a[2] + a[3]; })";

class Nvrtc : public ::testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    // Not in a death test's child, which must be the first to load it.
    if (std::getenv(kInChild) == nullptr && !can_compile(*cuda_platform())) {
      GTEST_SKIP() << "no NVRTC";
    }
    setenv(kInChild, "1", 1);
  }
  void TearDown() override { unsetenv(kInChild); }

  static constexpr const char* kInChild = "OFFLOAD_TEST_HAS_NVRTC";
};

TEST_F(Nvrtc, MakesCubinsWithNoGpu) {
  Runtime runtime({.kernel_cache = ""}, cuda_platform());
  const Image exact = *runtime.kernels().image(kMultiplyAdd, kTuring);
  EXPECT_THAT(text_of(exact), AllOf(StartsWith("\177ELF"), HasSubstr("multiply_add")));
  EXPECT_NE(*runtime.kernels().image(kMultiplyAdd, kTuring, Arithmetic::kCudaDefault), exact);
  EXPECT_THAT([&] { runtime.kernels().image("\nint x = nonsense;", kTuring); },
              ThrowsMessage<CompileError>(HasSubstr("kernel.cu(2): error")));
  EXPECT_THAT([&] { runtime.kernels().image(kMultiplyAdd, {.name = "", .compute_major = 1}); },
              ThrowsMessage<CompileError>(HasSubstr("architecture")));
}

TEST_F(Nvrtc, GivesUpOnceItsBudgetIsSpent) {
  Runtime runtime({.kernel_cache = ""}, cuda_platform());
  const auto compile_within = [&](std::chrono::seconds budget) {
    return runtime.kernels().image(kMultiplyAdd, kTuring, Arithmetic::kExact, budget);
  };
  if (open_nvrtc(ToolkitLibrary{"NVRTC", ""}.usual_places())
          .function<void()>("nvrtcSetFlowCallback") == nullptr) {
    GTEST_SKIP() << "this NVRTC cannot be stopped";
  }
  EXPECT_THAT([&] { compile_within(std::chrono::seconds(0)); },
              ThrowsMessage<CompileError>(HasSubstr("stopped at the limit of 0 s")));
  EXPECT_THAT(text_of(*compile_within(std::chrono::hours(1))), HasSubstr("multiply_add"));
}

TEST_F(Nvrtc, CompilesForACardThatIsNewerThanItself) {
  const auto compiled_for = [](int major, int minor) {
    return text_of(
        nvrtc_compiler()->compile(kMultiplyAdd, {}, {0, "", major, minor}, Arithmetic::kExact, {}));
  };
  EXPECT_THAT(compiled_for(9, 9), StartsWith("\177ELF"));
  // The driver fuses no operation whose rounding is spelt out.
  EXPECT_THAT(compiled_for(99, 0), AllOf(HasSubstr(".entry multiply_add"), HasSubstr("mul.rn.f64"),
                                         HasSubstr("add.rn.f64")));
}

TEST_F(Nvrtc, LetsTheProcessExitWhileItStartsOrCompiles) {
  const auto exit_after = [](std::chrono::milliseconds delay) {
    std::thread([] {
      const auto compiler = nvrtc_compiler();
      try {
        while (true) compiler->compile(kMultiplyAdd, {}, kTuring, Arithmetic::kExact, {});
      } catch (const DeviceError& error) {
        if (error.reason() != Reason::kShuttingDown) std::abort();
      }
    }).detach();
    std::this_thread::sleep_for(delay);
    std::exit(7);
  };
  for (const int delay : {5, 20, 40, 70, 200}) {
    EXPECT_EXIT(exit_after(std::chrono::milliseconds(delay)), ExitedWithCode(7), "");
  }
}

TEST(NoNvrtc, IsExplained) {
  const std::array places{library_at("/missing/libnvrtc.so")};
  EXPECT_THAT([&] { open_nvrtc(places); },
              ::testing::Throws<CompileError>(AllOf(
                  ::testing::Property(&CompileError::compiler_missing, true),
                  ::testing::Property(&CompileError::what,
                                      AllOf(HasSubstr("install NVRTC"), HasSubstr("CUDA_HOME"),
                                            HasSubstr("/missing/libnvrtc.so"))))));
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace offload::test

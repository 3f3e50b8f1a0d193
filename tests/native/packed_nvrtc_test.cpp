#include "launch/packed_nvrtc.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <thread>

#include "device/exit_gate.hpp"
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

class Unpacking : public ::testing::Test {
 protected:
  static constexpr std::size_t kBytes = 300'000;
  static constexpr int kSkipped = 77;

  Unpacking() { GTEST_FLAG_SET(death_test_style, "fast"); }

  PackedLibrary pack(const std::string& name, const std::string& contents) {
    jar[name] = contents;
    return {digest_of(std::as_bytes(std::span(contents))), contents.size(), name};
  }

  /// Asks as a new process would, checks the copy, and returns its place.
  std::string place_of(const PackedLibrary& wanted, std::size_t most_bytes = kMostUnpackedBytes) {
    const UnpackedLibrary copy = unpack(files, wanted, folder, most_bytes);
    const bool same =
        read_file(fmt::format("/proc/self/fd/{}", copy.file->descriptor())) == jar.at(wanted.name);
    EXPECT_TRUE(same);
    return same ? copy.place : "wrong";
  }

  /// Whether the copy in the cache had to be made.
  bool unpacks(const PackedLibrary& wanted, std::size_t most_bytes = kMostUnpackedBytes) {
    const int before = readings;
    EXPECT_THAT(place_of(wanted, most_bytes), StartsWith("into " + folder.string()));
    return readings > before;
  }

  [[nodiscard]] std::vector<fs::path> cached() const {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  }

  std::map<std::string, std::string> jar;
  std::atomic<int> readings;
  std::function<void()> half_way = [] {};
  const PackedFiles files = [this](const std::string& name, const ByteSink& sink) {
    ++readings;
    if (!jar.contains(name)) return false;
    const auto bytes = std::as_bytes(std::span(jar.at(name)));
    sink(bytes.first(bytes.size() / 2));
    half_way();
    sink(bytes.subspan(bytes.size() / 2));
    return true;
  };
  const PackedLibrary library = pack("libfake.so", std::string(kBytes, 'n'));
  ScratchFolder scratch;
  fs::path folder = scratch / "кэш ядер/not made yet";
};

TEST_F(Unpacking, HappensOnce) {
  EXPECT_TRUE(unpacks(library));
  EXPECT_FALSE(unpacks(library));
  ASSERT_THAT(cached(), SizeIs(1));
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(cached()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Unpacking, HappensOnceForManyAtOnce) {
  half_way = [] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
  {
    // Each opens the folder for itself, and so they lock as processes do.
    std::array<std::jthread, 12> threads;
    for (auto& thread : threads) thread = std::jthread([&] { unpacks(library); });
  }
  EXPECT_EQ(readings, 1);
  EXPECT_THAT(cached(), SizeIs(1));
}

TEST_F(Unpacking, ReplacesACopyThatCannotBeTrusted) {
  unpacks(library);
  const Harms harms = harms_to(cached().at(0), scratch / "moved");
  for (const auto& [name, harm] : harms) {
    harm();
    EXPECT_TRUE(unpacks(library)) << name;
    EXPECT_FALSE(unpacks(library)) << name;
  }
}

TEST_F(Unpacking, ClearsUpAfterAKill) {
  const auto killed_half_way = [&] {
    half_way = [] { kill(getpid(), SIGKILL); };
    unpacks(library);
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EXIT(killed_half_way(), ::testing::KilledBySignal(SIGKILL), "");
    EXPECT_THAT(cached(), SizeIs(1));
  }
  EXPECT_TRUE(unpacks(library));
  EXPECT_THAT(cached(), SizeIs(1));
}

TEST_F(Unpacking, StopsAtTheFirstExitAndFinishesAtTheNext) {
  const auto exits_half_way = [&] {
    half_way = ExitGate::close;
    try {
      unpacks(library);
    } catch (const DeviceError& error) {
      _exit(error.reason() == Reason::kShuttingDown ? 1 : 2);
    }
    _exit(0);
  };
  EXPECT_EXIT(exits_half_way(), ExitedWithCode(1), "");
  ASSERT_THAT(cached(), SizeIs(1));
  EXPECT_EQ(fs::file_size(cached()[0]), 0);
  EXPECT_EXIT(exits_half_way(), ExitedWithCode(0), "");
  EXPECT_FALSE(unpacks(library));
  EXPECT_THAT(cached(), SizeIs(1));
}

TEST_F(Unpacking, KeepsTheVersionsThatWereUsedLast) {
  const PackedLibrary second = pack("second", std::string(kBytes, '2'));
  const PackedLibrary third = pack("third", std::string(kBytes, '3'));
  unpacks(library);
  unpacks(second);
  for (const fs::path& file : cached()) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  write_file(folder / "notes.nvrtc", "mine");
  write_file(folder / cache_file_name({1, 2}, ".kernel"), "a kernel");
  EXPECT_FALSE(unpacks(library));
  EXPECT_TRUE(unpacks(third, 2 * kBytes));
  EXPECT_THAT(cached(), SizeIs(4));
  EXPECT_FALSE(unpacks(library));
  EXPECT_TRUE(unpacks(second));
}

TEST_F(Unpacking, UsesMemoryForWantOfAPrivateFolder) {
  unpacks(library);
  for (const mode_t mode : {0770U, 0707U, 01777U}) {
    chmod(folder.c_str(), mode);
    EXPECT_THAT(place_of(library), AllOf(StartsWith("into memory"), HasSubstr("another user")));
  }
  write_file(scratch / "file", "");
  for (const fs::path& useless : {fs::path(), scratch / "file", scratch / "file/below"}) {
    folder = useless;
    EXPECT_THAT(place_of(library), StartsWith("into memory"));
  }
}

TEST_F(Unpacking, SuitsAFullOrReadOnlyOrNoexecDisk) {
  fs::create_directories(folder);
  const auto mount_with = [&](unsigned long flags) {
    return mount("none", folder.c_str(), "tmpfs", flags, "size=512k,mode=700") == 0;
  };
  const auto on_a_small_disk = [&] {
    if (unshare(CLONE_NEWNS) != 0 ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 || !mount_with(0)) {
      _exit(kSkipped);
    }
    const PackedLibrary other = pack("other", std::string(kBytes, 'o'));
    unpacks(library);
    std::cerr << place_of(other) << cached().size();
    mount_with(MS_REMOUNT | MS_RDONLY);
    std::cerr << place_of(other) << unpacks(library);
    mount_with(MS_REMOUNT | MS_NOEXEC);
    std::cerr << place_of(library) << place_of(other) << cached().size();
    _exit(0);
  };
  bool skipped = false;
  const auto ends_well = [&](int status) {
    skipped = ExitedWithCode(kSkipped)(status);
    return skipped || ExitedWithCode(0)(status);
  };
  EXPECT_EXIT(on_a_small_disk(), ends_well,
              "^$|^into memory[^(]*.No space left on device.1into memory[^(]*.Read-only file "
              "system.0(into memory[^(]*.it forbids execution, as noexec does.){2}1$");
  if (skipped) GTEST_SKIP() << "no right to mount";
}

TEST_F(Unpacking, SaysWhyIfNoPlaceWillDo) {
  const auto with_no_room = [&] {
    const rlimit limit{1000, 1000};
    std::ignore = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      place_of(library);
    } catch (const std::runtime_error& error) {
      std::cerr << error.what();
      _exit(cached().empty() ? 0 : 1);
    }
  };
  EXPECT_EXIT(with_no_room(), ExitedWithCode(0), "into memory .File too large.*point gpu.cache");
}

TEST_F(Unpacking, RefusesADamagedJar) {
  const std::string good = jar.at(library.name);
  for (const std::string& bad : {good.substr(1), good + "n", "m" + good.substr(1)}) {
    jar[library.name] = bad;
    EXPECT_THAT([&] { place_of(library); },
                ThrowsMessage<std::runtime_error>(HasSubstr("libfake.so is damaged")));
    EXPECT_THAT(cached(), SizeIs(0));
  }
}

TEST_F(Unpacking, LoadsTheVeryFileThatItHasChecked) {
  const PackedLibrary real = pack("libreal.so", read_file(os::SharedLibrary("libanl.so.1").file()));
  jar["index"] = fmt::format("{} {} libreal.so\n", cache_file_name(real.digest, ""), real.bytes);
  const LibraryPlace place = packed_nvrtc_in(files, folder);
  EXPECT_EQ(readings, 0);
  const FoundLibrary found = place().value();  // NOLINT(bugprone-unchecked-optional-access)
  const fs::path file = cached().at(0);
  EXPECT_EQ(found.origin, "the jar's, unpacked into " + file.string());
  EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr(file.string()));
  fs::remove(file);
  EXPECT_EQ(fs::file_size(found.file()), real.bytes);
}

TEST_F(Unpacking, FindsNothingInThePlainJarAndTriesABadOneOnce) {
  EXPECT_FALSE(packed_nvrtc_in(files, folder)());
  EXPECT_FALSE(fs::exists(folder));
  jar["index"] = "nonsense";
  const LibraryPlace place = packed_nvrtc_in(files, folder);
  readings = 0;
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(place, ThrowsMessage<std::runtime_error>(HasSubstr("index is damaged")));
  }
  EXPECT_EQ(readings, 1);
}

}  // namespace
}  // namespace offload::test

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "device/toolkit_library.hpp"
#include "support/scratch_folder.hpp"

namespace offload::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads these variables.
class LibraryPlaces : public ::testing::Test {
 protected:
  static constexpr ToolkitLibrary kMadeUp{"MADEUP", "tests"};

  void SetUp() override {
    for (const char* name : {"CUDA_HOME", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX",
                             "PYTHONUSERBASE", "HOME", "PATH"}) {
      const char* value = std::getenv(name);
      before_[name] = value == nullptr ? std::nullopt : std::optional<std::string>(value);
      unsetenv(name);
    }
  }

  void TearDown() override {
    for (const auto& [name, value] : before_) {
      value ? setenv(name, value->c_str(), 1) : unsetenv(name);
    }
    umask(umask_before_);
  }

  void point(const char* variable, const fs::path& folder) {
    fs::create_directories(root / folder);
    setenv(variable, ("relative::" + (root / folder).string()).c_str(), 1);
  }

  /// Any library will do.
  fs::path install(const fs::path& folder) {
    fs::create_directories(root / folder);
    fs::path file = root / folder / kMadeUp.file_name();
    write_file(file, read_file(os::SharedLibrary("libanl.so.1").file()));
    return file;
  }

  /// The origin, or else the message.
  static std::string found(const LibraryPlace& packed = {}) {
    try {
      return kMadeUp.open(kMadeUp.usual_places(packed)).origin;
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  const ScratchFolder scratch;
  const fs::path root = canonical(scratch.path());
  const fs::path wheel =
      ToolkitLibrary::kMajorVersion == 12 ? "nvidia/cuda_madeup/lib" : "nvidia/cu13/lib";

 private:
  std::map<const char*, std::optional<std::string>> before_;
  const mode_t umask_before_ = umask(022);
};

TEST_F(LibraryPlaces, AreTriedInTheManualsOrder) {
  EXPECT_THAT(found(), HasSubstr("install MADEUP"));
  // Each comes before those above it.
  const std::vector<std::tuple<const char*, fs::path, fs::path>> places{
      {"PATH", "local/bin", "local/lib/python3.11/dist-packages" / wheel},
      {"HOME", "home", "home/.local/lib/python3.9/site-packages" / wheel},
      {"PYTHONUSERBASE", "base", "base/lib64/python3.13/site-packages" / wheel},
      {"CONDA_PREFIX", "conda [1]", "conda [1]/lib/python3.12/site-packages" / wheel},
      {"CONDA_PREFIX", "conda [1]", "conda [1]/lib"},
      {"VIRTUAL_ENV", "venv", "venv/lib/python3.14t/site-packages" / wheel},
      {"PYTHONPATH", "target", "target" / wheel}};
  for (const auto& [variable, folder, libraries] : places) {
    point(variable, folder);
    const fs::path file = install(libraries);
    EXPECT_EQ(found(), file) << variable;
  }

  const fs::path in_jar = install("jar");
  EXPECT_EQ(found(library_at(in_jar)), in_jar);
  EXPECT_THAT(found(library_at(root / "missing")), HasSubstr("/target/"));
  const fs::path in_toolkit = install("toolkit/lib64");
  setenv("CUDA_HOME", (root / "toolkit").c_str(), 1);
  EXPECT_EQ(found(library_at(in_jar)), in_toolkit);
}

TEST_F(LibraryPlaces, LeaveOutWhatAnotherUserCouldHaveWritten) {
  point("CONDA_PREFIX", "conda");
  const fs::path file = install("conda/targets/lib");
  fs::create_directory(root / "conda/lib");
  fs::create_symlink(file, root / "conda/lib" / file.filename());
  const fs::path builtins = file.parent_path() / "libmadeup-builtins.so";
  write_file(root / "elsewhere", "");
  fs::create_symlink(root / "elsewhere", builtins);

  const auto expect_refusal = [&](const fs::path& culprit) {
    EXPECT_THAT(found(), HasSubstr(fmt::format("another user owns {} or", culprit.string())));
  };
  const fs::path dependency = file.parent_path() / "librt.so.1";
  write_file(dependency, "");
  for (const fs::path& part :
       {file, file.parent_path(), root / "conda", root / "elsewhere", dependency}) {
    chmod(part.c_str(), 0757);
    expect_refusal(part);
    chmod(part.c_str(), 0755);
    if (geteuid() != 0 || chown(part.c_str(), 1, 1) != 0) continue;
    expect_refusal(part);
    ASSERT_EQ(chown(part.c_str(), 0, 1), 0);
    chmod(part.c_str(), 0775);
    expect_refusal(part);
    // As conda leaves it: open to a group that is only its owner.
    ASSERT_EQ(chown(part.c_str(), 0, 0), 0);
  }
  remove(dependency);
  chmod(file.parent_path().c_str(), 01777);
  expect_refusal(file.parent_path());
  chmod(file.parent_path().c_str(), 0755);
  EXPECT_EQ(found(), file);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace offload::test

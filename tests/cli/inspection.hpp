// What the tests of `devices` and `doctor` share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/commands.hpp"
#include "support/host_platform.hpp"

namespace offload {
/// docs/troubleshooting.md, which the build embeds.
std::span<const KernelHeader> troubleshooting_page();
}  // namespace offload

namespace offload::test {

inline Environment with_listing_driver() {
  return {{"LD_LIBRARY_PATH", build_folder() / "lib/listing-driver"}};
}

inline bool host_has_driver() { return std::filesystem::exists("/dev/nvidiactl"); }

/// Runs cli::devices or cli::doctor in this process.
template <class Options>
CommandResult run_on(Platform& platform, int (*command)(const Options&, cli::Console&, Platform&),
                     const Options& options) {
  const ScratchFolder folder;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen((folder / "out").c_str(), "w"), std::fclose);
  cli::Console console(file.get());
  const int code = command(options, console, platform);
  return {code, read_file(folder / "out"), {}};
}

}  // namespace offload::test

#include "cli/arguments.hpp"
#include "device/device.hpp"

namespace offload::cli {
namespace {

struct Dispatch {
  int operator()(const DevicesOptions& options) const {
    return devices(options, console, *cuda_platform());
  }

  int operator()(const DoctorOptions& options) const {
    return doctor(options, console, *cuda_platform());
  }

  int operator()(const TopOptions& options) const { return top(options, console); }

  int operator()(const ProfileOptions& options) const { return profile(options, console); }

  Console& console;
};

}  // namespace
}  // namespace offload::cli

int main(int count, char** words) {
  using namespace offload::cli;
  Console console(stdout);
  return run_command_line(
      Entry::kCommand, {words + 1, words + count}, console,
      [&](const Request& asked) { return std::visit(Dispatch{console}, asked); });
}

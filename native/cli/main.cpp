#include "cli/arguments.hpp"

namespace offload::cli {
namespace {

struct Dispatch {
  int operator()(const DevicesOptions& /*options*/) const { return kExitFailed; }

  int operator()(const DoctorOptions& /*options*/) const { return kExitFailed; }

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
      "offload", {words + 1, words + count}, console,
      [&](const Request& asked) { return std::visit(Dispatch{console}, asked); });
}

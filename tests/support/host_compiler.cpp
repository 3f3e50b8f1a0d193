#include "support/host_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <regex>
#include <vector>

#include "device/exit_gate.hpp"
#include "support/scratch_folder.hpp"

namespace offload::test {
namespace {

// Without the C++ library, since the linker would spend most of its time on that.
constexpr std::string_view kBuild =
    "g++ -std=c++17 -O1 -ffp-contract=off -fno-strict-aliasing -fno-exceptions -fno-rtti "
    "-fno-threadsafe-statics -fno-gnu-unique -fvisibility=hidden -w -pipe -fPIC -shared -s "
    "-nostdlib -Wl,--no-undefined -include host_prelude.inc kernel.cpp -lm -lc -lgcc -o kernel.so";
constexpr std::string_view kPreprocess =
    "g++ -std=c++17 -w -E -P -DOFFLOAD_FINDING_ENTRIES -include host_prelude.inc kernel.cpp "
    "-o kernel.ii";

void run_in(const ScratchFolder& folder, std::string_view command) {
  std::istringstream line{std::string(command)};
  std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw CompileError(true, "the host test device needs g++ on the PATH");
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw CompileError(false, read_file(folder / "log"));
}

/// The lines that export each entry of a preprocessed source.
std::string exports_of(const std::string& text) {
  const std::regex entry(fmt::format(R"(extern\s*"C"\s*{0}@\s*entry\s*{0}void\s*{0}(\w+)\s*\()",
                                     R"((?:@\s*bounds([^@]*)@\s*)?)"));
  std::map<std::string, std::string> bounds;
  for (auto at = text.find("extern"); at != std::string::npos; at = text.find("extern", at + 1)) {
    std::cmatch match;
    if (std::regex_search(&text[at], text.data() + text.size(), match, entry,
                          std::regex_constants::match_continuous)) {
      bounds[match[4]] = match.str(1) + match.str(2) + match.str(3);
    }
  }
  std::string exports;
  for (const auto& [name, bound] : bounds) {
    exports += fmt::format("OFFLOAD_EXPORT({}, {})\n", name, bound.empty() ? "1024" : bound);
  }
  return exports;
}

class HostCompiler final : public KernelCompiler {
 public:
  std::string identity(const DeviceInfo& /*device*/, Arithmetic /*arithmetic*/) override {
    return fmt::format("{} {} {}", __VERSION__, kBuild, host_headers().front().text);
  }

  Image compile(const std::string& source, std::span<const KernelHeader> headers,
                const DeviceInfo& /*device*/, Arithmetic /*arithmetic*/) override {
    const ExitGate gate;  // So that an exit leaves no folder behind.
    const ScratchFolder folder;
    for (const auto& group : {headers, host_headers()}) {
      for (const KernelHeader& header : group) write_file(folder / header.name, header.text);
    }
    const std::string named = "#line 1 \"kernel.cu\"\n" + source + "\n\n";
    write_file(folder / "kernel.cpp", named);
    run_in(folder, kPreprocess);
    write_file(folder / "kernel.cpp", named + exports_of(read_file(folder / "kernel.ii")));
    run_in(folder, kBuild);
    const std::string library = read_file(folder / "kernel.so");
    const auto bytes = std::as_bytes(std::span(library));
    return {bytes.begin(), bytes.end()};
  }
};

}  // namespace

std::unique_ptr<KernelCompiler> host_compiler() { return std::make_unique<HostCompiler>(); }

}  // namespace offload::test

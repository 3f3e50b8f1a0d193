#include "support/host_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <regex>
#include <set>
#include <vector>

#include "device/exit_gate.hpp"
#include "support/scratch_folder.hpp"

namespace offload::test {
namespace {

constexpr std::string_view kCompile =
    "g++ -std=c++17 -O1 -ffp-contract=off -fno-strict-aliasing -fno-exceptions -fno-rtti "
    "-fno-threadsafe-statics -fno-extern-tls-init -fno-gnu-unique -fvisibility=hidden -w -pipe "
    "-fPIC -include host_prelude.inc kernel.cpp";
// Without the C++ library, since the linker would spend most of its time on that.
constexpr std::string_view kLink =
    "-shared -s -nostdlib -Wl,--no-undefined -lm -lc -lgcc -o kernel.so";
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

bool has_dynamic_shared(const std::string& preprocessed) {
  return preprocessed.find("@shared") != std::string::npos &&
         std::regex_search(preprocessed, std::regex(R"(@shared[^;\[]*\[\s*\])"));
}

/// All `extern __shared__` arrays are the same memory, which C++ cannot say inside a template. They
/// are the thread-local symbols that the assembly uses and does not define.
std::string with_dynamic_shared(const std::string& assembly) {
  const std::regex use(R"(\s(\w+)@tlsgd)");
  std::set<std::string> symbols;
  for (std::sregex_iterator at(assembly.begin(), assembly.end(), use), end; at != end; ++at) {
    symbols.insert(at->str(1));
  }
  std::string aliases;
  for (const std::string& symbol : symbols) {
    if (assembly.find(fmt::format("\n{}:", symbol)) == std::string::npos) {
      aliases += fmt::format(".set {}, offload_dynamic_shared\n", symbol);
    }
  }
  return assembly + aliases;
}

class HostCompiler final : public KernelCompiler {
 public:
  std::string identity(const DeviceInfo& /*device*/, Arithmetic /*arithmetic*/) override {
    std::string identity = fmt::format("{} {} {}", __VERSION__, kCompile, kLink);
    for (const KernelHeader& header : host_headers()) identity += header.text;
    return identity;
  }

  Image compile(const std::string& source, std::span<const KernelHeader> headers,
                const DeviceInfo& /*device*/, Arithmetic /*arithmetic*/,
                CompileBudget /*budget*/) override {
    const ExitGate gate;  // So that an exit leaves no folder behind.
    const ScratchFolder folder;
    for (const auto& group : {headers, host_headers()}) {
      for (const KernelHeader& header : group) write_file(folder / header.name, header.text);
    }
    const std::string named = "#line 1 \"kernel.cu\"\n" + source + "\n\n";
    write_file(folder / "kernel.cpp", named);
    run_in(folder, kPreprocess);
    const std::string preprocessed = read_file(folder / "kernel.ii");
    write_file(folder / "kernel.cpp", named + exports_of(preprocessed));
    if (has_dynamic_shared(preprocessed)) {
      run_in(folder, fmt::format("{} -DOFFLOAD_DYNAMIC_SHARED -S -o kernel.s", kCompile));
      write_file(folder / "kernel.s", with_dynamic_shared(read_file(folder / "kernel.s")));
      run_in(folder, fmt::format("g++ kernel.s {}", kLink));
    } else {
      run_in(folder, fmt::format("{} {}", kCompile, kLink));
    }
    const std::string library = read_file(folder / "kernel.so");
    const auto bytes = std::as_bytes(std::span(library));
    return {bytes.begin(), bytes.end()};
  }
};

}  // namespace

std::unique_ptr<KernelCompiler> host_compiler() { return std::make_unique<HostCompiler>(); }

}  // namespace offload::test

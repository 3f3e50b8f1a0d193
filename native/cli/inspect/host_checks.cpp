#include "cli/inspect/host_checks.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "cli/inspect/host_probes.hpp"
#include "device/written_pages.hpp"
#include "launch/disk_cache.hpp"

namespace offload::cli {
namespace {

constexpr int kOldestJdk = 17;
/// As dev.offload.internal.config.Jdk has it.
constexpr int kNewestJdk = 25;

/// From what -XshowSettings prints.
std::optional<Jvm> jvm_of(const std::string& output) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const Jvm jvm = Jvm::with(lines, " =");
  return jvm.version.empty() ? std::nullopt : std::optional(jvm);
}

std::string why_no_jvm(const JavaAnswer& answer) {
  const std::string said = answer.output.substr(0, answer.output.find_last_not_of('\n') + 1);
  if (answer.end == JavaAnswer::End::kNotAsked) {
    return "java could not be checked, since that takes the program timeout; install coreutils";
  }
  if (answer.end == JavaAnswer::End::kNotFound) {
    return fmt::format(
        "no java was found ({}); install JDK {} or later, and point JAVA_HOME at it, or unset "
        "that and put its bin folder on the PATH",
        said, kOldestJdk);
  }
  return fmt::format(
      "java does not start ({}); check JAVA_HOME, JAVA_TOOL_OPTIONS and JDK_JAVA_OPTIONS",
      answer.end == JavaAnswer::End::kTimedOut ? "it hangs" : said.substr(0, 400));
}

}  // namespace

Outcome check_jdk(std::optional<Jvm>& jvm) {
  if (!jvm) {
    const JavaAnswer answer = ask_java();
    if (answer.end == JavaAnswer::End::kNormal) jvm = jvm_of(answer.output);
    if (!jvm) return {Status::kFailed, why_no_jvm(answer)};
  }
  const std::string& version = jvm->version;
  int feature = 0;  // 1 for JDK 8, whose version is 1.8.
  std::from_chars(version.data(), version.data() + version.size(), feature);
  const std::string jdk = fmt::format("{} in {}", version, jvm->home.string());
  if (feature < kOldestJdk) {
    return {Status::kFailed,
            fmt::format("Offload needs JDK 17 or later, and this is {}; install a newer one, and "
                        "point JAVA_HOME at it",
                        jdk)};
  }
  if (feature > kNewestJdk) {
    return {Status::kNote,
            fmt::format("JDK {} is newer than {}, so each feature must pass a self-test at its "
                        "first use, and neither objects nor results stay on the card between calls",
                        jdk, kNewestJdk)};
  }
  return {Status::kOk, "JDK " + jdk};
}

Outcome check_temp_folder(const Jvm& jvm) {
  if (!jvm.library.empty()) return {Status::kOk, "not needed, since gpu.library is set"};
  const std::string folder = jvm.temp_folder;
  const std::error_code error = try_folder(folder, FileUse::kWriteAndExecute);
  if (!error) return {Status::kOk, folder + " allows writing and execution"};
  const bool noexec = !try_folder(folder, FileUse::kWrite);
  // In the words of dev.offload.internal.bridge.NativeLibrary, which must do without this library.
  return {Status::kFailed,
          fmt::format("the native library could not be loaded from {} ({}); point java.io.tmpdir "
                      "at a writable folder that allows execution, or set gpu.library",
                      folder, noexec ? "it forbids execution, as noexec does" : error.message())};
}

Outcome check_cache_folder(const Jvm& jvm) {
  const std::filesystem::path folder = DiskCache::folder_for(jvm.kernel_cache);
  if (folder.empty() && jvm.kernel_cache)
    return {Status::kOk, "not needed, since gpu.cache is off"};
  if (folder.empty()) {
    return {Status::kWarning,
            "there is no folder for the kernel cache, so every run compiles again; set HOME, "
            "XDG_CACHE_HOME or gpu.cache to an absolute path"};
  }
  // A missing folder is not made here: under sudo it would be of no use to the user.
  std::error_code ignored;
  const std::filesystem::path wanted = std::filesystem::absolute(folder);
  std::filesystem::path nearest = wanted;
  while (!std::filesystem::exists(nearest, ignored) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (std::filesystem::is_directory(wanted, ignored) && !DiskCache(wanted).trusts_folder()) {
    return {Status::kFailed,
            fmt::format("the kernel cache is not used, since another user owns {} or may write to "
                        "it; chmod go-w it, or point gpu.cache at a folder of your own",
                        folder.string())};
  }
  if (const std::error_code error = try_folder(nearest, FileUse::kWrite)) {
    return {Status::kFailed,
            fmt::format("the kernel cache cannot be written to {} ({}); point XDG_CACHE_HOME or "
                        "gpu.cache at a writable folder of your own",
                        folder.string(), error.message())};
  }
  return {Status::kOk,
          folder.string() + (nearest == wanted ? " is private and writable" : " can be made")};
}

Outcome check_page_watch(const Jvm& jvm) {
  if (const os::WrittenPages pages; pages.obstacle())
    return {Status::kNote,
            "inputs cannot stay on the card between calls, since " + *pages.obstacle()};
  if (jvm.heap_obstacle) {
    return {Status::kNote,
            "not all inputs can stay on the card between calls, since " + *jvm.heap_obstacle};
  }
  return {Status::kOk, "the system says which pages were written, so inputs can stay on the card"};
}

Outcome check_settings(const Jvm& jvm) {
  std::error_code ignored;
  if (!jvm.library.empty() && !is_regular_file(jvm.library, ignored)) {
    // In the words of dev.offload.internal.bridge.NativeLibrary.
    return {Status::kFailed,
            fmt::format("gpu.library could not be loaded ({} is not a file); name a library of "
                        "this version, or unset it",
                        jvm.library.string())};
  }
  const auto has = [&](const std::string& name) {
    return jvm.settings.contains(name) || jvm.settings.contains("com.ibm." + name);
  };
  std::string given;
  for (const auto& [name, value] : jvm.settings) given += fmt::format(" -D{}={}", name, value);
  if (has("gpu.disable")) {
    return {
        Status::kWarning,
        fmt::format("gpu.disable keeps calls off the GPU, and this JVM has{}; remove it", given)};
  }
  std::string note = given.empty() ? "" : fmt::format("this JVM has{}; ", given);
  if (has("gpu.threshold") || has("gpu.memory") || has("gpu.pinned")) {
    note +=
        "a high threshold or a low cap keeps calls on the JVM, and the checks above use neither; ";
  }
  note += has("gpu.enable") || has("gpu.enforce") || has("gpu.require") || has("gpu.verify")
              ? "Arrays.sort and streams"
              : "nothing runs on the GPU without -Dgpu.enable=all; Arrays.sort and streams";
  return {Status::kNote,
          note + " also need -javaagent:offload.jar, and -Dgpu.verbose says where each call ran"};
}

}  // namespace offload::cli

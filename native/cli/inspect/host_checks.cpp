#include "cli/inspect/host_checks.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <charconv>

#include "cli/inspect/host_probes.hpp"
#include "launch/disk_cache.hpp"

namespace offload::cli {
namespace {

constexpr int kOldestJdk = 17;
/// As dev.offload.JdkPatch has it.
constexpr int kNewestJdk = 25;

/// From the lines of -XshowSettings. Absent if it is not set, or blank.
std::optional<std::string> property(const std::string& settings, std::string_view name) {
  const std::string start = fmt::format("\n    {} = ", name);
  const std::size_t found = settings.find(start);
  if (found == std::string::npos) return std::nullopt;
  const std::size_t first = settings.find_first_not_of(' ', found + start.size());
  if (first == std::string::npos || settings[first] == '\n') return std::nullopt;
  std::string value = settings.substr(first, settings.find('\n', first) - first);
  return value.erase(value.find_last_not_of(' ') + 1);
}

std::optional<Jvm> jvm_of(const std::string& settings) {
  const auto version = property(settings, "java.version");
  if (!version) return std::nullopt;
  auto cache = property(settings, "gpu.cache");
  if (cache && strcasecmp(cache->c_str(), "off") == 0) cache->clear();
  return Jvm{.version = *version,
             .home = property(settings, "java.home").value_or(""),
             .temp_folder = property(settings, "java.io.tmpdir").value_or(""),
             .kernel_cache = cache,
             .unpacks_library = !property(settings, "gpu.library")};
}

std::string why_no_jvm(const JavaAnswer& answer) {
  const std::string said = answer.output.substr(0, answer.output.find_last_not_of('\n') + 1);
  if (answer.end == JavaAnswer::End::kNotFound) {
    return fmt::format(
        "no java was found ({}); install a JDK from {} to {}, and point JAVA_HOME at it, or unset "
        "that and put its bin folder on the PATH",
        said, kOldestJdk, kNewestJdk);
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
    return {Status::kWarning,
            fmt::format("the agent does not know JDK {}; use JDK {} to {}, or call GpuArrays", jdk,
                        kOldestJdk, kNewestJdk)};
  }
  return {Status::kOk, "JDK " + jdk};
}

Outcome check_temp_folder(const Jvm& jvm) {
  if (!jvm.unpacks_library) return {Status::kOk, "not needed, since gpu.library is set"};
  const std::string folder = jvm.temp_folder;
  const std::error_code error = try_folder(folder, FileUse::kWriteAndExecute);
  if (!error) return {Status::kOk, folder + " allows writing and execution"};
  const bool noexec = !try_folder(folder, FileUse::kWrite);
  // In the words of dev.offload.NativeLibrary, which must do without this library.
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

}  // namespace offload::cli

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace offload::cli {

/// The JVM that `doctor` checks.
struct Jvm {
  /// Takes its system properties, each as a name, `separator` and a value.
  static Jvm with(const std::vector<std::string>& properties, std::string_view separator);

  std::string version{};
  std::filesystem::path home{};
  std::filesystem::path temp_folder = "/tmp";
  /// gpu.cache, as Options::kernel_cache has it.
  std::optional<std::string> kernel_cache{};
  /// gpu.library; empty if the jar's own is unpacked.
  std::filesystem::path library{};
  /// Why objects on its heap cannot be proved unchanged. Only the jar's own JVM can tell.
  std::optional<std::string> heap_obstacle{};
  /// The gpu.* properties and their aliases, as they were typed.
  std::map<std::string, std::string> settings{};
};

}  // namespace offload::cli

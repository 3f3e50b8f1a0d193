#include "cli/profile/paths.hpp"

#include <langinfo.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

namespace offload::cli::profiling {

std::filesystem::path own_file() { return std::filesystem::read_symlink("/proc/self/exe"); }

bool is_standard_stream(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::ranges::any_of(std::array{"/proc/self/fd/1", "/proc/self/fd/2"},
                             [&](const char* stream) { return equivalent(file, stream, ignored); });
}

bool is_standard_input(const std::filesystem::path& file) {
  std::error_code ignored;
  return equivalent(file, "/proc/self/fd/0", ignored);
}

bool jvm_can_name(const std::filesystem::path& path) {
  if (std::ranges::all_of(path.native(), [](unsigned char byte) { return byte < 0x80; }))
    return true;
  const std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> locale(
      newlocale(LC_ALL_MASK, "", nullptr), freelocale);
  return locale != nullptr && nl_langinfo_l(CODESET, locale.get()) == std::string_view("UTF-8");
}

}  // namespace offload::cli::profiling

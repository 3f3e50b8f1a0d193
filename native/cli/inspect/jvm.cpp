#include "cli/inspect/jvm.hpp"

#include "device/host_os.hpp"
#include "device/switch_word.hpp"

namespace offload::cli {
namespace {

std::string without_margins(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

}  // namespace

Jvm Jvm::with(const std::vector<std::string>& properties, std::string_view separator) {
  Jvm jvm;
  for (const std::string& property : properties) {
    const std::size_t middle = property.find(separator);
    if (middle == std::string::npos) continue;
    const std::string name = without_margins(property.substr(0, middle));
    const std::string value = without_margins(property.substr(middle + separator.size()));
    if (name == "java.version") jvm.version = value;
    if (name == "java.home") jvm.home = value;
    if (name == "java.io.tmpdir") jvm.temp_folder = value;
    if (name == "gpu.library" && !switch_word(value)) jvm.library = os::expand_home(value);
    if (name == "gpu.cache" && !value.empty()) jvm.kernel_cache = value;
    if (name.starts_with("gpu.") || name.starts_with("com.ibm.gpu.")) jvm.settings[name] = value;
  }
  return jvm;
}

}  // namespace offload::cli

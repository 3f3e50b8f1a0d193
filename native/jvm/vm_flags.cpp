#include "jvm/vm_flags.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

template <class T>
T read(const void* at) {
  T value{};
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return value;
}

/// gHotSpotVMStructs or gHotSpotVMTypes. Further symbols give the layout of its rows.
class Table {
 public:
  Table(void* library, const std::string& of)
      : library_(library), prefix_("gHotSpotVM" + of + "Entry") {
    if (const void* rows = dlsym(library, ("gHotSpotVM" + of + "s").c_str()))
      first_ = read<const std::byte*>(rows);
  }

  /// A column of the row for JVMFlag, or for that field of it.
  template <class T>
  [[nodiscard]] std::optional<T> find(const char* field, const std::string& column) const {
    const auto stride = number("ArrayStride");
    const auto of_type = number("TypeNameOffset");
    const auto of_field = field == nullptr ? of_type : number("FieldNameOffset");
    const auto of_column = number(column + "Offset");
    if (first_ == nullptr || !stride || !of_type || !of_field || !of_column) return std::nullopt;
    for (const std::byte* row = first_; read<const char*>(row + *of_type) != nullptr;
         row += *stride) {
      if (std::strcmp(read<const char*>(row + *of_type), "JVMFlag") == 0 &&
          (field == nullptr || std::strcmp(read<const char*>(row + *of_field), field) == 0))
        return read<T>(row + *of_column);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> number(const std::string& name) const {
    const void* symbol = dlsym(library_, (prefix_ + name).c_str());
    return symbol == nullptr ? std::nullopt : std::optional(read<std::uint64_t>(symbol));
  }

  void* library_;
  std::string prefix_;
  const std::byte* first_ = nullptr;
};

}  // namespace

void* jvm_library() {
  Dl_info where{};
  if (dladdr(reinterpret_cast<void*>(current_env()->functions->GetVersion), &where) == 0)
    return nullptr;
  return dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

bool is_flag_set(std::string_view name) {
  static void* const library = jvm_library();
  if (library == nullptr) return false;
  const Table fields(library, "Struct");
  const auto flags = fields.find<const void*>("flags", "Address");
  const auto count = fields.find<const void*>("numFlags", "Address");
  const auto of_name = fields.find<std::uint64_t>("_name", "Offset");
  const auto of_value = fields.find<std::uint64_t>("_addr", "Offset");
  const auto size = Table(library, "Type").find<std::uint64_t>(nullptr, "Size");
  if (!flags || !count || !of_name || !of_value || !size) return false;
  for (std::size_t index = 0; index < read<std::size_t>(*count); ++index) {
    const std::byte* flag = read<const std::byte*>(*flags) + index * *size;
    const char* its_name = read<const char*>(flag + *of_name);
    if (its_name != nullptr && its_name == name) return *read<const bool*>(flag + *of_value);
  }
  return false;
}

}  // namespace offload::jvm

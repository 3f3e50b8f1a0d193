#include "jvm/array_bytes.hpp"

#include "jvm/java_vm.hpp"
#include "plan/tuning.hpp"

namespace offload::jvm {
namespace {

void copy(std::span<const std::byte> from, std::byte* to, CopyStyle style) {
  copy_bytes(from, to, from.size() < tuning::kLeastStreamedRun ? CopyStyle::kCached : style);
}

}  // namespace

void read_elements(CriticalSections* critical, jarray array, compiler::Type type,
                   std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto in_place = [&](const std::byte* first) {
    copy({first + offset, to.size()}, to.data(), style);
  };
  if (to.size() >= tuning::kLeastInCriticalSection && critical != nullptr &&
      critical->with_elements(env, array, JNI_ABORT, in_place))
    return;
  ElementType::of(static_cast<jchar>(type)).read(env, array, offset, to);
}

void write_elements(CriticalSections* critical, jarray array, compiler::Type type,
                    std::span<const HeapBytes::Run> runs, CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto in_place = [&](std::byte* first) {
    for (const auto& [offset, bytes] : runs) copy(bytes, first + offset, style);
  };
  const bool little = runs.size() == 1 && runs[0].bytes.size() < tuning::kLeastInCriticalSection;
  if (!little && critical != nullptr && critical->with_elements(env, array, 0, in_place)) return;
  const ElementType& elements = ElementType::of(static_cast<jchar>(type));
  for (const auto& [offset, bytes] : runs) elements.write(env, array, offset, bytes);
}

}  // namespace offload::jvm

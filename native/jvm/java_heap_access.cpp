#include "jvm/java_heap_access.hpp"

#include <bit>

#include "jvm/java_array.hpp"
#include "jvm/java_fields.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"
#include "plan/tuning.hpp"

namespace offload::jvm {
namespace {

const ElementType& element_type(const compiler::Node& node) {
  return ElementType::of(static_cast<jchar>(node.element_type));
}

void copy(std::span<const std::byte> from, std::byte* to, CopyStyle style) {
  copy_bytes(from, to, from.size() < tuning::kLeastStreamedRun ? CopyStyle::kCached : style);
}

/// Calls `use` with the array itself, which may be a row in a batch.
template <class Use>
void with_array(JNIEnv* env, const FoundObject& found, const Use& use) {
  if (!found.row) return use(static_cast<jarray>(object_of(found.handle)));
  auto* batch = static_cast<jobjectArray>(object_of(found.handle));
  use(LocalRef<jarray>(env, env->GetObjectArrayElement(batch, *found.row)));
}

}  // namespace

JavaHeapAccess::JavaHeapAccess(JNIEnv* env, const HeapWalk& walk) : objects_(walk.found()) {
  if (walk.image().sent().bytes() + walk.image().written().bytes() > 0) critical_.emplace(env);
}

void JavaHeapAccess::read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                                CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const FoundObject& found = objects_[object];
  const auto in_place = [&](const std::byte* first) {
    copy({first + offset, to.size()}, to.data(), style);
  };
  with_array(env, found, [&](jarray array) {
    if (to.size() >= tuning::kLeastInCriticalSection && critical_ &&
        critical_->with_elements(env, array, JNI_ABORT, in_place))
      return;
    element_type(*found.node).read(env, array, offset, to);
  });
}

void JavaHeapAccess::write(std::size_t object, std::span<const Run> runs,
                           CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const FoundObject& found = objects_[object];
  if (!found.node->is_array()) {
    const auto store = [&](const compiler::Field& field, std::uint64_t value) {
      set_field(env, object_of(found.handle), field, std::bit_cast<jvalue>(value));
    };
    for (const Run& run : runs) found.for_each_field_in(run, store);
    return;
  }
  const auto in_place = [&](std::byte* first) {
    for (const Run& run : runs) copy(run.bytes, first + run.offset, style);
  };
  const bool little = runs.size() == 1 && runs[0].bytes.size() < tuning::kLeastInCriticalSection;
  with_array(env, found, [&](jarray array) {
    if (!little && critical_ && critical_->with_elements(env, array, 0, in_place)) return;
    const ElementType& type = element_type(*found.node);
    for (const Run& run : runs) type.write(env, array, run.offset, run.bytes);
  });
}

}  // namespace offload::jvm

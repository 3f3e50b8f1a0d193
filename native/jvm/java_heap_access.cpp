#include "jvm/java_heap_access.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "generated/launch_block.hpp"
#include "heap/native_memory.hpp"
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

template <class Bits>
void merge_in_place(std::byte* first, const compiler::Update& update, Changes changes) {
  for_each_change(update, changes, [&](std::size_t index, Change change) {
    const std::atomic_ref<Bits> element(reinterpret_cast<Bits*>(first)[index]);
    for (Bits seen = element;
         !element.compare_exchange_weak(seen, static_cast<Bits>(merged(update, seen, change)));) {
    }
  });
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
  if (!walk.updates().slots().empty()) merges_.emplace(env, walk.updates());
}

void JavaHeapAccess::read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                                CopyStyle style) noexcept {
  const FoundObject& found = objects_[object];
  if (found.address != nullptr) {
    if (!read_native(found.address + offset, to)) failed_ = true;
    return;
  }
  JNIEnv* env = current_env();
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

void JavaHeapAccess::read_rows(std::size_t batch, std::span<const RowPart> parts) noexcept {
  JNIEnv* env = current_env();
  auto* const rows = static_cast<jobjectArray>(object_of(objects_[batch].handle));
  const ElementType& type = element_type(*objects_[batch].node);
  // The calls are most of a short row's cost, so one drops all the references.
  const bool has_frame = env->PushLocalFrame(static_cast<jint>(parts.size())) == JNI_OK;
  drop_exception(env);
  for (const auto& [row, offset, to] : parts)
    type.read(env, static_cast<jarray>(env->GetObjectArrayElement(rows, row)), offset, to);
  if (has_frame) env->PopLocalFrame(nullptr);
}

void JavaHeapAccess::write(std::size_t object, std::span<const Run> runs,
                           CopyStyle style) noexcept {
  const FoundObject& found = objects_[object];
  if (found.address != nullptr) {
    if (!write_native(found.address, runs)) failed_ = true;
    return;
  }
  JNIEnv* env = current_env();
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

void JavaHeapAccess::merge(std::size_t object, const compiler::Slot& slot,
                           Changes changes) noexcept {
  if (!merges_) return;
  JNIEnv* env = current_env();
  const compiler::Update& update = update_of(slot);
  if (slot.field != nullptr) {
    return for_each_change(update, changes, [&](std::size_t, Change change) {
      merges_->into_field(object_of(objects_[object].handle), slot, change);
    });
  }
  const std::size_t width = compiler::width(update.type);
  with_array(env, objects_[object], [&](jarray array) {
    // A critical section must be short.
    for (std::size_t start = 0; start < changes.after.size(); start += java::kChunkBytes) {
      const Changes part = changes.part(start, java::kChunkBytes);
      const std::size_t earlier = start / update.bytes();
      const auto in_place = [&](std::byte* first) {
        (width == sizeof(jint)
             ? merge_in_place<std::uint32_t>
             : merge_in_place<std::uint64_t>)(first + earlier * width, update, part);
      };
      if (critical_ && critical_->with_elements(env, array, 0, in_place)) continue;
      for_each_change(update, part, [&](std::size_t index, Change change) {
        merges_->into_element(array, update, earlier + index, change);
      });
    }
  });
}

void JavaHeapAccess::enter_monitor(std::size_t object) noexcept {
  with_array(current_env(), objects_[object],
             [](jobject lock) { current_env()->MonitorEnter(lock); });
}

void JavaHeapAccess::exit_monitor(std::size_t object) noexcept {
  with_array(current_env(), objects_[object],
             [](jobject lock) { current_env()->MonitorExit(lock); });
}

}  // namespace offload::jvm

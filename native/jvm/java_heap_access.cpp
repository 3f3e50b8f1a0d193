#include "jvm/java_heap_access.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "generated/launch_block.hpp"
#include "heap/native_memory.hpp"
#include "jvm/array_bytes.hpp"
#include "jvm/java_fields.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

template <class Bits>
void merge_in_place(std::byte* first, const compiler::Update& update, Changes changes) {
  for_each_change(update, changes, [&](std::size_t index, Change change) {
    const std::atomic_ref<Bits> element(reinterpret_cast<Bits*>(first)[index]);
    for (Bits seen = element;
         !element.compare_exchange_weak(seen, static_cast<Bits>(merged(update, seen, change)));) {
    }
  });
}

}  // namespace

class JavaHeapAccess::DecodedArray final : public HostArray {
 public:
  DecodedArray(JavaHeapAccess& heap, jobject array, std::size_t length)
      : heap_(heap), array_(heap.env_, heap.env_->NewLocalRef(array)), length_(length) {}

  [[nodiscard]] std::size_t bytes() const override { return length_ * sizeof(java::Ref); }
  /// It is only a result.
  void read(std::size_t /*offset*/, std::span<std::byte> /*to*/,
            CopyStyle /*style*/) noexcept override {
    std::terminate();
  }
  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle /*style*/) noexcept override {
    if (!heap_.failure()) heap_.note(heap_.results_->decode_into(array_, offset, from));
  }

 private:
  JavaHeapAccess& heap_;
  const GlobalRef array_;
  const std::size_t length_;
};

JavaHeapAccess::JavaHeapAccess(JNIEnv* env, const HeapWalk& walk, jobject shadows)
    : env_(env), walk_(walk), objects_(walk.found()) {
  if (walk.image().sent().bytes() + walk.image().written().bytes() > 0) critical_.emplace(env);
  if (!walk.updates().slots().empty()) merges_.emplace(env, walk.updates());
  if (shadows != nullptr) make_shadows(shadows);
}

void JavaHeapAccess::make_shadows(jobject shadows) {
  static const MethodFinder find(env_, "dev/offload/internal/heap/Shadows");
  static auto* const add = find("add", "(Ljava/lang/Object;JJZ)Ljava/lang/Object;");
  static auto* const divert = find("divert", "(Ldev/offload/internal/heap/Survey;)V");
  if (walk_.survey() != nullptr && walk_.image().written_tally().objects > 0)
    call_with_room(env_, shadows, divert, survey().object());
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    const HeapImage::Object& object = walk_.image().objects[index];
    if (!object.written || objects_[index].part) continue;
    const auto update = walk_.updates().slots().lower_bound({index, nullptr});
    const bool is_total = update != walk_.updates().slots().end() && update->first.first == index;
    shadows_.try_emplace(
        index, env_,
        env_->CallObjectMethod(shadows, add, object_of(objects_[index].handle),
                               static_cast<jlong>(object.left_out()),
                               static_cast<jlong>(object.bytes), static_cast<jboolean>(is_total)));
  }
}

jobject JavaHeapAccess::target(std::size_t object) const {
  const auto shadow = shadows_.find(object);
  return shadow == shadows_.end() ? object_of(objects_[object].handle) : shadow->second;
}

void JavaHeapAccess::note(std::optional<Failure> failure) {
  if (failure && !failure_.load()) failure_ = failure;
}

void JavaHeapAccess::locate() {
  if (walk_.survey() == nullptr) return;
  const auto address_of = [&](std::size_t index) {
    return reinterpret_cast<DevicePointer>(walk_.image().reference_to(index).data);
  };
  std::vector<DevicePointer> of_parts;
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    const std::optional<std::size_t> part = objects_[index].part;
    if (!part) continue;
    of_parts.resize(std::max(of_parts.size(), *part + 1));
    of_parts[*part] = address_of(index);
  }
  std::vector<DevicePointer> of_known(walk_.known().size());
  std::ranges::transform(walk_.known(), of_known.begin(), address_of);
  survey().locate(of_parts, of_known);
}

void JavaHeapAccess::read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                                CopyStyle style) noexcept {
  const FoundObject& found = objects_[object];
  if (found.part) return note(survey().fill(*found.part, offset, to, style));
  if (found.address != nullptr) {
    if (!read_native(found.address + offset, to)) note(Failure::kBadMemory);
    return;
  }
  read_elements(critical(), static_cast<jarray>(object_of(found.handle)), found.node->element_type,
                offset, to, style);
}

void JavaHeapAccess::take_results(DevicePointer on_card, std::span<const std::byte> made) {
  results_ = std::make_unique<JavaResults>(env_, walk_, survey(), on_card, made);
}

HostArray& JavaHeapAccess::decoding_into(Handle array, std::size_t length) {
  return *(decoded_ = std::make_unique<DecodedArray>(*this, object_of(array), length));
}

void JavaHeapAccess::defer_references(std::size_t object, std::span<const Run> runs) noexcept {
  const compiler::Type elements = objects_[object].node->element_type;
  if (!failure() && (elements == compiler::Type::kVoid || elements == compiler::Type::kReference))
    note(results_->defer(objects_[object], runs));
}

std::size_t JavaHeapAccess::prepare_to_write() {
  if (walk_.survey() != nullptr && !survey().has_stack_to_spare()) throw std::bad_alloc();
  return results_ == nullptr ? 0 : results_->seal();
}

void JavaHeapAccess::store_references(std::size_t batch) noexcept { results_->store(batch); }

void JavaHeapAccess::write(std::size_t object, std::span<const Run> runs,
                           CopyStyle style) noexcept {
  const FoundObject& found = objects_[object];
  if (found.node->element_type == compiler::Type::kReference) return;
  if (found.part) return survey().scatter(*found.part, runs);
  if (found.address != nullptr) {
    if (!write_native(found.address, runs)) note(Failure::kBadMemory);
    return;
  }
  JNIEnv* env = current_env();
  if (!found.node->is_array()) {
    const auto store = [&](const compiler::Field& field, const std::byte* bytes) {
      if (field.type() == compiler::Type::kReference) return;
      jvalue value{};
      std::memcpy(&value, bytes, compiler::width(field.type()));
      set_field(env, target(object), field, value);
    };
    for (const Run& run : runs) found.for_each_field_in(run, store);
    return;
  }
  write_elements(critical(), static_cast<jarray>(target(object)), found.node->element_type, runs,
                 style);
}

void JavaHeapAccess::merge(std::size_t object, const compiler::Slot& slot,
                           Changes changes) noexcept {
  if (!merges_) return;
  JNIEnv* env = current_env();
  const compiler::Update& update = update_of(slot);
  if (slot.field != nullptr) {
    return for_each_change(update, changes, [&](std::size_t, Change change) {
      merges_->into_field(target(object), slot, change);
    });
  }
  const std::size_t width = compiler::width(update.type);
  auto* const array = static_cast<jarray>(target(object));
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
}

void JavaHeapAccess::enter_monitor(std::size_t object) noexcept {
  current_env()->MonitorEnter(object_of(objects_[object].handle));
}

void JavaHeapAccess::exit_monitor(std::size_t object) noexcept {
  current_env()->MonitorExit(object_of(objects_[object].handle));
}

}  // namespace offload::jvm

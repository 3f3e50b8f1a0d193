#include "jvm/java_caller.hpp"

#include "jvm/device_arrays.hpp"
#include "jvm/java_heap_access.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jvm {
namespace {

jarray new_array(JNIEnv* env, compiler::Type type, jsize length) {
  if (type == compiler::Type::kInt) return env->NewIntArray(length);
  if (type == compiler::Type::kLong) return env->NewLongArray(length);
  return type == compiler::Type::kFloat ? static_cast<jarray>(env->NewFloatArray(length))
                                        : env->NewDoubleArray(length);
}

}  // namespace

std::unique_ptr<ClassSet> JavaCaller::new_class_set() { return std::make_unique<JvmClasses>(); }

std::unique_ptr<HeapAccess> JavaCaller::access(const HeapWalk& walk) {
  return std::make_unique<JavaHeapAccess>(env_, walk, shadows_);
}

HostArray& JavaCaller::make_array(compiler::Type elements, std::size_t length) {
  const auto count = static_cast<jsize>(length);
  auto [array, from] = heap_.target();
  if (array == nullptr) {
    array = made_array_ = unless_out_of_room(env_, new_array(env_, elements, count));
  }
  const LocalRef<jarray> target(env_, array == made_array_ ? nullptr : array);
  return made_elements_.emplace(env_, array, ElementType::of(static_cast<jchar>(elements)), from,
                                count);
}

Handle JavaCaller::make_references(std::size_t length) {
  const LocalRef<jclass> object(env_,
                                unless_out_of_room(env_, env_->FindClass("java/lang/Object")));
  made_array_ =
      unless_out_of_room(env_, env_->NewObjectArray(static_cast<jsize>(length), object, nullptr));
  return handle_of(made_array_);
}

Caller::Acquired JavaCaller::acquire(Handle device_array, bool writes) {
  const Acquired acquired = acquire_device_array(env_, object_of(device_array), writes);
  if (acquired.busy) busy_copies_ = device_array_copies(env_, object_of(device_array));
  return acquired;
}

void JavaCaller::release(Handle device_array, bool writes, bool written) noexcept {
  release_device_array(env_, object_of(device_array), writes, written);
}

}  // namespace offload::jvm

#include "jni/java_array.hpp"

#include <cstdint>
#include <map>
#include <new>

#include "jni/java_vm.hpp"

namespace offload::jni {
namespace {

template <class Element, class Array, void (JNIEnv::*Get)(Array, jsize, jsize, Element*),
          void (JNIEnv::*Set)(Array, jsize, jsize, const Element*)>
ElementType element_type() {
  return {KeyType::of<Element>(),
          [](JNIEnv* env, jarray array, jsize from, jsize count, std::byte* to) {
            (env->*Get)(static_cast<Array>(array), from, count, reinterpret_cast<Element*>(to));
          },
          [](JNIEnv* env, jarray array, jsize from, jsize count, const std::byte* source) {
            (env->*Set)(static_cast<Array>(array), from, count,
                        reinterpret_cast<const Element*>(source));
          }};
}

}  // namespace

const ElementType& ElementType::of(jchar descriptor) {
  using Env = JNIEnv;
  static const auto& types = *new std::map<jchar, ElementType>{
      {'Z', element_type<jboolean, jbooleanArray, &Env::GetBooleanArrayRegion,
                         &Env::SetBooleanArrayRegion>()},
      {'B', element_type<jbyte, jbyteArray, &Env::GetByteArrayRegion, &Env::SetByteArrayRegion>()},
      {'C', element_type<jchar, jcharArray, &Env::GetCharArrayRegion, &Env::SetCharArrayRegion>()},
      {'S',
       element_type<jshort, jshortArray, &Env::GetShortArrayRegion, &Env::SetShortArrayRegion>()},
      {'I', element_type<jint, jintArray, &Env::GetIntArrayRegion, &Env::SetIntArrayRegion>()},
      {'J', element_type<jlong, jlongArray, &Env::GetLongArrayRegion, &Env::SetLongArrayRegion>()},
      {'F',
       element_type<jfloat, jfloatArray, &Env::GetFloatArrayRegion, &Env::SetFloatArrayRegion>()},
      {'D', element_type<jdouble, jdoubleArray, &Env::GetDoubleArrayRegion,
                         &Env::SetDoubleArrayRegion>()}};
  return types.at(descriptor);
}

JavaArray::JavaArray(JNIEnv* env, jarray array, const ElementType& type, jsize from, jsize count)
    : type_(type),
      from_(from),
      bytes_(static_cast<std::size_t>(count) * type.key.width),
      critical_(env),
      array_(static_cast<jarray>(env->NewGlobalRef(array))) {
  if (array_ == nullptr) throw std::bad_alloc();
}

JavaArray::~JavaArray() { current_env()->DeleteGlobalRef(array_); }

template <class Copy>
bool JavaArray::copy_in_place(JNIEnv* env, std::size_t offset, jint release_mode,
                              const Copy& copy) {
  return critical_.with_elements(env, array_, release_mode, [&](std::byte* first) {
    copy(first + static_cast<std::size_t>(from_) * type_.key.width + offset);
  });
}

void JavaArray::read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto copy = [&](const std::byte* heap) { copy_bytes({heap, to.size()}, to.data(), style); };
  if (copy_in_place(env, offset, JNI_ABORT, copy)) return;
  type_.get(env, array_, from_ + elements(offset), elements(to.size()), to.data());
  env->ExceptionCheck();  // The range is valid, but -Xcheck:jni insists.
}

void JavaArray::write(std::size_t offset, std::span<const std::byte> from,
                      CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto copy = [&](std::byte* heap) { copy_bytes(from, heap, style); };
  if (copy_in_place(env, offset, 0, copy)) return;
  type_.set(env, array_, from_ + elements(offset), elements(from.size()), from.data());
  env->ExceptionCheck();
}

jsize JavaArray::elements(std::size_t bytes) const {
  return static_cast<jsize>(bytes / type_.key.width);
}

}  // namespace offload::jni

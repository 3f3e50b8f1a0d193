#include "jvm/java_array.hpp"

#include <cstdint>
#include <cstring>
#include <map>
#include <new>

#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

template <class Element>
jsize elements(std::size_t bytes) {
  return static_cast<jsize>(bytes / sizeof(Element));
}

template <class Element, class Array, void (JNIEnv::*Get)(Array, jsize, jsize, Element*),
          void (JNIEnv::*Set)(Array, jsize, jsize, const Element*)>
ElementType element_type() {
  return {KeyType::of<Element>(),
          [](JNIEnv* env, jarray array, std::size_t offset, std::span<std::byte> to) {
            (env->*Get)(static_cast<Array>(array), elements<Element>(offset),
                        elements<Element>(to.size()), reinterpret_cast<Element*>(to.data()));
            env->ExceptionCheck();  // The range is valid, but -Xcheck:jni insists.
          },
          [](JNIEnv* env, jarray array, std::size_t offset, std::span<const std::byte> from) {
            (env->*Set)(static_cast<Array>(array), elements<Element>(offset),
                        elements<Element>(from.size()),
                        reinterpret_cast<const Element*>(from.data()));
            env->ExceptionCheck();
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
      start_(static_cast<std::size_t>(from) * type.key.width),
      bytes_(static_cast<std::size_t>(count) * type.key.width),
      critical_(env),
      array_(static_cast<jarray>(env->NewGlobalRef(array))) {
  if (array_ == nullptr) throw std::bad_alloc();
}

JavaArray::~JavaArray() { current_env()->DeleteGlobalRef(array_); }

template <class Copy>
bool JavaArray::copy_in_place(JNIEnv* env, std::size_t offset, jint release_mode,
                              const Copy& copy) {
  return critical_.with_elements(env, array_, release_mode,
                                 [&](std::byte* first) { copy(first + start_ + offset); });
}

void JavaArray::read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto copy = [&](const std::byte* heap) { copy_bytes({heap, to.size()}, to.data(), style); };
  if (!copy_in_place(env, offset, JNI_ABORT, copy)) type_.read(env, array_, start_ + offset, to);
}

void JavaArray::write(std::size_t offset, std::span<const std::byte> from,
                      CopyStyle style) noexcept {
  JNIEnv* env = current_env();
  const auto copy = [&](std::byte* heap) { copy_bytes(from, heap, style); };
  if (!copy_in_place(env, offset, 0, copy)) type_.write(env, array_, start_ + offset, from);
}

void JavaArray::write_chosen(std::size_t offset, std::span<const std::byte> from,
                             const ChosenElements& choice) noexcept {
  const auto copy = [&](std::byte* heap) {
    choice.for_each_run(offset, from, [&](std::size_t at, std::span<const std::byte> run) {
      std::memcpy(heap + at, run.data(), run.size());
    });
  };
  if (!copy_in_place(current_env(), 0, 0, copy)) HostArray::write_chosen(offset, from, choice);
}

}  // namespace offload::jvm

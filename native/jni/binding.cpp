#include "jni/binding.hpp"

#include <algorithm>
#include <limits>

namespace offload::jni {

jstring to_java(JNIEnv* env, std::string_view text) {
  const auto length = static_cast<jsize>(text.size());
  const LocalRef<jbyteArray> bytes(env, checked(env, env->NewByteArray(length)));
  env->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(text.data()));
  const LocalRef<jclass> type(env, checked(env, env->FindClass("java/lang/String")));
  const LocalRef<jstring> charset(env, checked(env, env->NewStringUTF("UTF-8")));
  jmethodID decode = checked(env, env->GetMethodID(type, "<init>", "([BLjava/lang/String;)V"));
  return static_cast<jstring>(
      checked(env, env->NewObject(type, decode, bytes.get(), charset.get())));
}

std::string text_of(JNIEnv* env, jbyteArray utf8) {
  const jsize length = env->GetArrayLength(utf8);
  std::string text(static_cast<std::size_t>(length), '\0');
  env->GetByteArrayRegion(utf8, 0, length, reinterpret_cast<jbyte*>(text.data()));
  return checked(env, std::move(text));
}

std::optional<std::string> text_if_given(JNIEnv* env, jbyteArray utf8) {
  return utf8 == nullptr ? std::nullopt : std::optional(text_of(env, utf8));
}

jint count_or_never(std::optional<std::size_t> count) {
  constexpr std::size_t kNever = std::numeric_limits<jint>::max();
  return static_cast<jint>(std::min(count.value_or(kNever), kNever));
}

void register_methods(JNIEnv* env, const char* class_name,
                      std::span<const JNINativeMethod> methods) {
  jclass type = checked(env, env->FindClass(class_name));
  checked(env, env->RegisterNatives(type, methods.data(), static_cast<jint>(methods.size())));
}

}  // namespace offload::jni

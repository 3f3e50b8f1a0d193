// What all files of native methods share. Each has one `bind_...`, which JNI_OnLoad calls.
#pragma once

#include <jni.h>

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "jvm/java_vm.hpp"

namespace offload::jni {

using jvm::as_jboolean;
using jvm::checked;
using jvm::FieldFinder;
using jvm::LocalRef;
using jvm::PendingJavaException;

/// Java's locks put the library's start before every call. This shows that to ThreadSanitizer.
inline std::atomic<bool> library_started;

/// The one place where C++ exceptions become Java's. GPU trouble never gets here: it is a decision.
template <class Body>
std::invoke_result_t<Body> boundary(JNIEnv* env, const Body& body) noexcept {
  static_cast<void>(library_started.load(std::memory_order_acquire));
  try {
    return body();
  } catch (const std::exception& error) {
    if (env->ExceptionCheck() == JNI_FALSE) {
      if (jclass type = env->FindClass("java/lang/IllegalStateException")) {
        env->ThrowNew(type, error.what());
      }
    }
    return std::invoke_result_t<Body>();
  }
}

/// Messages may quote the environment, so whatever is not UTF-8 becomes U+FFFD.
jstring to_java(JNIEnv* env, std::string_view text);
std::string text_of(JNIEnv* env, jbyteArray utf8);
std::optional<std::string> text_if_given(JNIEnv* env, jbyteArray utf8);

/// Absent is NativeRuntime.NEVER.
jint count_or_never(std::optional<std::size_t> count);

template <class Function>
JNINativeMethod method(const char* name, const char* signature, Function* function) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): jni.h lacks the const.
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

/// A library whose methods differ from the jar's fails here, and not in some later call.
void register_methods(JNIEnv* env, const char* class_name,
                      std::span<const JNINativeMethod> methods);

}  // namespace offload::jni

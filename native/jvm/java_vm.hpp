// Small helpers over the JNI function table.
#pragma once

#include <jni.h>

#include <exception>
#include <functional>
#include <new>

#include "device/immovable.hpp"

namespace offload::jvm {

inline constexpr jint kJniVersion = JNI_VERSION_10;

constexpr jboolean as_jboolean(bool value) { return value ? JNI_TRUE : JNI_FALSE; }

/// Unwinds to the boundary when a JNI call has left a Java exception pending.
struct PendingJavaException : std::exception {};

/// Passes on the result of a JNI call, unless the call raised an exception.
template <class T>
T checked(JNIEnv* env, T result) {
  if (env->ExceptionCheck() == JNI_TRUE) throw PendingJavaException();
  return result;
}

/// The same, for a call that fails only for want of heap or stack. The JVM can still do the job, so
/// that error is not the application's to see.
template <class T>
T unless_out_of_room(JNIEnv* env, T result) {
  if (env->ExceptionCheck() == JNI_FALSE) return result;
  env->ExceptionClear();
  throw std::bad_alloc();
}

/// Deletes a local reference, which would otherwise last until the native method returns.
template <class T>
class LocalRef : Immovable {
 public:
  LocalRef(JNIEnv* env, jobject reference) : env_(env), reference_(static_cast<T>(reference)) {}
  ~LocalRef() {
    if (reference_ != nullptr) env_->DeleteLocalRef(reference_);
  }

  [[nodiscard]] T get() const { return reference_; }
  operator T() const { return reference_; }

 private:
  JNIEnv* env_;
  T reference_;
};

/// Frees the local references that are made while it lasts.
class LocalFrame : Immovable {
 public:
  explicit LocalFrame(JNIEnv* env, jint capacity = 32) : env_(env) {
    if (unless_out_of_room(env, env->PushLocalFrame(capacity)) != JNI_OK) throw std::bad_alloc();
  }
  ~LocalFrame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

/// A reference that any thread may use.
class GlobalRef : Immovable {
 public:
  /// Takes over the local result of a call. Throws std::bad_alloc if that has failed.
  GlobalRef(JNIEnv* env, jobject local)
      : reference_(env->NewGlobalRef(LocalRef<jobject>(env, unless_out_of_room(env, local)))) {
    if (reference_ == nullptr) throw std::bad_alloc();
  }
  ~GlobalRef();

  operator jobject() const { return reference_; }

 private:
  jobject reference_;
};

/// Calls a method that returns nothing, as `unless_out_of_room` does.
template <class... Arguments>
void call_with_room(JNIEnv* env, jobject object, jmethodID method, Arguments... arguments) {
  env->CallVoidMethod(object, method, arguments...);
  unless_out_of_room(env, nullptr);
}

/// Looks up the methods of one class, which it keeps for good. Throws std::bad_alloc.
class MethodFinder {
 public:
  MethodFinder(JNIEnv* env, const char* class_name);

  [[nodiscard]] jclass type() const { return type_; }
  /// For the thread that has made this.
  jmethodID operator()(const char* name, const char* descriptor) const {
    return unless_out_of_room(env_, env_->GetMethodID(type_, name, descriptor));
  }

 private:
  JNIEnv* env_;
  jclass type_;
};

/// Lets JNI be used while it lasts, and then raises again any exception that was pending.
class ExceptionSetAside : Immovable {
 public:
  explicit ExceptionSetAside(JNIEnv* env) : env_(env), pending_(env, env->ExceptionOccurred()) {
    env->ExceptionClear();
  }
  ~ExceptionSetAside() {
    if (pending_ != nullptr) env_->Throw(pending_);
  }

 private:
  JNIEnv* env_;
  LocalRef<jthrowable> pending_;
};

/// Looks up the fields of one class.
class FieldFinder {
 public:
  FieldFinder(JNIEnv* env, const char* class_name)
      : env_(env), type_(checked(env, env->FindClass(class_name))) {}

  jfieldID operator()(const char* name, const char* descriptor = "Ljava/lang/Object;") const {
    return checked(env_, env_->GetFieldID(type_, name, descriptor));
  }

 private:
  JNIEnv* env_;
  jclass type_;
};

/// Calls a method that takes no arguments, whatever its access. Any exception is left pending, and
/// then the result is zero.
template <class Result>
Result call_method(JNIEnv* env, Result (JNIEnv::*call)(jobject, jmethodID, ...), jobject object,
                   const char* name, const char* descriptor) {
  if (object == nullptr || env->ExceptionCheck() == JNI_TRUE) return Result();
  auto* const method =
      env->GetMethodID(LocalRef<jclass>(env, env->GetObjectClass(object)), name, descriptor);
  return method == nullptr ? Result() : (env->*call)(object, method);
}

/// Clears any pending exception, and returns whether there was one.
inline bool drop_exception(JNIEnv* env) {
  const bool was_pending = env->ExceptionCheck() == JNI_TRUE;
  env->ExceptionClear();
  return was_pending;
}

void remember_vm(JavaVM* vm);
/// The calling thread must be attached.
JNIEnv* current_env() noexcept;
/// As a daemon, so that the thread never keeps the JVM alive. It is detached as it ends.
bool attach_copy_thread();
/// Runs `action`, on a thread that need not be attached. Once the JVM has ended, it does not.
void while_attached(const char* thread_name, const std::function<void()>& action);

}  // namespace offload::jvm

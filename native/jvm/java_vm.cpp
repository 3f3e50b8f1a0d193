#include "jvm/java_vm.hpp"

#include <string>

namespace offload::jvm {
namespace {

JavaVM* java_vm;
// Kept, because once the JVM is destroyed GetEnv fails, while an old JNIEnv parks its thread.
thread_local JNIEnv* thread_env;

bool attach(std::string name) {
  JavaVMAttachArgs arguments{kJniVersion, name.data(), nullptr};
  void* env = nullptr;
  return java_vm->AttachCurrentThreadAsDaemon(&env, &arguments) == JNI_OK;
}

struct Detacher : Immovable {
  ~Detacher() { java_vm->DetachCurrentThread(); }
};

}  // namespace

void remember_vm(JavaVM* vm) { java_vm = vm; }

JNIEnv* current_env() noexcept {
  void* found = nullptr;
  if (java_vm->GetEnv(&found, kJniVersion) == JNI_OK) thread_env = static_cast<JNIEnv*>(found);
  return thread_env;
}

GlobalRef::~GlobalRef() { current_env()->DeleteGlobalRef(reference_); }

MethodFinder::MethodFinder(JNIEnv* env, const char* class_name)
    : env_(env),
      type_(static_cast<jclass>(env->NewGlobalRef(
          LocalRef<jclass>(env, unless_out_of_room(env, env->FindClass(class_name)))))) {
  if (type_ == nullptr) throw std::bad_alloc();
}

bool attach_copy_thread() {
  if (!attach("offload-copy")) return false;
  thread_local const Detacher detacher;
  return current_env() != nullptr;
}

void while_attached(const char* thread_name, const std::function<void()>& action) {
  if (void* env = nullptr; java_vm->GetEnv(&env, kJniVersion) == JNI_OK) return action();
  if (!attach(thread_name)) return;
  const Detacher detacher;
  action();
}

}  // namespace offload::jvm

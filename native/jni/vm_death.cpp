#include "jni/vm_death.hpp"

#include <jvmti.h>

#include <mutex>

#include "device/exit_gate.hpp"
#include "jni/java_vm.hpp"
#include "jni/native_profile.hpp"

namespace offload::jni {
namespace {

void watch_for_death() {
  JavaVM* vm = nullptr;
  void* found = nullptr;
  current_env()->GetJavaVM(&vm);
  const jint status = vm->GetEnv(&found, JVMTI_VERSION_11);
  // An attached thread gets this answer from a JVM that has already ended.
  if (status == JNI_EDETACHED) ExitGate::close();
  if (status != JNI_OK) return;

  auto* tools = static_cast<jvmtiEnv*>(found);
  jvmtiEventCallbacks callbacks{};
  callbacks.VMDeath = [](jvmtiEnv* /*unused*/, JNIEnv* /*unused*/) {
    ExitGate::close();
    flush_profile();
  };
  tools->SetEventCallbacks(&callbacks, sizeof callbacks);
  if (tools->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr) ==
      JVMTI_ERROR_WRONG_PHASE) {
    ExitGate::close();
  }
}

}  // namespace

void close_gate_at_vm_death() {
  static std::once_flag once;
  std::call_once(once, watch_for_death);
}

}  // namespace offload::jni

#include "jvm/vm_death.hpp"

#include <jvmti.h>

#include <mutex>
#include <vector>

#include "device/exit_gate.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

std::mutex actions_mutex;
// Never destroyed, since the JVM may end during the exit handlers.
auto& actions = *new std::vector<void (*)()>();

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
    const std::scoped_lock lock(actions_mutex);
    for (const auto action : actions) action();
  };
  tools->SetEventCallbacks(&callbacks, sizeof callbacks);
  if (tools->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr) ==
      JVMTI_ERROR_WRONG_PHASE) {
    ExitGate::close();
  }
}

}  // namespace

void after_gate_closes(void (*action)()) {
  const std::scoped_lock lock(actions_mutex);
  actions.push_back(action);
}

void close_gate_at_vm_death() {
  static std::once_flag once;
  std::call_once(once, watch_for_death);
}

}  // namespace offload::jvm

#include "jvm/path_guards.hpp"

#include <dlfcn.h>
#include <jvmti.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"
#include "jvm/new_jdk.hpp"
#include "runtime/attempt.hpp"

namespace offload::jvm {
namespace {

/// JNI_VERSION_20, which older headers lack.
constexpr jint kFirstWithoutThreadStop = 0x0014'0000;
constexpr std::chrono::seconds kLongestRedefinition(60);

class PathGuards : Immovable {
 public:
  PathGuards(JNIEnv* env, KeptStore& store)
      : store_(store),
        deferral_(env, "dev/offload/internal/stream/Deferral"),
        settle_(unless_out_of_room(
            env, env->GetStaticMethodID(deferral_.type(), "settleBeforeError", "()V"))),
        has_debugger_(dlopen("libjdwp.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr),
        is_listening_(listen(env)) {}

  std::optional<std::string> threat(JNIEnv* env, PathObserver& observer) {
    if (has_debugger_) return "a debugger may look at them";
    if (!is_listening_) return "this JVM does not report new threads through JVMTI";
    if (is_redefining(env)) return "a class is being redefined";
    if (env->GetVersion() < kFirstWithoutThreadStop && observer.may_be_raced())
      return "another thread may call Thread.stop, which works until JDK 20";
    return std::nullopt;
  }

  std::shared_ptr<void> watch_for_errors() {
    count_error_watches(1);
    return {this, [](PathGuards* guards) { guards->count_error_watches(-1); }};
  }

 private:
  /// JVMTI reports its start, and neither its end nor its failure.
  struct Redefinition {
    std::unique_ptr<Anchor> type;
    jint earlier;
    Clock::time_point surely_over = Clock::now() + kLongestRedefinition;
  };

  static PathGuards& of(jvmtiEnv* tools) {
    void* guards = nullptr;
    tools->GetEnvironmentLocalStorage(&guards);
    return *static_cast<PathGuards*>(guards);
  }

  bool listen(JNIEnv* env) {
    jvmtiCapabilities wanted{};
    wanted.can_retransform_classes = 1;
    wanted.can_generate_resource_exhaustion_heap_events = 1;
    tools_ = new_jvmti(env, wanted);
    if (tools_ == nullptr) return false;
    tools_->SetEnvironmentLocalStorage(this);

    jvmtiEventCallbacks callbacks{};
    callbacks.ThreadStart = [](jvmtiEnv* source, JNIEnv* /*unused*/, jthread /*unused*/) {
      of(source).store_.paths().wait_for_passes();
    };
    callbacks.ClassFileLoadHook = [](jvmtiEnv* source, JNIEnv* jni, jclass redefined,
                                     auto... /*unused*/) {
      if (redefined != nullptr) of(source).precede_redefinition(jni, redefined);
    };
    callbacks.ResourceExhausted = [](jvmtiEnv* source, JNIEnv* jni, auto... /*unused*/) {
      of(source).precede_error(jni);
    };
    tools_->SetEventCallbacks(&callbacks, sizeof callbacks);
    return set(JVMTI_EVENT_THREAD_START, JVMTI_ENABLE) &&
           set(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_ENABLE);
  }

  bool set(jvmtiEvent event, jvmtiEventMode mode) {
    return tools_ != nullptr &&
           tools_->SetEventNotificationMode(mode, event, nullptr) == JVMTI_ERROR_NONE;
  }

  void count_error_watches(int more) {
    const std::scoped_lock lock(mutex_);
    error_watches_ += more;
    set(JVMTI_EVENT_RESOURCE_EXHAUSTED, error_watches_ > 0 ? JVMTI_ENABLE : JVMTI_DISABLE);
  }

  void precede_redefinition(JNIEnv* env, jclass type) {
    const auto failure = attempt([&] {
      Redefinition begun{store_.heap().weak(handle_of(type)), count_redefinitions(env, type)};
      const std::scoped_lock lock(mutex_);
      while (!redefinitions_.empty() && redefinitions_.front().surely_over < Clock::now())
        redefinitions_.pop_front();
      redefinitions_.push_back(std::move(begun));
    });
    if (failure) has_missed_redefinition_ = true;
    store_.paths().wait_for_passes();
  }

  bool is_redefining(JNIEnv* env) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(redefinitions_, [&](const Redefinition& begun) {
      const LocalRef<jclass> type(env, env->NewLocalRef(object_of(begun.type->handle())));
      return type == nullptr || count_redefinitions(env, type) != begun.earlier ||
             begun.surely_over < Clock::now();
    });
    return !redefinitions_.empty() || has_missed_redefinition_;
  }

  void precede_error(JNIEnv* env) {
    // Settling may run out of memory too.
    thread_local bool is_settling = false;
    if (!store_.paths().has_passes() || std::exchange(is_settling, true)) return;
    const ExceptionSetAside pending(env);
    env->CallStaticVoidMethod(deferral_.type(), settle_);
    drop_exception(env);
    is_settling = false;
  }

  KeptStore& store_;
  const MethodFinder deferral_;
  jmethodID settle_;
  std::mutex mutex_;
  std::deque<Redefinition> redefinitions_;
  int error_watches_ = 0;
  jvmtiEnv* tools_ = nullptr;
  std::atomic<bool> has_missed_redefinition_;
  const bool has_debugger_;
  const bool is_listening_;
};

PathGuards& guards(JNIEnv* env, KeptStore& store) {
  // Never destroyed, since events come until the JVM ends.
  static auto* const only = new PathGuards(env, store);
  return *only;
}

}  // namespace

std::optional<std::string> threat_to_path(JNIEnv* env, KeptStore& store, PathObserver& observer) {
  // A test would call the JVM's private stack walk, where a wrong guess can crash it. Nor could one
  // show that no new kind of thread runs the program's code.
  if (auto unknown = unless_jdk_is_known(env, "shows its threads and their frames")) return unknown;
  return guards(env, store).threat(env, observer);
}

std::shared_ptr<void> watch_for_errors(JNIEnv* env, KeptStore& store) {
  return guards(env, store).watch_for_errors();
}

}  // namespace offload::jvm

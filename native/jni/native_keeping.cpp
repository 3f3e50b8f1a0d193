#include "jni/native_keeping.hpp"

#include <array>

#include "device/large_stack.hpp"
#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/java_call.hpp"
#include "jni/native_lambdas.hpp"
#include "jvm/java_look_ahead.hpp"
#include "jvm/live_frames.hpp"
#include "jvm/path_guards.hpp"
#include "keep/exchange.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload::jni {
namespace {

std::optional<std::string> follow(JNIEnv* env, jobject result, jlong free_heap,
                                  PathObserver& observer) {
  if (stack_left() < tuning::kLeastStackToDefer) return "the thread's stack is nearly used up";
  if (std::cmp_less(free_heap, tuning::kLeastHeapToDefer)) return "the heap is nearly full";
  if (auto threat = jvm::threat_to_path(env, engines().kept(), observer)) return threat;
  // Never destroyed, since that needs the JVM.
  static auto* const look_ahead = new jvm::JavaLookAhead();
  const LocalRef<jobject> frames(env, jvm::LiveFrames::take(env));
  return look_ahead->follow(env, frames, result, observer);
}

jlong new_deferral(JNIEnv* env, jclass /*unused*/) {
  return boundary(env, [] { return reinterpret_cast<jlong>(new Deferral(engines().kept())); });
}

void free_deferral(JNIEnv* /*unused*/, jclass /*unused*/, jlong handle) {
  delete deferral_at(handle);
}

jint logged_calls(JNIEnv* /*unused*/, jclass /*unused*/, jlong handle) {
  const Deferral& deferral = *deferral_at(handle);
  return deferral.is_open() ? static_cast<jint>(deferral.logged_calls()) : -1;
}

void try_look_ahead(JNIEnv* env, jclass /*unused*/, jlong site, jobject result, jlong free_heap) {
  boundary(env, [&] {
    attempt([&] {
      TrialExchange exchange(engines().kept().heap());
      const auto obstacle = follow(env, result, free_heap, exchange);
      site_at(site).keep_history()->with([&](KeepHistory& history) {
        record_look_ahead(history, obstacle ? &*obstacle : nullptr);
      });
    });
  });
}

jboolean go_on(JNIEnv* env, jclass /*unused*/, jlong handle, jobject result, jlong free_heap,
               jobject call) {
  return boundary(env, [&] {
    const CallAccount account(env, call, CallAccount::Phases::kAdd);
    Deferral& deferral = *deferral_at(handle);
    return as_jboolean(deferral.go_on([&](PathObserver& observer) {
      std::optional<std::string> obstacle = follow(env, result, free_heap, observer);
      if (!obstacle && deferral.error_watch() == nullptr)
        deferral.error_watch() = jvm::watch_for_errors(env, engines().kept());
      return obstacle;
    }));
  });
}

void arrive(JNIEnv* /*unused*/, jclass /*unused*/, jlong handle) { deferral_at(handle)->arrive(); }

jboolean settle(JNIEnv* env, jclass /*unused*/, jlong handle, jobject call) {
  return boundary(env, [&] {
    const CallAccount account(env, call, CallAccount::Phases::kAdd);
    return as_jboolean(deferral_at(handle)->settle());
  });
}

void rewind(JNIEnv* /*unused*/, jclass /*unused*/, jlong handle) { deferral_at(handle)->rewind(); }

void redo_writes(JNIEnv* /*unused*/, jclass /*unused*/, jlong handle, jint call) {
  deferral_at(handle)->redo_writes(static_cast<std::size_t>(call));
}

void close(JNIEnv* env, jclass /*unused*/, jlong handle) {
  boundary(env, [&] { deferral_at(handle)->close(); });
}

jlong address_of(JNIEnv* env, jclass /*unused*/, jobject object) {
  return static_cast<jlong>(jvm::address_of(env, object));
}

}  // namespace

Deferral* deferral_at(jlong handle) {
  return reinterpret_cast<Deferral*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

void bind_keeping(JNIEnv* env) {
  const std::array methods{
      method("newDeferral", "()J", new_deferral),
      method("freeDeferral", "(J)V", free_deferral),
      method("loggedCalls", "(J)I", logged_calls),
      method("tryLookAhead", "(JLjava/lang/Object;J)V", try_look_ahead),
      method("goOn", "(JLjava/lang/Object;JLdev/offload/internal/bridge/Call;)Z", go_on),
      method("arrive", "(J)V", arrive),
      method("settle", "(JLdev/offload/internal/bridge/Call;)Z", settle),
      method("rewind", "(J)V", rewind),
      method("redoWrites", "(JI)V", redo_writes),
      method("close", "(J)V", close),
      method("addressOf", "(Ljava/lang/Object;)J", address_of)};
  register_methods(env, "dev/offload/internal/bridge/NativeKeeping", methods);
}

}  // namespace offload::jni

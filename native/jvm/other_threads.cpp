#include "jvm/other_threads.hpp"

#include <dlfcn.h>

#include "jvm/java_vm.hpp"
#include "jvm/vm_flags.hpp"

namespace offload::jvm {
namespace {

bool has_objects_to_finalize(JNIEnv* env) {
  static const MethodFinder finalizer(env, "java/lang/ref/Finalizer");
  static auto* const list = unless_out_of_room(
      env, env->GetStaticFieldID(finalizer.type(), "unfinalized", "Ljava/lang/ref/Finalizer;"));
  return LocalRef<jobject>(env, env->GetStaticObjectField(finalizer.type(), list)) != nullptr;
}

/// The JVM's notification thread runs those. Adding the first loads this class.
bool has_jmx_listeners(JNIEnv* env) {
  static auto* const find_loaded = reinterpret_cast<jclass (*)(JNIEnv*, jobject, jobject)>(
      dlsym(jvm_library(), "JVM_FindLoadedClass"));
  // Never destroyed, since that needs the JVM.
  static const auto* const name = new GlobalRef(
      env, env->NewStringUTF("sun.management.NotificationEmitterSupport$ListenerInfo"));
  return find_loaded == nullptr ||
         LocalRef<jclass>(env, unless_out_of_room(env, find_loaded(env, nullptr, *name))) !=
             nullptr;
}

}  // namespace

bool has_other_threads(JNIEnv* env) {
  // An object leaves that list as its finalizer starts, which OtherThreads then sees.
  if (has_objects_to_finalize(env) || has_jmx_listeners(env)) return true;
  static const MethodFinder threads(env, "dev/offload/internal/stream/OtherThreads");
  static auto* const exist =
      unless_out_of_room(env, env->GetStaticMethodID(threads.type(), "exist", "()Z"));
  const bool do_exist = env->CallStaticBooleanMethod(threads.type(), exist) == JNI_TRUE;
  return drop_exception(env) || do_exist;
}

}  // namespace offload::jvm

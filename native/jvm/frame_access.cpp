#include "jvm/frame_access.hpp"

#include <new>
#include <string>
#include <utility>

#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jvm {
namespace {

template <class T>
T for_good(JNIEnv* env, T local) {
  auto* const global = static_cast<T>(env->NewGlobalRef(checked(env, local)));
  if (global == nullptr) throw std::bad_alloc();
  return global;
}

}  // namespace

FrameAccess::FrameAccess(JNIEnv* env) {
  const LocalFrame references(env);
  const auto find = [&](const char* name) { return checked(env, env->FindClass(name)); };
  const auto call_static = [&](const char* owner, const char* name, const char* descriptor) {
    jclass type = find(owner);
    return for_good(env, env->CallStaticObjectMethod(
                             type, checked(env, env->GetStaticMethodID(type, name, descriptor))));
  };
  jclass bridge = find("java/util/stream/OffloadStreamBridge");
  for (std::string parameters = "(Ljava/lang/Object;";;) {
    parameters += "Ljava/lang/Object;";
    auto* const overload =
        env->GetStaticMethodID(bridge, "tryRun", (parameters + ")Ljava/lang/Object;").c_str());
    if (drop_exception(env)) break;
    bridges.push_back(overload);
  }
  object = for_good(env, find("java/lang/Object"));
  walker = call_static("java/lang/LiveStackFrame", "getStackWalker", "()Ljava/lang/StackWalker;");
  identity =
      call_static("java/util/function/Function", "identity", "()Ljava/util/function/Function;");

  const char* const traverser_name = "java/lang/StackStreamFactory$LiveStackInfoTraverser";
  traverser = for_good(env, find(traverser_name));
  new_traverser =
      checked(env, env->GetMethodID(traverser, "<init>",
                                    "(Ljava/lang/StackWalker;Ljava/util/function/Function;)V"));
  const FieldFinder of_traverser(env, traverser_name);
  depth = of_traverser("depth", "I");
  buffer_field = of_traverser("frameBuffer", "Ljava/lang/StackStreamFactory$FrameBuffer;");
  find_walk(env);
  if (walk != Walk::kOfJdk17)
    scope = of_traverser("contScope", "Ljdk/internal/vm/ContinuationScope;");
  // Any kind will do that does not filter its frames.
  buffer = for_good(env, find(walk == Walk::kOfJdk22
                                  ? "java/lang/StackStreamFactory$StackFrameBuffer"
                                  : "java/lang/StackStreamFactory$CallerClassFinder$ClassBuffer"));
  origin = checked(env, env->GetFieldID(buffer, "origin", "I"));
  first_origin =
      env->GetStaticIntField(buffer, checked(env, env->GetStaticFieldID(buffer, "START_POS", "I")));

  const char* const frame_name = "java/lang/LiveStackFrameInfo";
  frame = for_good(env, find(frame_name));
  new_frame = checked(env, env->GetMethodID(frame, "<init>", "(Ljava/lang/StackWalker;)V"));
  const FieldFinder of_frame(env, frame_name);
  bci = of_frame("bci", "I");
  mode = of_frame("mode", "I");
  locals = of_frame("locals", "[Ljava/lang/Object;");
  operands = of_frame("operands", "[Ljava/lang/Object;");
  monitors = of_frame("monitors", "[Ljava/lang/Object;");
  primitive = for_good(env, find("java/lang/LiveStackFrameInfo$PrimitiveSlot64"));
  primitive_value = checked(env, env->GetFieldID(primitive, "value", "J"));
}

void FrameAccess::find_walk(JNIEnv* env) {
  const std::string continuation =
      "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;";
  for (const auto& [form, start] : {std::pair(Walk::kOfJdk22, "(II" + continuation),
                                    std::pair(Walk::kOfJdk19, "(JI" + continuation),
                                    std::pair(Walk::kOfJdk17, std::string("(JI"))}) {
    env->ExceptionClear();
    walk = form;
    call_walk = env->GetMethodID(traverser, "callStackWalk",
                                 (start + "II[Ljava/lang/Object;)Ljava/lang/Object;").c_str());
    if (call_walk != nullptr) return;
  }
  throw PendingJavaException();
}

const FrameAccess* frame_access(JNIEnv* env) {
  static const FrameAccess* const access = [&]() -> const FrameAccess* {
    try {
      jvmti();
      return new FrameAccess(env);
    } catch (const PendingJavaException&) {
      env->ExceptionClear();
    } catch (const compiler::Refusal&) {  // NOLINT(bugprone-empty-catch): it shows no code either.
    }
    return nullptr;
  }();
  return access;
}

}  // namespace offload::jvm

#include "jni/native_kernels.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "jni/java_array.hpp"
#include "jni/java_call.hpp"
#include "jni/native_arrays.hpp"
#include "jni/vm_death.hpp"
#include "runtime/user_kernel.hpp"
#include "sort/sort_engine.hpp"

namespace offload::jni {
namespace {

/// Of dev.offload.internal.bridge.KernelArgument.
struct ArgumentFields {
  jfieldID bits;
  jfieldID resident;
  jfieldID array;
  jfieldID descriptor;
  jfieldID written;
} argument_fields;

UserKernel& kernel_at(jlong address) {
  return *reinterpret_cast<UserKernel*>(address);  // NOLINT(performance-no-int-to-ptr)
}

[[noreturn]] void throw_compile_exception(JNIEnv* env, std::string_view log) {
  jstring text = to_java(env, log);
  jclass type = checked(env, env->FindClass("dev/offload/GpuKernel$CompileException"));
  jmethodID constructor = checked(env, env->GetMethodID(type, "<init>", "(Ljava/lang/String;)V"));
  env->Throw(static_cast<jthrowable>(checked(env, env->NewObject(type, constructor, text))));
  throw PendingJavaException();
}

jlong compile(JNIEnv* env, jclass /*unused*/, jbyteArray source, jbyteArray name, jobject call) {
  close_gate_at_vm_death();
  jlong address = 0;
  at_home(env, call, 0, [&](Runtime::Lease& lease) {
    try {
      address = reinterpret_cast<jlong>(new UserKernel(engine().runtime().kernels(), lease,
                                                       text_of(env, source), text_of(env, name)));
      lease.note_success();
    } catch (const CompileError& error) {
      if (!error.compiler_missing()) throw_compile_exception(env, error.what());
      write_decision(env, {Reason::kNoCompiler, error.what()}, call);
    }
  });
  return address;
}

void free_kernel(JNIEnv* /*unused*/, jclass /*unused*/, jlong address) {
  delete &kernel_at(address);
}

jstring signature(JNIEnv* env, jclass /*unused*/, jlong address) {
  return boundary(env, [&] { return to_java(env, kernel_at(address).signature()); });
}

jint most_threads_per_block(JNIEnv* /*unused*/, jclass /*unused*/, jlong address) {
  return static_cast<jint>(kernel_at(address).most_threads_per_block());
}

Grid read_grid(JNIEnv* env, jintArray array) {
  std::array<unsigned, 7> sizes{};
  env->GetIntArrayRegion(array, 0, sizes.size(), reinterpret_cast<jint*>(sizes.data()));
  return checked(env,
                 Grid{{sizes[0], sizes[1], sizes[2]}, {sizes[3], sizes[4], sizes[5]}, sizes[6]});
}

struct Arguments {
  Arguments(JNIEnv* env, jobjectArray arguments) {
    const jsize count = env->GetArrayLength(arguments);
    checked(env, env->EnsureLocalCapacity(3 * count + 8));
    for (jsize index = 0; index < count; ++index) {
      jobject argument = checked(env, env->GetObjectArrayElement(arguments, index));
      jlong bits = env->GetLongField(argument, argument_fields.bits);
      std::size_t resident_bytes = 0;
      if (env->GetObjectField(argument, argument_fields.resident) != nullptr) {
        resident_bytes = resident_array(bits).bytes();
        bits = reinterpret_cast<jlong>(resident_array(bits).data());
      }
      auto* array = static_cast<jarray>(env->GetObjectField(argument, argument_fields.array));
      values.push_back(
          {array != nullptr ? buffer_for(env, argument, array) : static_cast<std::uint64_t>(bits),
           array != nullptr, resident_bytes});
    }
  }

  /// An array that is passed twice is one buffer, as it would be in C.
  std::size_t buffer_for(JNIEnv* env, jobject argument, jarray array) {
    const auto same = [&](jarray known) { return env->IsSameObject(known, array) == JNI_TRUE; };
    const auto index =
        static_cast<std::size_t>(std::ranges::find_if(arrays, same) - arrays.begin());
    if (index == arrays.size()) {
      const ElementType& type =
          ElementType::of(env->GetCharField(argument, argument_fields.descriptor));
      arrays.push_back(array);
      buffers.push_back(
          {std::make_unique<JavaArray>(env, array, type, 0, env->GetArrayLength(array)), false,
           type.key.width});
    }
    buffers[index].written |= env->GetBooleanField(argument, argument_fields.written) == JNI_TRUE;
    return index;
  }

  std::vector<UserKernel::Argument> values;
  std::vector<UserKernel::Buffer> buffers;
  std::vector<jarray> arrays;
};

jboolean launch(JNIEnv* env, jclass /*unused*/, jlong address, jintArray grid,
                jobjectArray arguments, jobject call) {
  jboolean done = JNI_FALSE;
  at_home(env, call, 0, [&](Runtime::Lease& lease) {
    const Arguments read(env, arguments);
    try {
      kernel_at(address).launch(read_grid(env, grid), read.values, read.buffers);
      lease.note_success();
      done = JNI_TRUE;
    } catch (const DeviceError& error) {
      if (error.permanent()) throw;
      // Not held against the GPU, which may only have refused what the caller asked for.
      write_decision(env, error.decision(), call);
    }
  });
  return done;
}

}  // namespace

void bind_kernels(JNIEnv* env) {
  const FieldFinder field(env, "dev/offload/internal/bridge/KernelArgument");
  argument_fields = {field("bits", "J"), field("resident", "Ldev/offload/DeviceArray;"),
                     field("array", "Ljava/lang/Object;"), field("descriptor", "C"),
                     field("written", "Z")};
  const std::array methods{
      method("compile", "([B[BLdev/offload/internal/bridge/Call;)J", compile),
      method("free", "(J)V", free_kernel), method("signature", "(J)Ljava/lang/String;", signature),
      method("mostThreadsPerBlock", "(J)I", most_threads_per_block),
      method(
          "launch",
          "(J[I[Ldev/offload/internal/bridge/KernelArgument;Ldev/offload/internal/bridge/Call;)Z",
          launch)};
  register_methods(env, "dev/offload/internal/bridge/NativeKernels", methods);
}

}  // namespace offload::jni

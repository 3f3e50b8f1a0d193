#include "jni/binding.hpp"

#include "jni/java_vm.hpp"

namespace offload::jni {
namespace {

SortEngine* the_engine;

struct CallFields {
  jfieldID reason;
  jfieldID problem;
  jfieldID cpu_estimate;
  jfieldID gpu_estimate;
  jfieldID device;
  jfieldID pieces;
  jfieldID upload;
  jfieldID kernel;
  jfieldID download;
} call_fields;

}  // namespace

SortEngine& engine() { return *the_engine; }

void set_engine(SortEngine& engine) { the_engine = &engine; }

jstring to_java(JNIEnv* env, std::string_view text) {
  const auto length = static_cast<jsize>(text.size());
  const LocalRef<jbyteArray> bytes(env, checked(env, env->NewByteArray(length)));
  env->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(text.data()));
  const LocalRef<jclass> type(env, checked(env, env->FindClass("java/lang/String")));
  const LocalRef<jstring> charset(env, checked(env, env->NewStringUTF("UTF-8")));
  jmethodID decode = checked(env, env->GetMethodID(type, "<init>", "([BLjava/lang/String;)V"));
  return static_cast<jstring>(
      checked(env, env->NewObject(type, decode, bytes.get(), charset.get())));
}

void write_decision(JNIEnv* env, const Decision& decision, jobject call) {
  env->SetIntField(call, call_fields.reason, static_cast<jint>(decision.reason));
  env->SetDoubleField(call, call_fields.cpu_estimate, decision.estimates.cpu_ms);
  env->SetDoubleField(call, call_fields.gpu_estimate, decision.estimates.gpu_ms);
  env->SetIntField(call, call_fields.device, decision.device);
  env->SetIntField(call, call_fields.pieces, static_cast<jint>(decision.pieces));
  env->SetDoubleField(call, call_fields.upload, decision.phases.upload_ms);
  env->SetDoubleField(call, call_fields.kernel, decision.phases.sort_ms);
  env->SetDoubleField(call, call_fields.download, decision.phases.download_ms);
  if (decision.problem.empty()) return;
  try {
    env->SetObjectField(call, call_fields.problem, to_java(env, decision.problem));
  } catch (const PendingJavaException&) {
    env->ExceptionClear();  // On a full heap the reason does without its detail.
  }
}

void bind_call_fields(JNIEnv* env) {
  jclass call = checked(env, env->FindClass("dev/offload/Call"));
  const auto field = [&](const char* name, const char* type) {
    return checked(env, env->GetFieldID(call, name, type));
  };
  call_fields = {field("nativeReason", "I"),  field("problem", "Ljava/lang/String;"),
                 field("cpuEstimateMs", "D"), field("gpuEstimateMs", "D"),
                 field("device", "I"),        field("pieces", "I"),
                 field("uploadMs", "D"),      field("kernelMs", "D"),
                 field("downloadMs", "D")};
}

void register_methods(JNIEnv* env, const char* class_name,
                      std::span<const JNINativeMethod> methods) {
  jclass type = checked(env, env->FindClass(class_name));
  checked(env, env->RegisterNatives(type, methods.data(), static_cast<jint>(methods.size())));
}

}  // namespace offload::jni

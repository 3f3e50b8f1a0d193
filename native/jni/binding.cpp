#include "jni/binding.hpp"

#include <algorithm>
#include <limits>

#include "jni/java_vm.hpp"

namespace offload::jni {
namespace {

SortEngine* the_engine;

struct CallFields {
  jfieldID reason;
  jfieldID problem;
  jfieldID remark;
  jfieldID cpu_estimate;
  jfieldID gpu_estimate;
  jfieldID device;
  jfieldID pieces;
  jfieldID upload;
  jfieldID kernel;
  jfieldID download;
  jfieldID upload_start;
  jfieldID bytes_up;
  jfieldID bytes_down;
  jfieldID profiler_time;
  jfieldID profile_id;
  jfieldID profile_site;
} call_fields;

/// It only tells sites apart, so JNI's kind of UTF-8 will do.
std::string site_of(JNIEnv* env, jobject call) {
  const LocalRef<jstring> site(env, env->GetObjectField(call, call_fields.profile_site));
  if (site == nullptr) return {};
  std::string text(static_cast<std::size_t>(env->GetStringUTFLength(site)), '\0');
  env->GetStringUTFRegion(site, 0, env->GetStringLength(site), text.data());
  return checked(env, std::move(text));
}

void write_detail(JNIEnv* env, std::string_view text, jobject call, jfieldID field) {
  if (text.empty()) return;
  try {
    env->SetObjectField(call, field, to_java(env, text));
  } catch (const PendingJavaException&) {
    env->ExceptionClear();  // On a full heap the reason does without its detail.
  }
}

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

std::string text_of(JNIEnv* env, jbyteArray utf8) {
  const jsize length = env->GetArrayLength(utf8);
  std::string text(static_cast<std::size_t>(length), '\0');
  env->GetByteArrayRegion(utf8, 0, length, reinterpret_cast<jbyte*>(text.data()));
  return checked(env, std::move(text));
}

std::optional<std::string> text_if_given(JNIEnv* env, jbyteArray utf8) {
  return utf8 == nullptr ? std::nullopt : std::optional(text_of(env, utf8));
}

jint count_or_never(std::optional<std::size_t> count) {
  constexpr std::size_t kNever = std::numeric_limits<jint>::max();
  return static_cast<jint>(std::min(count.value_or(kNever), kNever));
}

void write_decision(JNIEnv* env, const Decision& decision, jobject call) {
  env->SetIntField(call, call_fields.reason, static_cast<jint>(decision.reason));
  env->SetDoubleField(call, call_fields.cpu_estimate, decision.estimates.cpu_ms);
  env->SetDoubleField(call, call_fields.gpu_estimate, decision.estimates.gpu_ms);
  env->SetIntField(call, call_fields.pieces, static_cast<jint>(decision.pieces));
  write_detail(env, decision.problem, call, call_fields.problem);
  write_detail(env, decision.remark, call, call_fields.remark);
}

CallAccount::CallAccount(JNIEnv* env, jobject call)
    : env_(env),
      call_(call),
      scope_(env->GetLongField(call, call_fields.profile_id), site_of(env, call)) {}

CallAccount::~CallAccount() {
  if (env_->ExceptionCheck() == JNI_TRUE) return;
  const auto add = [&](jfieldID field, auto more) {
    if (more == 0) return;
    env_->SetLongField(call_, field, env_->GetLongField(call_, field) + static_cast<jlong>(more));
  };
  add(call_fields.bytes_up, scope_.moved.up);
  add(call_fields.bytes_down, scope_.moved.down);
  add(call_fields.profiler_time, scope_.profiler_time.count());
  env_->SetIntField(call_, call_fields.device, scope_.device);
  env_->SetLongField(call_, call_fields.upload_start,
                     std::chrono::nanoseconds(scope_.start.time_since_epoch()).count());
  env_->SetDoubleField(call_, call_fields.upload, scope_.phases.upload_ms);
  env_->SetDoubleField(call_, call_fields.kernel, scope_.phases.sort_ms);
  env_->SetDoubleField(call_, call_fields.download, scope_.phases.download_ms);
}

void bind_call_fields(JNIEnv* env) {
  jclass call = checked(env, env->FindClass("dev/offload/Call"));
  const auto field = [&](const char* name, const char* type) {
    return checked(env, env->GetFieldID(call, name, type));
  };
  call_fields = {field("nativeReason", "I"),
                 field("problem", "Ljava/lang/String;"),
                 field("remark", "Ljava/lang/String;"),
                 field("cpuEstimateMs", "D"),
                 field("gpuEstimateMs", "D"),
                 field("device", "I"),
                 field("pieces", "I"),
                 field("uploadMs", "D"),
                 field("kernelMs", "D"),
                 field("downloadMs", "D"),
                 field("uploadStartNanos", "J"),
                 field("bytesUp", "J"),
                 field("bytesDown", "J"),
                 field("profilerNanos", "J"),
                 field("profileId", "J"),
                 field("profileSite", "Ljava/lang/String;")};
}

void register_methods(JNIEnv* env, const char* class_name,
                      std::span<const JNINativeMethod> methods) {
  jclass type = checked(env, env->FindClass(class_name));
  checked(env, env->RegisterNatives(type, methods.data(), static_cast<jint>(methods.size())));
}

}  // namespace offload::jni

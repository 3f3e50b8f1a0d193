#include "jni/java_packed_files.hpp"

#include <fmt/format.h>

#include <vector>

#include "device/units.hpp"
#include "jni/binding.hpp"

namespace offload::jni {
namespace {

/// Turns a pending Java exception into a C++ one.
void check_reading(JNIEnv* env, const std::string& name) {
  const LocalRef<jthrowable> failure(env, env->ExceptionOccurred());
  if (!jvm::drop_exception(env)) return;
  jclass no_room = jvm::unless_out_of_room(env, env->FindClass("java/lang/VirtualMachineError"));
  if (env->IsInstanceOf(failure, no_room) == JNI_TRUE) throw std::bad_alloc();
  auto* const text = static_cast<jstring>(
      jvm::unless_out_of_room(env, jvm::call_method(env, &JNIEnv::CallObjectMethod, failure,
                                                    "toString", "()Ljava/lang/String;")));
  std::string cause(static_cast<std::size_t>(env->GetStringUTFLength(text)), '\0');
  env->GetStringUTFRegion(text, 0, env->GetStringLength(text), cause.data());
  throw std::runtime_error(
      fmt::format("the jar's {} cannot be read ({}); get the jar again", name, cause));
}

/// Closes a PackedFile.
struct Closing : Immovable {
  Closing(JNIEnv* thread, jobject packed_file) : env(thread), file(packed_file) {}
  ~Closing() {
    jvm::call_method(env, &JNIEnv::CallVoidMethod, file, "close", "()V");
    env->ExceptionClear();
  }

  JNIEnv* env;
  jobject file;
};

bool read_packed(JNIEnv* env, jweak library_class, const std::string& name, const ByteSink& sink) {
  const jvm::LocalFrame frame(env);
  auto* const library = static_cast<jclass>(env->NewLocalRef(library_class));
  if (library == nullptr) return false;
  jmethodID open = jvm::unless_out_of_room(
      env, env->GetStaticMethodID(library, "openPacked",
                                  "(Ljava/lang/String;)Ldev/offload/internal/bridge/PackedFile;"));
  jstring java_name = jvm::unless_out_of_room(env, env->NewStringUTF(name.c_str()));
  jobject file = env->CallStaticObjectMethod(library, open, java_name);
  check_reading(env, name);
  if (file == nullptr) return false;

  const Closing closing(env, file);
  jmethodID read = jvm::unless_out_of_room(
      env, env->GetMethodID(env->GetObjectClass(file), "read", "(Ljava/nio/ByteBuffer;)I"));
  std::vector<std::byte> bytes(256 * kKiB);
  jobject buffer =
      jvm::unless_out_of_room(env, env->NewDirectByteBuffer(bytes.data(), std::ssize(bytes)));
  while (true) {
    const jint count = env->CallIntMethod(file, read, buffer);
    check_reading(env, name);
    if (count == 0) return true;
    sink(std::span(bytes).first(static_cast<std::size_t>(count)));
  }
}

}  // namespace

PackedFiles jar_files(JNIEnv* env) {
  // Found now, since a native thread would ask the wrong class loader.
  jclass found = checked(env, env->FindClass("dev/offload/internal/bridge/NativeLibrary"));
  jweak library = checked(env, env->NewWeakGlobalRef(found));
  return [library](const std::string& name, const ByteSink& sink) {
    std::optional<bool> exists;
    jvm::while_attached("offload-unpack",
                        [&] { exists = read_packed(jvm::current_env(), library, name, sink); });
    if (!exists) throw std::bad_alloc();  // Attaching a thread takes some of the heap.
    return *exists;
  };
}

}  // namespace offload::jni

#include "jvm/bootstraps.hpp"

#include <array>
#include <utility>

#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

using Argument = compiler::BootstrapArgument;

constexpr jint kMostBootstrapArguments = 4096;

class BootstrapReader : Immovable {
 public:
  BootstrapReader(JNIEnv* env, jclass type, int index)
      : env_(env), frame_(env), type_(type), index_(index) {}

  /// The linker must be told how many arguments there are, and tells only whether that is right.
  std::vector<Argument> read(bool may_load) {
    jclass linker = find("java/lang/invoke/MethodHandleNatives");
    auto* const copy_out = sure(
        env_->GetStaticMethodID(linker, "copyOutBootstrapArguments",
                                "(Ljava/lang/Class;[III[Ljava/lang/Object;IZLjava/lang/Object;)V"));
    jclass wrong_count = find("java/lang/InternalError");
    jobjectArray all =
        sure(env_->NewObjectArray(kMostBootstrapArguments, find("java/lang/Object"), nullptr));
    jintArray site = sure(env_->NewIntArray(2));
    for (jint count = 0; count <= kMostBootstrapArguments; ++count) {
      env_->SetIntArrayRegion(site, 0, 2, std::array{count, index_}.data());
      env_->CallStaticVoidMethod(linker, copy_out, type_, site, 0, count, all, 0,
                                 as_jboolean(may_load), nullptr);
      const LocalRef<jthrowable> thrown(env_, env_->ExceptionOccurred());
      const bool failed = drop_exception(env_);
      if (failed && env_->IsInstanceOf(thrown, wrong_count) == JNI_TRUE) continue;
      if (failed && count > 0) break;
      std::vector<Argument> arguments(static_cast<std::size_t>(count));
      for (jint index = 0; Argument& argument : arguments) argument = describe(all, index++);
      return arguments;
    }
    give_up();
  }

 private:
  Argument describe(jobjectArray array, jint index) {
    const LocalFrame frame(env_);
    jobject value = env_->GetObjectArrayElement(array, index);
    const auto is = [&](const char* name) {
      return value != nullptr && env_->IsInstanceOf(value, find(name)) == JNI_TRUE;
    };
    if (is("java/lang/Integer"))
      return {Argument::Kind::kInt,
              sure(call_method(env_, &JNIEnv::CallIntMethod, value, "intValue", "()I"))};
    if (is("java/lang/String"))
      return {.kind = Argument::Kind::kString, .text = text_of(value, "toString")};
    if (is("java/lang/Class")) return {.kind = Argument::Kind::kClass, .type = name_of(value)};
    if (is("java/lang/invoke/MethodType"))
      return {.kind = Argument::Kind::kMethodType,
              .descriptor = text_of(value, "descriptorString")};
    if (is("java/lang/Enum$EnumDesc")) {
      return {Argument::Kind::kEnum, 0,
              name_of(get(value, "constantType", "()Ljava/lang/constant/ClassDesc;")),
              text_of(value, "constantName")};
    }
    jobject member = is("java/lang/invoke/MethodHandle")
                         ? get(value, "internalMemberName", "()Ljava/lang/invoke/MemberName;")
                         : nullptr;
    if (member == nullptr) return {};
    return {Argument::Kind::kMethodHandle,
            sure(call_method(env_, &JNIEnv::CallByteMethod, member, "getReferenceKind", "()B")),
            name_of(get(member, "getDeclaringClass", "()Ljava/lang/Class;")),
            text_of(member, "getName"),
            text_of(get(member, "getType", "()Ljava/lang/Object;"), "descriptorString")};
  }

  [[noreturn]] void give_up() const {
    env_->ExceptionClear();
    throw compiler::Unsupported("an invokedynamic that this JVM does not link or show",
                                "use a class or a loop in its place");
  }

  template <class T>
  [[nodiscard]] T sure(T result) const {
    if (env_->ExceptionCheck() == JNI_TRUE) give_up();
    return result;
  }

  [[nodiscard]] jclass find(const char* name) const { return sure(env_->FindClass(name)); }

  jobject get(jobject object, const char* name, const char* descriptor) const {
    return sure(call_method(env_, &JNIEnv::CallObjectMethod, object, name, descriptor));
  }

  std::string text_of(jobject object, const char* getter) const {
    auto* string = static_cast<jstring>(get(object, getter, "()Ljava/lang/String;"));
    if (string == nullptr) give_up();
    std::string text(static_cast<std::size_t>(env_->GetStringUTFLength(string)), ' ');
    env_->GetStringUTFRegion(string, 0, env_->GetStringLength(string), text.data());
    return text;
  }

  std::string name_of(jobject type) const {
    return compiler::class_name_in(text_of(type, "descriptorString"));
  }

  JNIEnv* env_;
  const LocalFrame frame_;
  jclass type_;
  const jint index_;
};

}  // namespace

std::vector<Argument> bootstrap_arguments(JNIEnv* env, jclass type, int index, bool may_load) {
  return BootstrapReader(env, type, index).read(may_load);
}

}  // namespace offload::jvm

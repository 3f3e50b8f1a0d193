#include "jni/native_bytecode.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/classfile/bytecode.hpp"
#include "compiler/classfile/linker.hpp"
#include "jni/binding.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jni {
namespace {

/// Makes Java's objects for what the decoder and the linker find. It initialises no class.
class BytecodeExport : Immovable {
 public:
  explicit BytecodeExport(JNIEnv* env)
      : env_(env),
        instruction_(checked(env, env->FindClass("dev/offload/internal/bridge/Instruction"))),
        constructor_(
            checked(env, env->GetMethodID(instruction_, "<init>", "(IIJLjava/lang/Object;)V"))),
        accessible_(FieldFinder(env, "java/lang/reflect/AccessibleObject")("override", "Z")) {}

  const compiler::Method& find(jclass owner, jbyteArray name, jbyteArray descriptor) {
    return compiler::find_method(classes_.of(owner), text_of(env_, name),
                                 text_of(env_, descriptor));
  }

  jobject selected(jclass receiver, const compiler::Method& resolved) {
    return reflect(compiler::select_method(classes_.of(receiver), resolved));
  }

  jobjectArray code(const compiler::Method& method) {
    const std::vector<compiler::Instruction> all = compiler::decode(method.owner->body(method));
    jobjectArray array =
        checked(env_, env_->NewObjectArray(static_cast<jsize>(all.size()), instruction_, nullptr));
    for (jsize index = 0; const compiler::Instruction& next : all) {
      const LocalRef<jobject> made(env_, instruction(*method.owner, next, all));
      env_->SetObjectArrayElement(array, index++, made);
    }
    return array;
  }

 private:
  jobject instruction(compiler::Class& user, const compiler::Instruction& decoded,
                      const std::vector<compiler::Instruction>& all) {
    jint operand = decoded.operand;
    jlong bits = 0;
    if (!decoded.targets.empty()) {
      const auto target =
          std::ranges::find(all, decoded.targets[0], &compiler::Instruction::offset);
      operand = static_cast<jint>(target - all.begin());
    } else if (decoded.opcode == compiler::kLdc) {
      const auto constant = linker_.pool(user).constant(decoded.operand);
      operand = descriptor_of(constant.type);
      bits = constant.bits;
    }
    const LocalRef<jobject> named(env_, checked(env_, named_by(user, decoded)));
    return checked(env_, env_->NewObject(instruction_, constructor_, jint{decoded.opcode}, operand,
                                         bits, named.get()));
  }

  static jint descriptor_of(compiler::Type type) {
    switch (type) {
      case compiler::Type::kInt:
        return 'I';
      case compiler::Type::kLong:
        return 'J';
      case compiler::Type::kFloat:
        return 'F';
      case compiler::Type::kDouble:
        return 'D';
      default:
        return 'L';
    }
  }

  jobject named_by(compiler::Class& user, const compiler::Instruction& decoded) {
    const int index = decoded.operand;
    if (decoded.within(compiler::kGetstatic, compiler::kPutfield)) {
      return reflect(linker_.field_at(user, index));
    }
    if (decoded.within(compiler::kInvokevirtual, compiler::kInvokeinterface)) {
      return reflect(linker_.method_at(user, index));
    }
    if (decoded.opcode == compiler::kCheckcast) {
      return env_->NewLocalRef(java_class(linker_.class_at(user, index)));
    }
    if (decoded.opcode != compiler::kLdc) return nullptr;
    const auto constant = linker_.pool(user).constant(index);
    const bool is_string = constant.kind == compiler::ConstantPool::Constant::Kind::kString;
    return is_string ? env_->NewStringUTF(constant.text.c_str()) : nullptr;
  }

  jobject reflect(const compiler::Field& field) {
    return opened(env_->ToReflectedField(java_class(*field.owner), static_cast<jfieldID>(field.id),
                                         as_jboolean(field.is(compiler::kStatic))));
  }

  jobject reflect(const compiler::Method& method) {
    return opened(env_->ToReflectedMethod(java_class(*method.owner),
                                          static_cast<jmethodID>(method.id),
                                          as_jboolean(method.is(compiler::kStatic))));
  }

  /// The member is a copy of its own, so the application's are as they were.
  jobject opened(jobject member) {
    env_->SetBooleanField(checked(env_, member), accessible_, JNI_TRUE);
    return member;
  }

  static jclass java_class(compiler::Class& type) {
    return static_cast<jvm::JvmClass&>(type).weak();
  }

  JNIEnv* env_;
  jclass instruction_;
  jmethodID constructor_;
  jfieldID accessible_;
  jvm::JvmClasses classes_;
  compiler::Linker linker_;
};

jobjectArray read_code(JNIEnv* env, jclass /*unused*/, jclass owner, jbyteArray name,
                       jbyteArray descriptor) {
  return boundary(env, [&] {
    BytecodeExport bytecode(env);
    return bytecode.code(bytecode.find(owner, name, descriptor));
  });
}

jobject select_override(JNIEnv* env, jclass /*unused*/, jclass receiver, jclass owner,
                        jbyteArray name, jbyteArray descriptor) {
  return boundary(env, [&] {
    BytecodeExport bytecode(env);
    return bytecode.selected(receiver, bytecode.find(owner, name, descriptor));
  });
}

jint count_redefinitions(JNIEnv* env, jclass /*unused*/, jclass type) {
  return boundary(env, [&] { return jvm::count_redefinitions(env, type); });
}

}  // namespace

void bind_bytecode(JNIEnv* env) {
  const std::array methods{
      method("read", "(Ljava/lang/Class;[B[B)[Ldev/offload/internal/bridge/Instruction;",
             read_code),
      method("select", "(Ljava/lang/Class;Ljava/lang/Class;[B[B)Ljava/lang/reflect/Method;",
             select_override),
      method("redefinitions", "(Ljava/lang/Class;)I", count_redefinitions)};
  register_methods(env, "dev/offload/internal/bridge/NativeBytecode", methods);
}

}  // namespace offload::jni

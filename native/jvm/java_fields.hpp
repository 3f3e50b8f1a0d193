// Reads and writes a field of any type. For a static field, `object` is its class.
#pragma once

#include <jni.h>

#include "compiler/classes.hpp"

namespace offload::jvm {

/// Calls `use` with the member of jvalue and JNI's four accessors for a type.
template <class Use>
void with_accessors(compiler::Type type, const Use& use) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define OFFLOAD_ACCESSORS(Name, member)                                            \
  use(&jvalue::member, &JNIEnv::Get##Name##Field, &JNIEnv::GetStatic##Name##Field, \
      &JNIEnv::Set##Name##Field, &JNIEnv::SetStatic##Name##Field)
  // NOLINTEND(bugprone-macro-parentheses)
  switch (type) {
    case compiler::Type::kBoolean:
      return OFFLOAD_ACCESSORS(Boolean, z);
    case compiler::Type::kByte:
      return OFFLOAD_ACCESSORS(Byte, b);
    case compiler::Type::kChar:
      return OFFLOAD_ACCESSORS(Char, c);
    case compiler::Type::kShort:
      return OFFLOAD_ACCESSORS(Short, s);
    case compiler::Type::kInt:
      return OFFLOAD_ACCESSORS(Int, i);
    case compiler::Type::kLong:
      return OFFLOAD_ACCESSORS(Long, j);
    case compiler::Type::kFloat:
      return OFFLOAD_ACCESSORS(Float, f);
    case compiler::Type::kDouble:
      return OFFLOAD_ACCESSORS(Double, d);
    default:
      return OFFLOAD_ACCESSORS(Object, l);
  }
#undef OFFLOAD_ACCESSORS
}

inline jvalue get_field(JNIEnv* env, jobject object, const compiler::Field& field) {
  auto* id = static_cast<jfieldID>(field.id);
  jvalue value{};
  with_accessors(field.type(), [&](auto member, auto get, auto get_static, auto, auto) {
    value.*member = field.is(compiler::kStatic)
                        ? (env->*get_static)(static_cast<jclass>(object), id)
                        : (env->*get)(object, id);
  });
  return value;
}

inline void set_field(JNIEnv* env, jobject object, const compiler::Field& field, jvalue value) {
  auto* id = static_cast<jfieldID>(field.id);
  with_accessors(field.type(), [&](auto member, auto, auto, auto set, auto set_static) {
    if (field.is(compiler::kStatic)) {
      (env->*set_static)(static_cast<jclass>(object), id, value.*member);
    } else {
      (env->*set)(object, id, value.*member);
    }
  });
}

}  // namespace offload::jvm

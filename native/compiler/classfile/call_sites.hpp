#pragma once

#include <memory>
#include <string_view>

#include "compiler/classfile/synthetic_class.hpp"

namespace offload::compiler {

/// The package of the Java classes that a kernel runs in place of the JDK's.
inline constexpr std::string_view kSubstitutes = "dev/offload/internal/substitutes/";

/// Writes what the JDK's bootstrap method would link an invokedynamic to. The class's last method
/// is static, and takes the instruction's place. Throws Unsupported for any other bootstrap method.
std::unique_ptr<SyntheticClass> link_call_site(Class& host, const ConstantPool& pool, int index);

}  // namespace offload::compiler

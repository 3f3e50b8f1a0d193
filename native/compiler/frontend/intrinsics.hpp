// The one registry of methods that are not translated from their own bytecode.
#pragma once

#include "compiler/classes.hpp"

namespace offload::compiler {

class BlockTranslator;

/// Translates a call of the method, if it is registered. Throws Unsupported if it is refused.
bool translate_intrinsic(BlockTranslator& block, const Method& method);

/// Throws Unsupported for a method in a part of the JDK that is of no use in a kernel, such as I/O.
/// Stopping there keeps the method tree small, and the reason clear.
void refuse_if_barred(const Method& method);

bool is_in_jdk(const Class& type);

}  // namespace offload::compiler

// The one registry of methods that are not translated from their own bytecode.
#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "compiler/classes.hpp"

namespace offload::compiler {

class BlockTranslator;

/// Translates a call of the method, if it is registered. Throws Unsupported if it is refused.
bool translate_intrinsic(BlockTranslator& block, const Method& method);

/// Returns false to have the method's bytecode translated after all.
using Intrinsic = bool (*)(BlockTranslator&, const Method&);
/// By class and method. Each stands for all its overloads.
using IntrinsicRegistry = std::map<std::pair<std::string_view, std::string_view>, Intrinsic>;

// Each has a file of its own.
void register_reflection(IntrinsicRegistry& all);
void register_raw_memory(IntrinsicRegistry& all);

}  // namespace offload::compiler

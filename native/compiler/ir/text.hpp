// The IR as text, which docs/compiler.md describes. The parser reads what the printer writes.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Blocks and values are numbered in the order in which they are printed.
std::string print(const Kernel& kernel);
/// Such as `-1+2*@16*@20`, where `@16` is the input 16 bytes behind the launch block.
std::string print(const InputSum& sum);

using ClassFinder = std::function<Class&(const std::string& name)>;

/// Fills a kernel whose graph is empty. Throws std::invalid_argument with the line at fault.
void parse(std::string_view text, const ClassFinder& find_class, Kernel& kernel);

}  // namespace offload::compiler

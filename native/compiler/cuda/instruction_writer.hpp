#pragma once

#include <string>
#include <vector>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// The member of Inputs that holds an input.
std::string input_name(const Kernel& kernel, std::size_t number);

/// Of the variable that a kSend or a kReceive uses.
std::string variable_name(const Value& value);

/// The expression for an instruction that is no terminator, from the names of its operands.
std::string write_expression(const Kernel& kernel, const Value& value,
                             const std::vector<std::string>& operands);

/// The statements that clear the fields of a kNewObject.
std::vector<std::string> write_clearing(const Kernel& kernel, const Node& node,
                                        const std::string& object);

}  // namespace offload::compiler

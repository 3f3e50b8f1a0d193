#pragma once

#include <optional>
#include <string_view>

#include "compiler/classes.hpp"

namespace offload::compiler {

/// The function of kernels/generated that stands for a static method of the JDK: one that is
/// native, or that the GPU has an instruction for. All others are translated from their bytecode.
std::optional<std::string_view> intrinsic(const Method& method);

/// Whether it is one of the functions of Math or StrictMath that are not correctly rounded, so that
/// its last bit depends on how it is worked out.
bool is_inexact(const Method& method);

/// Whether the method belongs to a part of the JDK that is of no use in a kernel, such as I/O.
/// Stopping there keeps the method tree small, and the reason clear.
bool is_out_of_bounds(const Method& method);

bool is_in_jdk(const Class& type);

}  // namespace offload::compiler

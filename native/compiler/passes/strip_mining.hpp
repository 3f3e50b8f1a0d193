#pragma once

#include <cstdint>

#include "compiler/analysis/induction.hpp"

namespace offload::compiler {

/// Whether the header only works out values, so that it may run once more between two strips.
bool can_strip_mine(const Function& function, const Loop& loop);

/// Makes a counted loop the inner of two. It runs at most `length` iterations at a time, and keeps
/// its exits. Before each such strip, the outer loop polls for `statements` an iteration.
/// Returns the block that runs between two strips.
BlockId strip_mine(Function& function, const Loop& loop, const CountedLoop& counted,
                   std::int64_t length, std::int64_t statements);

}  // namespace offload::compiler

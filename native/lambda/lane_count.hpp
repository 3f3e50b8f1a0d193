// How many threads each element of a call gets, where its kernel can spread an inner loop.
#pragma once

#include <cstddef>
#include <string>

#include "compiler/program.hpp"
#include "lambda/heap_image.hpp"

namespace offload {

/// About how many turns the loop has; 1 if there is none that can be spread.
std::size_t expected_turns(const compiler::Program& program, const HeapImage& image,
                           std::size_t count);

/// A power of two. `card_threads` is how many threads the card runs at once.
std::size_t lane_count(const compiler::Program& program, std::size_t count, std::size_t turns,
                       std::size_t card_threads);

/// What became of the program's inner loop, for a decision's detail. Empty if it has none.
std::string lane_remark(const compiler::Program& program, std::size_t lanes);
/// The same, for a call that is only explained.
std::string lane_remark(const compiler::Program& program);

}  // namespace offload

// How many threads each element of a call gets, where its kernel can give an inner loop to several.
#pragma once

#include <cstddef>
#include <string>

#include "compiler/program.hpp"
#include "device/device.hpp"
#include "heap/heap_image.hpp"

namespace offload {

/// About how many iterations that loop has; 1 if there is none, or it is too short to spread.
std::size_t expected_iterations(const compiler::Program& program, const HeapImage& image,
                                std::size_t count);

/// How many lanes an element's time could be divided by, on a card that had room for them.
std::size_t useful_lanes(const compiler::Program& program, std::size_t iterations);

/// A power of two.
std::size_t lane_count(const compiler::Program& program, std::size_t count, std::size_t iterations,
                       const DeviceInfo& device);

/// What became of the program's inner loops, for a decision's detail. Empty if it has none.
std::string lane_remark(const compiler::Program& program, std::size_t lanes);
/// The same, for a call that is only explained.
std::string lane_remark(const compiler::Program& program);

}  // namespace offload

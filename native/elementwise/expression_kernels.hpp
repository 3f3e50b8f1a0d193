// The CUDA source around a user's expression, and the launches that go with it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "device/device.hpp"
#include "offload/elementwise.hpp"

namespace offload {

/// How many values a thread of a fold combines. A power of two.
inline constexpr std::size_t kFoldWidth = 16;

/// Defines the entry `transform`, for one input or two.
std::string transform_source(std::span<const detail::Input> inputs, detail::ElementType result,
                             std::string_view expression);

/// Defines the entries `fold_elements` and `fold_totals`, of which the first folds the terms of one
/// input or two.
std::string fold_source(std::span<const detail::Input> inputs, std::string_view term,
                        detail::ElementType total, std::string_view expression);

/// `ys` is not read by a kernel of one input.
void queue_transform(Queue& queue, const Entry& entry, DevicePointer xs, DevicePointer ys,
                     DevicePointer results, std::size_t count);

/// Writes one total for every kFoldWidth values, and one for the rest. `ys` is as above.
void queue_fold(Queue& queue, const Entry& entry, DevicePointer xs, DevicePointer ys,
                DevicePointer totals, std::size_t count);

}  // namespace offload

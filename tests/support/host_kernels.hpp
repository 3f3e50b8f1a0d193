// The device's kernels, in plain C++. Like the real ones, they spoil every buffer that they may.
#pragma once

#include <cstddef>
#include <functional>

#include "kernels.hpp"

namespace offload::test {

/// Is shown each buffer that a kernel is about to touch.
using BufferCheck = std::function<void(const std::byte* start, std::size_t bytes)>;

std::size_t host_scratch_bytes(const kernels::Kernel& kernel);
/// As with CUB, which buffer holds the result depends on the job.
std::byte* result_of(const kernels::Kernel& kernel);
void run_on_host(const kernels::Kernel& kernel, const BufferCheck& check);

}  // namespace offload::test

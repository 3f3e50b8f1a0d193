#pragma once

#include <vector>

namespace offload::kernels {

/// The GPUs that the kernels were compiled for.
struct Architectures {
  /// In ascending order: 75 is compute capability 7.5.
  std::vector<int> compiled;
  /// Whether the driver can also compile the kernels for any later GPU.
  bool with_ptx;
};

Architectures architectures();

}  // namespace offload::kernels

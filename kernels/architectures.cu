#include "architectures.hpp"

namespace offload::kernels {

Architectures architectures() {
  Architectures built{{__CUDA_ARCH_LIST__}, OFFLOAD_WITH_PTX != 0};
  for (int& architecture : built.compiled) architecture /= 10;
  return built;
}

}  // namespace offload::kernels

// Computes the distance between two vectors on the GPU.
#include <offload/elementwise.hpp>

#include <cmath>
#include <iostream>
#include <vector>

int main() {
  std::vector<float> a(4'000'000, 3);
  std::vector<float> b(a.size(), 1);
  try {
    offload::zip(std::span(a), std::span(b), std::span(a), "x - y");
    offload::map(std::span(a), std::span(a), "x * x");
    const double sum = offload::reduce(std::span(a), 0.0, "x + y");
    std::cout << "distance " << std::sqrt(sum) << '\n';
  } catch (const offload::DeviceError& error) {
    std::cout << "no GPU for it: " << error.what() << '\n';
  } catch (const offload::CompileError& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

// Sorts ten million floats from C++, and says where that ran.
#include <offload/sort.hpp>

#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

int main() {
  std::vector<float> keys(10'000'000);
  std::mt19937 random(std::random_device{}());
  std::normal_distribution<float> normal;
  std::ranges::generate(keys, [&] { return normal(random); });

  offload::default_sorter().warm_up();  // Optional: otherwise early calls run on the CPU.
  const offload::Decision decision = offload::sort(std::span(keys));

  std::cout << offload::explain(decision) << '\n';
  return std::ranges::is_sorted(keys) ? 0 : 1;
}

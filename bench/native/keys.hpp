#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "offload/sort.hpp"

namespace offload::bench {

inline const std::vector<std::string> kTypes{"byte", "char", "double", "float",
                                             "int",  "long", "short"};
inline const std::vector<std::string> kDistributions{
    "uniform", "few-distinct", "skewed", "sorted", "nearly-sorted", "timestamps", "ids"};

/// Calls `visit` with a zero of the type that has this name in Java.
template <class Visitor>
auto with_key_type(const std::string& name, const Visitor& visit) {
  if (name == "byte") return visit(std::int8_t{});
  if (name == "char") return visit(std::uint16_t{});
  if (name == "short") return visit(std::int16_t{});
  if (name == "int") return visit(std::int32_t{});
  if (name == "long") return visit(std::int64_t{});
  return name == "float" ? visit(float{}) : visit(double{});
}

template <class Key>
std::vector<Key> make_keys(const std::string& distribution, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<Key>(static_cast<std::int64_t>(random())); };
  std::vector<Key> keys(count);
  if (distribution == "few-distinct") {
    std::array<Key, 16> values{};
    std::ranges::generate(values, uniform);
    std::ranges::generate(keys, [&] { return values.at(random() % values.size()); });
  } else if (distribution == "skewed") {
    // Half the keys are 1, a sixth are 2, and so on down a long tail.
    constexpr std::uint64_t kRange = 1U << 30U;
    std::ranges::generate(keys, [&] {
      const std::uint64_t value = kRange / (1 + random() % kRange);
      return static_cast<Key>(value);
    });
  } else if (distribution == "timestamps") {
    // The milliseconds of the year 2025.
    std::ranges::generate(
        keys, [&] { return static_cast<Key>(1'735'689'600'000 + random() % 31'536'000'000); });
  } else if (distribution == "ids") {
    std::ranges::generate(
        keys, [&] { return static_cast<Key>(5'000'000'000 + random() % 1'000'000'000); });
  } else {
    std::ranges::generate(keys, uniform);
  }
  if (distribution.ends_with("sorted")) Sorter({.mode = Mode::kOff}).sort(std::span(keys));
  if (distribution == "nearly-sorted") {
    for (std::size_t swap = 0; swap < count / 100; ++swap) {
      std::swap(keys[random() % count], keys[random() % count]);
    }
  }
  return keys;
}

}  // namespace offload::bench

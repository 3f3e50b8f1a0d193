#pragma once

#include <functional>
#include <map>
#include <vector>

namespace offload::cli::profiling {

/// Equals keep their order.
template <class Item>
void put_most_time_first(std::vector<Item>& items, double Item::* time = &Item::ms) {
  std::multimap<double, Item, std::greater<>> by_time;
  for (Item& item : items) {
    const double key = item.*time;
    by_time.emplace(key, std::move(item));
  }
  items.clear();
  for (auto& [key, item] : by_time) items.push_back(std::move(item));
}

}  // namespace offload::cli::profiling

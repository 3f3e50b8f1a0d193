#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

namespace offload::cli {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// To so many decimal places, since sums and quotients of doubles end in noise.
inline Json rounded(std::optional<double> value, int places = 6) {
  const double scale = std::pow(10, places);
  return value ? Json(std::round(*value * scale) / scale) : Json();
}

}  // namespace offload::cli

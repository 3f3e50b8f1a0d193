#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace offload::cli {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace offload::cli

#pragma once

#include <strings.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>

namespace offload {

/// Whether the word is one that people type for on, or for off; absent if it is neither. None of
/// them is taken for a path. dev.offload.internal.config.PropertyReader knows the same ones.
inline std::optional<bool> switch_word(const std::string& word) {
  const auto is_among = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(
        words, [&](const char* known) { return strcasecmp(word.c_str(), known) == 0; });
  };
  if (is_among({"true", "on", "yes", "1", "enable", "enabled"})) return true;
  if (is_among({"false", "off", "no", "0", "disable", "disabled", "none"})) return false;
  return std::nullopt;
}

}  // namespace offload

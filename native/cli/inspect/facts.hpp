// All that is known of a card without starting it. One table serves text, JSON and Java.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cli/console.hpp"
#include "device/survey.hpp"

namespace offload::cli {

/// A flat object. What the card or its driver does not tell is null.
nlohmann::ordered_json facts_of(const Survey& survey, const DeviceInfo& card);

/// A line for each of those facts.
std::string facts_text(const nlohmann::ordered_json& facts, const Console& console);

/// The text of a JSON array, with the facts of each card.
std::string facts_of_all_cards(Platform& platform);

}  // namespace offload::cli

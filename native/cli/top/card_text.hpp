// A reading for people to read.
#pragma once

#include <string>

#include "cli/console.hpp"
#include "monitor/monitor.hpp"

namespace offload::cli {

/// A card's readings. A pair is "12 / 34", and leaves its unit to whoever shows it.
struct CardText {
  explicit CardText(const monitor::Card& card);

  std::string index;
  std::string cuda_index;
  std::string name;
  std::string load;
  std::string temperature;
  std::string memory_mib;
  std::string power_watts;
  std::string clocks_mhz;
  std::string traffic_mib;
};

/// A line of titles, and one for each card.
std::string cards_table(const monitor::Reading& reading, const Console& console);
/// After an empty line. Nothing at all if no card has a process.
std::string processes_table(const monitor::Reading& reading, const Console& console);

}  // namespace offload::cli

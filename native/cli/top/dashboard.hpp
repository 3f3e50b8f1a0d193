#pragma once

#include <deque>
#include <map>

#include "cli/console.hpp"
#include "monitor/monitor.hpp"

namespace offload::cli {

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

/// The latest reading with bars, and the history of those before it.
class Dashboard {
 public:
  void add(const monitor::Reading& reading);
  /// They fit the size, and leave its last column free. The more cards, the fewer lines for each.
  [[nodiscard]] std::vector<std::string> lines(const Console& console, ScreenSize size) const;

 private:
  /// From 0 to 1, the latest last.
  using Shares = std::deque<std::optional<double>>;

  struct History {
    Shares load;
    Shares memory;
  };

  [[nodiscard]] std::string card_blocks(const Console& console, std::size_t columns) const;
  [[nodiscard]] std::string card_lines(const Console& console, std::size_t columns) const;

  monitor::Reading latest_;
  /// By Card::index.
  std::map<unsigned, History> histories_;
};

}  // namespace offload::cli

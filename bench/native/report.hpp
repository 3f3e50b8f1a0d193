#pragma once

#include <string>
#include <vector>

#include "measure.hpp"

namespace offload::bench {

std::string as_table(const Series& series);
std::string as_json(const std::string& device, const std::vector<Series>& all);

}  // namespace offload::bench

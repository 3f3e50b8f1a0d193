#pragma once

#include <string>
#include <vector>

#include "expressions.hpp"
#include "family.hpp"
#include "measure.hpp"

namespace offload::bench {

std::string as_table(const Series& series);
std::string as_json(const std::string& device, const std::vector<Series>& all);
std::string as_table(const std::vector<FamilyRow>& rows);
std::string as_json(const std::string& device, const std::vector<FamilyRow>& rows);
std::string as_table(const std::vector<ExpressionRow>& rows);
std::string as_json(const std::string& device, const std::vector<ExpressionRow>& rows);

}  // namespace offload::bench

#include "compiler/frontend/user_methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

bool is_glue(const Class& type) {
  const std::string& name = type.name();
  constexpr std::string_view kOurs = "dev/offload/";
  return is_in_jdk(type) || name.find("$$Lambda") != std::string::npos ||
         name.starts_with("dev/offload/internal/") ||
         (name.starts_with(kOurs) && name.rfind('/') + 1 == kOurs.size());
}

void find_user_methods(const Activation& function, std::vector<std::string>& names) {
  if (!is_glue(*function.method->owner)) {
    const int line = function.code->blocks[0].instructions[0].line;
    const std::string name = location(*function.method, line);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return;
  }
  for (BlockId block = 0; block < function.reachable.size(); ++block) {
    if (!function.reachable[block]) continue;
    for (const std::vector<CallTarget>& call : function.fragments[block].calls) {
      for (const CallTarget& target : call) {
        if (!target.recurs) find_user_methods(*target.callee, names);
      }
    }
  }
}

}  // namespace

std::string user_methods(std::span<Activation* const> functions) {
  std::vector<std::string> names;
  for (const Activation* function : functions) {
    if (function != nullptr) find_user_methods(*function, names);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace offload::compiler

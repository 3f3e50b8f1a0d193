#include "compiler/frontend/user_methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

bool is_internal(const Class& type) {
  return is_in_jdk(type) || type.name().starts_with("dev/offload/internal/");
}

bool is_glue(const Class& type) {
  const std::string& name = type.name();
  constexpr std::string_view kOurs = "dev/offload/";
  return is_internal(type) || name.find("$$Lambda") != std::string::npos ||
         (name.starts_with(kOurs) && name.rfind('/') + 1 == kOurs.size());
}

/// Visits the function, and the callees of each one for which `visit` returns true.
template <class Visit>
void descend(const Activation& function, const Visit& visit) {
  if (!visit(function)) return;
  for (BlockId block = 0; block < function.reachable.size(); ++block) {
    if (!function.reachable[block]) continue;
    for (const std::vector<CallTarget>& call : function.fragments[block].calls) {
      for (const CallTarget& target : call) {
        if (!target.recurs) descend(*target.callee, visit);
      }
    }
  }
}

std::vector<TrapId> stops_in(const Activation& outermost) {
  std::vector<TrapId> stops;
  descend(outermost, [&](const Activation& function) {
    for (BlockId block = 0; block < function.reachable.size(); ++block) {
      if (!function.reachable[block]) continue;
      const Value& last = function.fragments[block].code.back();
      if (last.op == Op::kTrap) stops.push_back(last.number());
    }
    return true;
  });
  return stops;
}

}  // namespace

std::string user_methods(std::span<Activation* const> functions) {
  std::vector<std::string> names;
  const auto note = [&](const Activation& function) {
    if (is_glue(*function.method->owner)) return true;
    const int line = function.code->blocks[0].instructions[0].line;
    const std::string name = location(*function.method, line);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return false;
  };
  for (const Activation* function : functions) {
    if (function != nullptr) descend(*function, note);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<std::vector<TrapId>> dead_ends_of_user(const Activation& glue) {
  std::vector<std::vector<TrapId>> dead_ends;
  descend(glue, [&](const Activation& function) {
    if (is_internal(*function.method->owner)) return true;
    if (!function.can_return) dead_ends.push_back(stops_in(function));
    return false;
  });
  return dead_ends;
}

}  // namespace offload::compiler

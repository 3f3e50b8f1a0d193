#include "compiler/user_methods.hpp"

#include <algorithm>
#include <set>

#include "compiler/intrinsics.hpp"
#include "compiler/linker.hpp"

namespace offload::compiler {
namespace {

bool is_glue(const Class& type) {
  const std::string& name = type.name();
  constexpr std::string_view kOurs = "dev/offload/";
  return is_in_jdk(type) || name.find("$$Lambda") != std::string::npos ||
         (name.starts_with(kOurs) && name.rfind('/') + 1 == kOurs.size());
}

void find_user_methods(const Function& function, std::set<const Function*>& visited,
                       std::vector<std::string>& names) {
  if (function.blocks.empty() || !visited.insert(&function).second) return;
  if (!is_glue(*function.method->owner)) {
    const std::vector<Statement>& first = function.blocks[0].statements;
    const std::string name = location(*function.method, first.empty() ? 0 : first[0].line);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return;
  }
  for (const Function::Block& block : function.blocks) {
    for (const Statement& statement : block.statements) {
      const auto* call = std::get_if<op::Call>(&statement.op);
      if (call == nullptr || !block.reachable) continue;
      for (const op::Call::Target& target : call->targets) {
        find_user_methods(*target.function, visited, names);
      }
    }
  }
}

}  // namespace

std::string user_methods(std::span<const Function* const> functions) {
  std::set<const Function*> visited;
  std::vector<std::string> names;
  for (const Function* function : functions) {
    if (function != nullptr) find_user_methods(*function, visited, names);
  }
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

}  // namespace offload::compiler

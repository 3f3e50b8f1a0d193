#include "compiler/frontend/cold_code.hpp"

#include <fmt/format.h>

#include <utility>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

constexpr std::size_t kFirstAllowance = 1000;
constexpr std::size_t kLeastAllowance = 100;

std::string name_of_call(const Activation& callee) {
  const Method& caller = *callee.caller->method;
  return fmt::format("{}{}@{}", full_name(caller), caller.descriptor, callee.call_offset);
}

/// A hash table turns a bin into a tree only if its keys hash very badly.
bool is_rare(const Method& method) {
  return method.name == "treeifyBin" && is_in_jdk(*method.owner);
}

/// Ordinary arguments reach most of its paths.
bool is_math(const Class& type) {
  return type.name() == "java/lang/Math" || type.name() == "java/lang/StrictMath" ||
         type.name().starts_with("java/lang/FdLibm");
}

}  // namespace

bool ColdCode::tighten_in_jdk() {
  return std::exchange(allowance_in_jdk, kLeastAllowance) != kLeastAllowance;
}

bool ColdCode::tighten() {
  if (tighten_in_jdk()) return true;
  if (allowance == kLeastAllowance) return false;
  allowance = allowance ? kLeastAllowance : kFirstAllowance;
  return true;
}

void ColdCode::charge(Activation& callee, BlockId block_of_call) const {
  const Activation& caller = *callee.caller;
  const bool in_jdk = is_in_jdk(*caller.method->owner) && !is_math(*caller.method->owner) &&
                      is_in_jdk(*callee.method->owner);
  const bool rare = is_rare(*callee.method);
  if (allowance || is_library(*callee.method->owner)) callee.cold_call = caller.cold_call;
  const bool may_be_cold = callee.cold_call == nullptr && (allowance || in_jdk) &&
                           caller.code->is_conditional(block_of_call);
  if ((rare || may_be_cold) && !reached.contains(name_of_call(callee))) {
    callee.cold_call = &callee;
    callee.allowance = rare ? 0 : in_jdk ? allowance_in_jdk : allowance.value_or(0);
  }
  if (callee.cold_call == nullptr) return;
  std::size_t& left = callee.cold_call->allowance;
  if (callee.code->instruction_count <= left) {
    left -= callee.code->instruction_count;
    return;
  }
  std::set<std::string> calls;
  for (const Activation* step = &callee; step->caller != nullptr; step = step->caller)
    calls.insert(name_of_call(*step));
  throw Unreached(std::move(calls));
}

}  // namespace offload::compiler

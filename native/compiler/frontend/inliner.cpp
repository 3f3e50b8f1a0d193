#include "compiler/frontend/inliner.hpp"

#include "compiler/classfile/linker.hpp"

namespace offload::compiler {

ValueId Inliner::call(const Value& call, const std::vector<CallTarget>& targets) {
  const bool has_result = call.type != Type::kVoid;
  if (targets.empty()) return has_result ? function_.constant(call.type, 0) : kNone;

  const BlockId after = function_.add_block();
  for (const CallTarget& target : targets) {
    if (&target == &targets.back()) break;
    Value test{.op = Op::kHasClass, .type = Type::kInt, .operands = {call.operands[0]}};
    for (const int id : target.class_ids)
      test.operands.push_back(function_.constant(Type::kInt, id));
    test.site = call.site;
    append({.op = Op::kBranch, .operands = {append(std::move(test))}, .site = call.site});
    const BlockId chosen = function_.add_block();
    const BlockId otherwise = function_.add_block();
    function_.blocks[block_].edges = {{chosen}, {otherwise}};
    block_ = chosen;
    enter(*target.callee, call, after);
    block_ = otherwise;
  }
  enter(*targets.back().callee, call, after);
  block_ = after;
  return has_result ? function_.add_parameter(after, call.type, call.points_to) : kNone;
}

void Inliner::enter(const Activation& callee, const Value& call, BlockId after) {
  std::vector<BlockId> blocks;
  blocks.reserve(callee.reachable.size());
  for (const bool reachable : callee.reachable) {
    blocks.push_back(reachable ? function_.add_block() : kNone);
  }
  Edge entry{blocks[0]};
  for (const std::size_t index : callee.live_arguments) {
    entry.arguments.push_back(call.operands[index]);
  }
  function_.end_with_jump(block_, std::move(entry), call.site);
  for (BlockId id = 0; id < blocks.size(); ++id) {
    if (blocks[id] == kNone) continue;
    block_ = blocks[id];
    copy(callee, callee.fragments[id], blocks, after);
  }
}

void Inliner::copy(const Activation& callee, const Fragment& fragment,
                   const std::vector<BlockId>& blocks, BlockId after) {
  std::vector<ValueId> copies;
  for (Value value : fragment.code) {
    for (ValueId& operand : value.operands) operand = copies[operand];
    value.site = site(callee, static_cast<int>(value.site));
    if (value.op == Op::kTrap) stops_.push_back(value.number());
    if (value.op == Op::kReturn) {
      return function_.end_with_jump(block_, {after, value.operands}, value.site);
    }
    copies.push_back(value.op == Op::kConstant ? function_.constant(value.type, value.immediate)
                     : value.op == Op::kParameter
                         ? function_.add_parameter(block_, value.type, value.points_to)
                     : value.op == Op::kCall ? call(value, fragment.calls[value.number()])
                                             : append(value));
  }
  for (Edge edge : fragment.edges) {
    edge.to = blocks[edge.to];
    for (ValueId& argument : edge.arguments) argument = copies[argument];
    function_.blocks[block_].edges.push_back(std::move(edge));
  }
}

SiteId Inliner::site(const Activation& activation, int line) {
  const Method& method = *activation.method;
  const auto [entry, added] =
      sites_.try_emplace({&method, line, activation.recursive}, kernel_.sites.size());
  if (added) {
    kernel_.sites.push_back(
        {full_name(method), method.owner->source_file(), line, activation.recursive});
  }
  return entry->second;
}

}  // namespace offload::compiler

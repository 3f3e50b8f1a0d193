#include "compiler/frontend/inliner.hpp"

#include "compiler/classfile/linker.hpp"
#include "compiler/classfile/synthetic_class.hpp"
#include "compiler/frontend/substitutes.hpp"
#include "generated/launch_block.hpp"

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
    run(target, call, after);
    block_ = otherwise;
  }
  run(targets.back(), call, after);
  block_ = after;
  return has_result ? function_.add_parameter(after, call.type, call.points_to) : kNone;
}

void Inliner::send(std::int64_t variable, ValueId value, SiteId site) {
  append({.op = Op::kSend, .operands = {value}, .immediate = variable, .site = site});
}

ValueId Inliner::receive(std::int64_t variable, const Operand& like, SiteId site) {
  return append(
      {.op = Op::kReceive,
       .type = like.type,
       .immediate = variable,
       .points_to = like.type == Type::kReference ? kernel_.graph.intern(like.nodes) : nullptr,
       .site = site});
}

void Inliner::run(const CallTarget& target, const Value& call, BlockId after) {
  const Activation& callee = *target.callee;
  std::vector<ValueId> arguments;
  arguments.reserve(callee.live_arguments.size());
  for (const std::size_t index : callee.live_arguments) arguments.push_back(call.operands[index]);
  if (!callee.is_recursive) return enter(callee, arguments, call.site, after);

  if (!target.recurs) {
    recursions_[&callee] = {recursion_count_++, variable_count_};
    variable_count_ += 1 + std::ssize(arguments);
  }
  const auto [number, result] = recursions_.at(&callee);
  for (std::int64_t variable = result; const ValueId argument : arguments)
    send(++variable, argument, call.site);
  append({.op = target.recurs ? Op::kRecurse : Op::kEnter, .immediate = number, .site = call.site});
  const Operand returned = callee.result.value_or(Operand{.type = call.type});
  if (!target.recurs) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const Operand like{.type = function_[arguments[index]].type,
                         .nodes = callee.arguments[callee.live_arguments[index]]};
      arguments[index] = receive(result + 1 + static_cast<std::int64_t>(index), like, call.site);
    }
    const BlockId exit = function_.add_block();
    enter(callee, arguments, call.site, exit);
    recursions_.erase(&callee);
    block_ = exit;
    if (call.type != Type::kVoid) {
      send(result, function_.add_parameter(exit, call.type, call.points_to), call.site);
    }
    append({.op = Op::kLeave, .immediate = number, .site = call.site});
  }
  // The front end has written nothing after a call that never returns.
  if (!callee.can_return) {
    append({.op = Op::kTrap, .immediate = java::kLoopRunsOn, .site = call.site});
    return;
  }
  Edge onward{after};
  if (call.type != Type::kVoid) onward.arguments = {receive(result, returned, call.site)};
  function_.end_with_jump(block_, std::move(onward), call.site);
}

void Inliner::enter(const Activation& callee, const std::vector<ValueId>& arguments, SiteId site,
                    BlockId after) {
  std::vector<BlockId> blocks;
  blocks.reserve(callee.reachable.size());
  for (const bool reachable : callee.reachable) {
    blocks.push_back(reachable ? function_.add_block() : kNone);
  }
  function_.end_with_jump(block_, {blocks[0], arguments}, site);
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
  // Such code means nothing to the user.
  if (activation.caller != nullptr && (is_substitute(*method.owner) || is_synthetic(*method.owner)))
    return site(*activation.caller, activation.call_line);
  const bool recursive = !recursions_.empty();
  const auto [entry, added] = sites_.try_emplace({&method, line, recursive}, kernel_.sites.size());
  if (added)
    kernel_.sites.push_back({full_name(method), method.owner->source_file(), line, recursive});
  return entry->second;
}

}  // namespace offload::compiler

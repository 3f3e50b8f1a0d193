#include "compiler/cuda/function_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "compiler/analysis/loops.hpp"
#include "compiler/cuda/instruction_writer.hpp"
#include "compiler/cuda/source_text.hpp"

namespace offload::compiler {
namespace {

class FunctionWriter : Immovable {
 public:
  FunctionWriter(const Kernel& kernel, const Function& function)
      : kernel_(kernel),
        function_(function),
        loops_(function),
        names_(function.values.size()),
        outlasts_block_(function.values.size()),
        labels_(function.blocks.size()) {
    const std::vector<BlockId>& order = loops_.dominators().order();
    for (std::size_t label = 0; label < order.size(); ++label) {
      labels_[order[label]] = label;
      name_values(order[label]);
    }
  }

  std::string write() {
    std::vector<BlockId> blocks = loops_.dominators().order();
    for (const BlockId block : blocks) declare_variables(block);
    std::erase_if(blocks, [&](BlockId block) { return lies_in_lambda(block); });
    write_blocks(blocks);
    return std::move(text_);
  }

 private:
  void name_values(BlockId id) {
    const Block& block = function_.blocks[id];
    const auto note_use = [&](ValueId use) {
      if (function_[use].block != id) outlasts_block_[use] = true;
    };
    for (const ValueId parameter : block.parameters) {
      names_[parameter] = fmt::format("{}{}", id == 0 ? 'p' : 'v', named_++);
      outlasts_block_[parameter] = true;
    }
    for (const ValueId instruction : block.code) {
      const Value& value = function_[instruction];
      for_each_use(value, note_use);
      if (value.op == Op::kInput) {
        names_[instruction] = write_expression(kernel_, value, {});
      } else if (value.type != Type::kVoid) {
        names_[instruction] = fmt::format("v{}", named_++);
      }
    }
    for (const Edge& edge : block.edges) std::ranges::for_each(edge.arguments, note_use);
  }

  [[nodiscard]] std::string name(ValueId id) const {
    const Value& value = function_[id];
    if (value.op != Op::kConstant) return names_[id];
    return literal(value.type, value.immediate);
  }

  [[nodiscard]] std::vector<std::string> names(std::span<const ValueId> ids) const {
    std::vector<std::string> all(ids.size());
    std::ranges::transform(ids, all.begin(), [&](ValueId id) { return name(id); });
    return all;
  }

  void line(const std::string& statement) { text_ += indent_ + statement + "\n"; }

  /// C++ lets no `goto` pass a declaration with a value.
  void declare_variables(BlockId id) {
    const Block& block = function_.blocks[id];
    const auto declare = [&](ValueId variable) {
      const Value& value = function_[variable];
      if (value.op == Op::kReceive && passed_.insert(value.immediate).second)
        line(fmt::format("{} {};", type_name(value.type), variable_name(value)));
      if (!outlasts_block_[variable] || value.op == Op::kInput) return;
      std::string type = type_name(value.type);
      if (value.op == Op::kAccumulator) {
        type = fmt::format("Accumulator<{}, by_{}, {}>", type,
                           info(static_cast<Op>(value.immediate)).name,
                           function_.terminator(block.edges[0].to).immediate);
      }
      line(fmt::format("{} {};", type, name(variable)));
    };
    if (id != 0) std::ranges::for_each(block.parameters, declare);
    std::ranges::for_each(block.code, declare);
  }

  /// The body of a loop that runs in lanes is a lambda in its header.
  [[nodiscard]] bool lies_in_lambda(BlockId block) const {
    for (const Loop* loop = loops_.around(block); loop != nullptr; loop = loop->outer) {
      if (loop->header != block && runs_in_lanes(function_.terminator(loop->header).op))
        return true;
    }
    return false;
  }

  void write_blocks(std::span<const BlockId> blocks) {
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const BlockId block = blocks[index];
      const std::vector<BlockId>& ways_in = loops_.dominators().predecessors(block);
      const bool is_first = index == 0 && ways_in.size() <= 1;
      line(is_first ? "{" : fmt::format("b{}: {{", labels_[block]));
      indent_ += "  ";
      site_ = 0;
      for (const ValueId id : function_.blocks[block].code) write_instruction(id);
      indent_.resize(indent_.size() - 2);
      line("}");
    }
  }

  /// NVRTC 13.0 can move such a sum's constant across a widening, and then be out by 2^32.
  [[nodiscard]] bool flips_sign_bit(const Value& value) const {
    return value.type == Type::kInt &&
           (value.op == Op::kAdd || value.op == Op::kSub || value.op == Op::kBitXor) &&
           std::ranges::any_of(value.operands, [&](ValueId operand) {
             return function_.constant_of(operand) == std::numeric_limits<std::int32_t>::min();
           });
  }

  void write_instruction(ValueId id) {
    const Value& value = function_[id];
    if (value.op == Op::kInput) return;
    if (value.site != 0 && std::exchange(site_, value.site) != value.site) {
      const Site& site = kernel_.sites[value.site];
      line(comment(fmt::format("{}({})", site.method, site.place())));
    }
    if (value.effect() == Effect::kTerminator) return write_terminator(value);
    if (value.op == Op::kEnter || value.op == Op::kRecurse || value.op == Op::kLeave)
      return write_recursion(value);

    std::string expression = write_expression(kernel_, value, names(value.operands));
    if (flips_sign_bit(value)) expression = fmt::format("kept_apart({})", expression);
    const bool always = value.predicate == kNone;
    if (value.type == Type::kVoid) {
      return line(always ? expression + ";"
                         : fmt::format("if ({}) {};", name(value.predicate), expression));
    }
    const std::string type = type_name(value.type);
    if (!always)
      expression = fmt::format("{} ? {} : {}{{}}", name(value.predicate), expression, type);
    line(fmt::format("{}{} = {};", outlasts_block_[id] ? "" : "const " + type + " ", name(id),
                     expression));
    if (value.op != Op::kNewObject) return;
    const Node& node = kernel_.graph.nodes()[value.number()];
    for (const std::string& statement : write_clearing(kernel_, node, name(id))) line(statement);
  }

  /// A frame ends with the label of its call's block, or with 0 for the first call.
  void write_recursion(const Value& value) {
    const std::string_view memory = memory_name(kernel_.arena_memory());
    if (value.op == Op::kEnter) {
      line(fmt::format("push_frame<{}>(t, 0);", memory));
      return line(fmt::format("method{}:;", value.immediate));
    }
    if (value.op == Op::kRecurse) {
      const std::size_t label = labels_[value.block];
      std::string kept;
      for (const ValueId id : value.operands) kept += ", " + name(id);
      line(fmt::format("push_frame<{}>(t, {}{});", memory, label, kept));
      line(fmt::format("goto method{};", value.immediate));
      return line(fmt::format("resume{}: restore<{}>(t{});", label, memory, kept));
    }
    line(fmt::format("switch (pop_frame<{}>(t)) {{", memory));
    for (const ValueId id : function_.instructions()) {
      const Value& call = function_[id];
      if (call.op == Op::kRecurse && call.immediate == value.immediate)
        line(fmt::format("  case {0}: goto resume{0};", labels_[call.block]));
    }
    line("}");
  }

  /// The parameters take their arguments all at once.
  [[nodiscard]] std::string jump(BlockId from, const Edge& edge) const {
    if (runs_in_lanes(function_.terminator(edge.to).op) && lies_in_lambda(from)) return "return;";
    const std::vector<ValueId>& parameters = function_.blocks[edge.to].parameters;
    std::string copies;
    std::string assignments;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Value& argument = function_[edge.arguments[index]];
      std::string value = name(edge.arguments[index]);
      if (argument.op == Op::kParameter && argument.block == edge.to) {
        copies += fmt::format("const auto old{} = {}; ", index, value);
        value = fmt::format("old{}", index);
      }
      assignments += fmt::format("{} = {}; ", name(parameters[index]), value);
    }
    const std::string onward = fmt::format("goto b{};", labels_[edge.to]);
    return parameters.empty() ? onward : fmt::format("{{ {}{}{} }}", copies, assignments, onward);
  }

  void write_terminator(const Value& value) {
    const std::vector<Edge>& edges = function_.blocks[value.block].edges;
    const std::vector<std::string> operands = names(value.operands);
    if (value.op == Op::kBranch) {
      line(fmt::format("if ({}) {}", operands[0], jump(value.block, edges[0])));
    } else if (value.op == Op::kSwitch) {
      line(fmt::format("switch ({}) {{", operands[0]));
      for (std::size_t key = 1; key < operands.size(); ++key) {
        line(fmt::format("  case {}: {}", operands[key], jump(value.block, edges[key - 1])));
      }
      line("}");
    } else if (runs_in_lanes(value.op)) {
      write_loop_in_lanes(value, operands);
    } else if (value.op == Op::kTrap) {
      line(fmt::format("trap(t, {});", value.immediate));
    } else if (value.op != Op::kJump) {
      if (!operands.empty()) line(fmt::format("out = {};", operands[0]));
      line(value.op == Op::kReturn ? "return true;" : "return false;");
    }
    if (!edges.empty()) line(jump(value.block, edges.back()));
  }

  void write_loop_in_lanes(const Value& header, std::span<const std::string> operands) {
    const bool shares = header.op == Op::kShare;
    const std::string start = shares ? fmt::format("share<{}>", header.immediate)
                              : header.op == Op::kSpread ? "spread_loop"
                                                         : "kept.spread_loop";
    const std::size_t before_body = shares ? 1 : operands.size();
    line(fmt::format("{}(t, {}, JAVA_ITERATION {{", start,
                     fmt::join(operands.first(before_body), ", ")));
    write_blocks(std::span(loops_.around(header.block)->blocks).subspan(1));
    line(shares ? fmt::format("}}, {});", fmt::join(operands.subspan(1), ", ")) : "});");
  }

  const Kernel& kernel_;
  const Function& function_;
  const Loops loops_;
  std::vector<std::string> names_;
  std::vector<bool> outlasts_block_;
  std::vector<std::size_t> labels_;
  /// The variables of recursive methods that have been declared.
  std::set<std::int64_t> passed_;
  std::size_t named_ = 0;
  std::string text_;
  std::string indent_ = "    ";
  SiteId site_ = 0;
};

}  // namespace

std::string write_body(const Kernel& kernel, const Function& function) {
  return FunctionWriter(kernel, function).write();
}

}  // namespace offload::compiler

#include "compiler/index_analysis.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

namespace offload::compiler {
namespace {

// No index is larger, and a hash function would grow without end.
constexpr std::size_t kMostTerms = 16;
constexpr std::size_t kMostFactors = 4;

bool is_small(const Polynomial& value) {
  return value.terms().size() <= kMostTerms &&
         std::ranges::all_of(value.terms(),
                             [](const auto& term) { return term.first.size() <= kMostFactors; });
}

std::optional<Polynomial> int_arithmetic(std::string_view function,
                                         const std::vector<Polynomial>& arguments) {
  if (function == "add") return arguments[0] + arguments[1];
  if (function == "sub") return arguments[0] - arguments[1];
  if (function == "mul") return arguments[0] * arguments[1];
  if (function == "neg") return Polynomial() - arguments[0];
  if (function != "shl") return std::nullopt;
  const std::optional<std::int64_t> count = arguments[1].constant();
  if (!count) return std::nullopt;
  return arguments[0] * Polynomial(std::int64_t{1} << (*count & 31));
}

std::optional<std::int64_t> most_turns_of(const Counting& counting, const Polynomial& start,
                                          const Polynomial& distance) {
  const std::optional<std::int64_t> length = distance.constant();
  if (!length || *length < 0) return std::nullopt;
  const std::int64_t turns = (*length + std::abs(counting.step) - 1) / std::abs(counting.step);
  if (!counting.can_wrap()) return turns;
  const std::optional<std::int64_t> first = start.constant();
  const bool ends =
      first && turns > 0 && std::in_range<std::int32_t>(*first + turns * counting.step);
  return ends ? std::optional(turns) : std::nullopt;
}

/// Goes through the code once, in its order. What a loop assigns is unknown at its head.
class IndexWalk : Immovable {
 public:
  IndexWalk(ObjectGraph& graph, const Layout& layout, IndexAnalysis& out)
      : graph_(graph), layout_(layout), out_(out) {}

  Polynomial call(const Function& function, const std::vector<Polynomial>& arguments) {
    const auto shapes = loop_shapes(function);
    out_.complete &= shapes.has_value();
    if (!shapes) return unknown();

    std::map<BlockId, std::vector<Values>> ways_in{{0, {Values()}}};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      ways_in[0][0].emplace(function.parameters[index], arguments[index]);
    }
    Values callers = std::move(values_);
    const Loop* const callers_loop = loop_;
    std::set<Polynomial> results;
    while (!ways_in.empty()) {
      const auto next = ways_in.extract(ways_in.begin());
      const BlockId id = next.key();
      while (loop_ != callers_loop && !loop_->shape.contains(id)) loop_ = loop_->outer;
      values_ = merged(next.mapped());
      const Function::Block& block = function.blocks[id];
      const auto shape = shapes->find(id);
      const Loop* opened = shape == shapes->end() ? nullptr : &open(function, shape->second);
      if (opened == nullptr) run(block);
      if (const auto* end = std::get_if<op::Return>(&block.statements.back().op)) {
        results.insert(value(end->value));
      }
      std::erase_if(
          values_, [](const auto& known) { return known.first.kind == Operand::Kind::kTemporary; });
      for (const BlockId to : block.successors) {
        if (to > id) ways_in[to].push_back(passed_on(opened, to));
      }
    }
    values_ = std::move(callers);
    loop_ = callers_loop;
    return results.size() == 1 ? *results.begin() : unknown();
  }

  Polynomial unknown() { return Polynomial::of(unknown_atom()); }

 private:
  AtomId unknown_atom() {
    Atom& atom = out_.atoms.emplace_back();
    for (const Loop* loop = loop_; loop != nullptr; loop = loop->outer) atom.varies_in.insert(loop);
    return out_.atoms.size() - 1;
  }

  /// The result of something that always gives the same for the same arguments.
  AtomId pure(std::string_view function, Type type, const std::vector<Polynomial>& arguments,
              const void* subject = nullptr) {
    const auto [entry, added] =
        pure_atoms_.try_emplace({function, type, subject, arguments}, out_.atoms.size());
    if (added) {
      Atom atom;
      for (const Polynomial& argument : arguments) atom.varies_in.merge(out_.varies_in(argument));
      out_.atoms.push_back(std::move(atom));
    }
    return entry->second;
  }

  Values merged(const std::vector<Values>& ways) {
    Values all = ways.front();
    for (const Values& way : ways | std::views::drop(1)) {
      std::erase_if(all, [&](const auto& known) { return !way.contains(known.first); });
      for (auto& [variable, known] : all) {
        if (known != way.at(variable)) known = unknown();
      }
    }
    return all;
  }

  /// Runs the loop's head.
  const Loop& open(const Function& function, const LoopShape& shape) {
    Loop& loop = out_.loops.emplace_back(Loop{&function, shape, loop_});
    loop_ = &loop;
    const Polynomial start = shape.counting ? value(shape.counting->counter) : Polynomial();
    for (auto& [variable, known] : values_) {
      if (shape.assigned.contains(variable)) known = unknown();
    }
    heads_.push_back(&loop);
    run(function.blocks[shape.head]);
    heads_.pop_back();
    if (!shape.counting) return loop;

    const Counting& counting = *shape.counting;
    const Polynomial bound = value(counting.bound);
    if (out_.varies_in(bound).contains(&loop)) return loop;
    const Polynomial distance = (counting.step > 0 ? bound - start : start - bound) +
                                Polynomial(counting.inclusive ? 1 : 0);
    Values variables = values_;
    variables[VariableId(counting.counter)] = start;
    loop.counter = {unknown_atom(), start, distance, most_turns_of(counting, start, distance),
                    std::move(variables)};
    return loop;
  }

  /// Only past the test is a counter known to be short of its bound.
  Values passed_on(const Loop* opened, BlockId to) const {
    Values values = values_;
    if (opened == nullptr) return values;
    const std::optional<Counting>& counting = opened->shape.counting;
    if (counting && opened->counter && to == counting->body) {
      values[VariableId(counting->counter)] = Polynomial::of(opened->counter->atom);
    }
    return values;
  }

  void run(const Function::Block& block) {
    for (const Statement& statement : block.statements) {
      std::visit([this](const auto& op) { this->run(op); }, statement.op);
    }
  }

  Polynomial value(const Operand& operand) {
    if (operand.kind == Operand::Kind::kConstant) {
      if (operand.type == Type::kInt) return Polynomial(operand.number);
      const std::vector halves{Polynomial(operand.number), Polynomial(operand.number >> 32)};
      return Polynomial::of(pure("constant", operand.type, halves));
    }
    if (operand.kind == Operand::Kind::kStatics) return {};
    if (operand.kind == Operand::Kind::kApply) {
      const std::vector<Polynomial> arguments = values(operand.arguments);
      const std::optional<Polynomial> result =
          operand.type == Type::kInt ? int_arithmetic(operand.function, arguments) : std::nullopt;
      if (result && is_small(*result)) return *result;
      return Polynomial::of(pure(operand.function, operand.type, arguments));
    }
    const auto known = values_.find(VariableId(operand));
    Polynomial result = known == values_.end() ? unknown() : known->second;
    for (Loop* head : heads_) head->plain_head &= !out_.varies_in(result).contains(head);
    return result;
  }

  std::vector<Polynomial> values(const std::vector<Operand>& operands) {
    std::vector<Polynomial> all;
    all.reserve(operands.size());
    for (const Operand& operand : operands) all.push_back(value(operand));
    return all;
  }

  void set(const Operand& variable, Polynomial known) {
    for (Loop* head : heads_) head->plain_head &= !out_.varies_in(known).contains(head);
    values_.insert_or_assign(VariableId(variable), std::move(known));
  }

  Access& note(const Operand& object, bool writes) {
    for (Loop* head : heads_) head->plain_head &= !writes;
    return out_.accesses.emplace_back(
        Access{nullptr, graph_.nodes_in(object.nodes), writes, loop_, value(object)});
  }

  const Access& note_element(const op::Element& element, bool writes) {
    Access& access = note(element.array, writes);
    access.element = &element;
    access.index = value(element.index);
    return access;
  }

  void run(const op::Assign& op) { set(op.target, value(op.value)); }
  void run(const op::Require& op) { value(op.condition); }
  void run(const op::Store& op) { note_element(op.to, true); }
  void run(const op::SortRange& op) { note(op.from.array, true); }
  void run(const op::PutField& op) { note(op.object, true); }

  void run(const op::CopyRange& op) {
    note(op.from.array, false);
    note(op.to.array, true);
  }

  void run(const op::Load& op) {
    const Access& access = note_element(op.from, false);
    set(op.result, layout_.may_change(access.nodes, nullptr)
                       ? unknown()
                       : Polynomial::of(pure("load", op.from.type, {access.array, access.index})));
  }

  void run(const op::GetField& op) {
    const std::vector<Node*> nodes = graph_.nodes_in(op.object.nodes);
    const Polynomial object = value(op.object);
    if (layout_.may_change(nodes, op.field)) return set(op.result, unknown());
    const AtomId atom = pure("field", op.result.type, {object}, op.field);
    if (op.field->type() == Type::kInt && nodes.size() == 1 && out_.atoms[atom].varies_in.empty()) {
      out_.atoms[atom].input = graph_.slot(*nodes[0], *op.field).input;
    }
    set(op.result, Polynomial::of(atom));
  }

  void run(const op::New& op) {
    for (Loop* head : heads_) head->plain_head = false;
    for (const Node* node : op.nodes) out_.allocations[node] = loop_;
    set(op.result, unknown());
  }

  void run(const op::Call& op) {
    const std::vector<Polynomial> arguments = values(op.arguments);
    std::set<Polynomial> results;
    for (const op::Call::Target& target : op.targets)
      results.insert(call(*target.function, arguments));
    if (op.result.type != Type::kVoid)
      set(op.result, results.size() == 1 ? *results.begin() : unknown());
  }

  void run(const auto& /*leaves_the_block*/) {}

  ObjectGraph& graph_;
  const Layout& layout_;
  IndexAnalysis& out_;
  std::map<std::tuple<std::string_view, Type, const void*, std::vector<Polynomial>>, AtomId>
      pure_atoms_;
  Values values_;
  const Loop* loop_ = nullptr;
  /// The loops whose heads are being run.
  std::vector<Loop*> heads_;
};

}  // namespace

bool lies_in(const Loop* inner, const Loop& outer) {
  while (inner != nullptr && inner != &outer) inner = inner->outer;
  return inner != nullptr;
}

std::set<const Loop*> IndexAnalysis::varies_in(const Polynomial& value) const {
  std::set<const Loop*> all;
  for (const auto& [factors, coefficient] : value.terms()) {
    for (const AtomId atom : factors)
      all.insert(atoms[atom].varies_in.begin(), atoms[atom].varies_in.end());
  }
  return all;
}

IndexRange IndexAnalysis::over_short_loops(const Polynomial& index, std::int64_t limit) const {
  IndexRange range{index};
  // A loop may start from the counter of an earlier one.
  for (const Loop& loop : std::views::reverse(loops)) {
    if (!loop.shape.counting || !loop.counter) continue;
    const Loop::Counter& counter = *loop.counter;
    const std::int64_t turns = counter.most_turns.value_or(limit);
    const std::int64_t coefficient = range.first.coefficient({counter.atom});
    if (coefficient == 0 || turns >= limit) continue;
    const std::int64_t travel = std::max<std::int64_t>(turns - 1, 0) * loop.shape.counting->step;
    if (!std::in_range<std::int32_t>(travel) ||
        !std::in_range<std::int32_t>(travel * coefficient)) {
      continue;
    }
    range.first += Polynomial(coefficient) * (counter.start - Polynomial::of(counter.atom));
    (travel * coefficient < 0 ? range.least : range.most) += travel * coefficient;
  }
  return range;
}

IndexAnalysis analyse_indices(ObjectGraph& graph, const Layout& layout, const Pipeline& pipeline,
                              const std::vector<const Function*>& functions) {
  IndexAnalysis analysis;
  IndexWalk walk(graph, layout, analysis);
  Polynomial element = !pipeline.from_array && pipeline.source == Type::kInt
                           ? Polynomial::of(IndexAnalysis::kElement)
                           : walk.unknown();
  for (std::size_t stage = 0; stage < functions.size(); ++stage) {
    const Step step = pipeline.stages[stage].step;
    if (step == Step::kWiden) element = walk.unknown();
    if (functions[stage] == nullptr) continue;
    const Polynomial receiver = walk.unknown();
    const Polynomial result =
        walk.call(*functions[stage], step >= Step::kReduce
                                         ? std::vector{receiver, walk.unknown(), walk.unknown()}
                                         : std::vector{receiver, element});
    if (step == Step::kMap) element = result;
  }
  return analysis;
}

}  // namespace offload::compiler

#include "compiler/lanes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace offload::compiler {
namespace {

// A loop that is known to be shorter, as over a pixel's channels, stays within a turn.
constexpr std::int64_t kShortLoop = 16;
constexpr std::int64_t kWidestStride = 1 << 16;
// The kernel has two copies of the loop's body for each, so only a small one gets them.
constexpr int kTurnsAtOnce = 4;
constexpr std::ptrdiff_t kMostAccessesToCopy = 32;

/// Why the loops stay with one thread.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr const char* kTurnsMeet = "two turns may use the same element of a written array";

bool is_shared(const Node* node) { return !node->is_new(); }

std::string place_of(const Loop& loop) {
  return fmt::format("{}:{}", loop.function->method->owner->source_file(),
                     loop.function->blocks[loop.shape.head].statements.back().line);
}

int depth_of(const Loop* loop) { return loop == nullptr ? 0 : 1 + depth_of(loop->outer); }

bool always_ends(const Loop& loop) {
  return loop.shape.counting && loop.counter &&
         (!loop.shape.counting->can_wrap() || loop.counter->most_turns);
}

/// The constant term is rounded, and any other must leave no remainder.
Polynomial divided(const Polynomial& value, std::int64_t divisor) {
  Polynomial quotient;
  for (const auto& [factors, coefficient] : value.terms()) {
    if (!factors.empty() && coefficient % divisor != 0) throw Obstacle(kTurnsMeet);
    quotient += Polynomial(coefficient / divisor, factors);
  }
  return quotient;
}

Operand int_operation(std::string_view function, Operand left, Operand right) {
  return Operand::apply(function, Type::kInt, {std::move(left), std::move(right)});
}

class LanePlanner : Immovable {
 public:
  LanePlanner(const IndexAnalysis& analysis, const Layout& layout)
      : analysis_(analysis), layout_(layout) {
    for (const Access& access : analysis.accesses) {
      for (const Node* node : access.nodes) {
        if (access.writes && is_shared(node)) written_types_.insert(node->element_type);
      }
    }
  }

  /// Whether the node's objects may be among those that the code writes.
  [[nodiscard]] bool may_be_written(Node* node) const {
    return is_shared(node) && written_types_.contains(node->element_type) &&
           (!node->is_array() || layout_.may_change({node}, nullptr));
  }

  /// Throws Obstacle.
  Lanes plan(InnerLoop& facts) {
    for (const Access& access : analysis_.accesses) {
      if (std::ranges::any_of(access.nodes, [&](Node* node) { return may_be_written(node); })) {
        assign_to_lanes(access);
      }
    }
    Lanes lanes;
    for (const auto& [loop, turns] : spread_) {
      check_turns_are_apart(*loop);
      lanes.loops.emplace(Lanes::Head(loop->function, loop->shape.head), turns.written);
    }
    for (const Loop& loop : analysis_.loops) {
      if (!spread_.contains(&loop) && !always_ends(loop))
        lanes.open_ended.emplace(loop.function, loop.shape.head);
    }
    describe(facts);
    // That reorders a lane's turns, so an endless one could come before the one that throws.
    if (!facts.repeats_loops && lanes.open_ended.empty()) keep_in_register(lanes);
    return lanes;
  }

 private:
  struct Turns {
    Loop::Counter counter;
    Polynomial shift;
    Lanes::SpreadLoop written;
  };

  /// Lane `n` owns `origin + stride * n + least` to `origin + stride * n + most`, in all the arrays
  /// of one type, since any two that are written may be the same.
  struct Ownership {
    Polynomial origin;
    std::int64_t stride;
    std::int64_t least;
    std::int64_t most;
  };

  void assign_to_lanes(const Access& access) {
    if (access.element == nullptr) throw Obstacle("the code writes a field, or copies or sorts");
    const IndexRange range = analysis_.over_short_loops(access.index, kShortLoop);
    const std::set<const Loop*> varies_in = analysis_.varies_in(range.first);
    const Loop* loop = access.loop;
    while (loop != nullptr && !varies_in.contains(loop)) loop = loop->outer;
    if (access.loop == nullptr) throw Obstacle("a written array is also used outside the loop");
    if (loop == nullptr) throw Obstacle(kTurnsMeet);
    if (loop->shape.leaves_early) throw Obstacle("it can end early");
    if (!loop->shape.counting || !loop->counter || !loop->plain_head) {
      throw Obstacle("it does not count in equal steps to a fixed bound");
    }

    const Counting& counting = *loop->shape.counting;
    const Loop::Counter& counter = *loop->counter;
    const std::int64_t coefficient = range.first.coefficient({counter.atom});
    const std::int64_t stride = coefficient * counting.step;
    const Polynomial in_first_turn =
        range.first + Polynomial(coefficient) * (counter.start - Polynomial::of(counter.atom));
    if (loop->shape.carries) throw Obstacle("a variable carries a value out of a turn");
    if (stride == 0 || std::abs(stride) > kWidestStride ||
        analysis_.varies_in(in_first_turn).contains(loop)) {
      throw Obstacle(kTurnsMeet);
    }

    const Type type = access.element->type;
    if (!spread_.contains(loop)) {
      const auto known = owners_.find(type);
      const auto [shift, operand] =
          known == owners_.end()
              ? free_shift(divided(varying_part(in_first_turn), stride), counter)
              : exact_shift(divided(in_first_turn - known->second.origin, stride), counter);
      spread_.emplace(loop, Turns{counter, shift, {counting, operand, 1}});
    }
    Turns& turns = spread_.at(loop);
    turns.written.stride = std::max(turns.written.stride, std::abs(stride));
    claim(type,
          {in_first_turn - Polynomial(stride) * turns.shift, stride, range.least, range.most});
    assigned_.emplace_back(&access, loop);
  }

  void claim(Type type, const Ownership& wanted) {
    Ownership& owned = owners_.try_emplace(type, wanted).first->second;
    const std::optional<std::int64_t> offset = (wanted.origin - owned.origin).constant();
    if (!offset || wanted.stride != owned.stride || !analysis_.varies_in(owned.origin).empty()) {
      throw Obstacle(kTurnsMeet);
    }
    owned.least = std::min(owned.least, *offset + wanted.least);
    owned.most = std::max(owned.most, *offset + wanted.most);
    if (owned.most - owned.least >= std::abs(owned.stride)) throw Obstacle(kTurnsMeet);
  }

  [[nodiscard]] Polynomial varying_part(const Polynomial& value) const {
    Polynomial part;
    for (const auto& [factors, coefficient] : value.terms()) {
      const Polynomial term(coefficient, factors);
      if (!analysis_.varies_in(term).empty()) part += term;
    }
    return part;
  }

  using Shift = std::pair<Polynomial, Operand>;

  static Operand operand_of(const VariableId& variable) {
    return {variable.kind, variable.type, variable.number};
  }

  /// A shift that differs from `wanted` only by what never changes.
  [[nodiscard]] Shift free_shift(const Polynomial& wanted, const Loop::Counter& counter) const {
    for (const auto& [variable, value] : counter.variables) {
      if (variable.type == Type::kInt && !wanted.constant() && varying_part(value) == wanted) {
        return {value, operand_of(variable)};
      }
    }
    return exact_shift(wanted, counter);
  }

  /// Makes it from what there is at the loop's head.
  [[nodiscard]] Shift exact_shift(const Polynomial& wanted, const Loop::Counter& counter) const {
    const auto operand_for = [&](AtomId atom) -> Operand {
      for (const auto& [variable, value] : counter.variables) {
        if (variable.type == Type::kInt && value == Polynomial::of(atom))
          return operand_of(variable);
      }
      const std::optional<std::size_t> input = analysis_.atoms[atom].input;
      if (!input) throw Obstacle(kTurnsMeet);
      return {Operand::Kind::kInput, Type::kInt, static_cast<std::int64_t>(*input)};
    };
    Operand sum = Operand::constant(Type::kInt, wanted.coefficient({}));
    for (const auto& [factors, coefficient] : wanted.terms()) {
      if (factors.empty()) continue;
      Operand term = Operand::constant(Type::kInt, coefficient);
      for (const AtomId atom : factors) term = int_operation("mul", term, operand_for(atom));
      sum = int_operation("add", sum, term);
    }
    return {wanted, sum};
  }

  /// The spread loop that `loop` is or lies in, or null.
  [[nodiscard]] const Loop* spread_round(const Loop* loop) const {
    while (loop != nullptr && !spread_.contains(loop)) loop = loop->outer;
    return loop;
  }

  [[nodiscard]] bool holds_a_spread_loop(const Loop& loop) const {
    return std::ranges::any_of(spread_,
                               [&](const auto& other) { return lies_in(other.first, loop); });
  }

  void check_turns_are_apart(const Loop& loop) const {
    if (spread_round(loop.outer) != nullptr) throw Obstacle(kTurnsMeet);
    const auto is_older = [&](const Node* node) {
      const auto made = analysis_.allocations.find(node);
      return made != analysis_.allocations.end() && !lies_in(made->second, loop);
    };
    for (const Access& access : analysis_.accesses) {
      if (access.writes && lies_in(access.loop, loop) &&
          std::ranges::any_of(access.nodes, is_older)) {
        throw Obstacle("its turns change an object that was made before them");
      }
    }
  }

  [[nodiscard]] bool repeats_loops() const {
    const auto is_repeated = [&](const Loop& loop) {
      const bool is_short =
          loop.counter && loop.counter->most_turns.value_or(kShortLoop) < kShortLoop;
      return !is_short && spread_round(&loop) == nullptr && !holds_a_spread_loop(loop);
    };
    const auto is_repeated_array = [&](const auto& made) {
      return made.first->is_array() && spread_round(made.second) == nullptr &&
             made.first->constant_length.value_or(kShortLoop) >= kShortLoop;
    };
    return std::ranges::any_of(analysis_.loops, is_repeated) ||
           std::ranges::any_of(analysis_.allocations, is_repeated_array);
  }

  /// The deepest loop should do most of the work.
  void describe(InnerLoop& facts) const {
    const Loop* loop = std::ranges::max(assigned_, {}, [](const auto& entry) {
                         return depth_of(entry.first->loop);
                       }).second;
    const Turns& turns = spread_.at(loop);
    facts = {.place = place_of(*loop),
             .repeats_loops = repeats_loops(),
             .step = std::abs(turns.written.counting.step),
             .stride = turns.written.stride};
    InnerLoop::Distance distance{turns.counter.distance.coefficient({})};
    for (const auto& [factors, coefficient] : turns.counter.distance.terms()) {
      if (factors.empty()) continue;
      const std::optional<std::size_t> input = analysis_.atoms[factors[0]].input;
      if (factors.size() > 1 || !input) return;
      distance.inputs.emplace_back(*input, coefficient);
    }
    facts.distance = std::move(distance);
  }

  void keep_in_register(Lanes& lanes) const {
    const Access& first = *assigned_.front().first;
    const auto is_the_same = [&](const auto& entry) {
      const auto& [access, loop] = entry;
      const Turns& turns = spread_.at(loop);
      return access->array == first.array && turns.shift == Polynomial() &&
             std::ranges::all_of(access->nodes, is_shared);
    };
    const auto writes_again = [](const auto& entry) {
      return entry.first->writes && depth_of(entry.first->loop) > 1;
    };
    const Ownership& owned = owners_.begin()->second;
    if (owners_.size() > 1 || owned.least != owned.most ||
        !analysis_.varies_in(first.array).empty() || !std::ranges::all_of(assigned_, is_the_same) ||
        std::ranges::none_of(assigned_, writes_again)) {
      return;
    }
    if (has_small_turns()) lanes.kept_at_once = kTurnsAtOnce;
    lanes.kept_type = first.element->type;
    for (const auto& [access, loop] : assigned_) {
      lanes.kept.insert(access->element);
      lanes.kept_arrays.insert(lanes.kept_arrays.end(), access->nodes.begin(), access->nodes.end());
    }
    for (const Loop& loop : analysis_.loops) {
      if (is_finite(loop) && holds_a_spread_loop(loop) && !spread_.contains(&loop)) {
        lanes.finite.emplace(loop.function, loop.shape.head);
      }
    }
  }

  [[nodiscard]] bool has_small_turns() const {
    const auto loop_in_turn = [&](const Loop& loop) { return spread_round(loop.outer) != nullptr; };
    const auto in_turn = [&](const Access& access) { return spread_round(access.loop) != nullptr; };
    return std::ranges::none_of(analysis_.loops, loop_in_turn) &&
           std::ranges::count_if(analysis_.accesses, in_turn) <= kMostAccessesToCopy;
  }

  /// A callee's loads are not checked at once, as those of such a head are. And a caller's are
  /// settled in the block before the head, so there must be one.
  static bool is_finite(const Loop& loop) {
    const auto calls = [](const Statement& statement) {
      return std::holds_alternative<op::Call>(statement.op);
    };
    return always_ends(loop) && loop.shape.head != 0 &&
           std::ranges::none_of(loop.function->blocks[loop.shape.head].statements, calls);
  }

  const IndexAnalysis& analysis_;
  const Layout& layout_;
  /// Void stands for fields.
  std::set<Type> written_types_;
  std::map<const Loop*, Turns> spread_;
  std::map<Type, Ownership> owners_;
  /// Each access to memory that may be written, and its spread loop.
  std::vector<std::pair<const Access*, const Loop*>> assigned_;
};

}  // namespace

LanePlan plan_lanes(const IndexAnalysis& analysis, const Layout& layout, const Pipeline& pipeline,
                    const Place& source) {
  const auto write = std::ranges::find_if(analysis.accesses, [](const Access& access) {
    return access.writes && access.loop != nullptr && std::ranges::any_of(access.nodes, is_shared);
  });
  if (!analysis.complete || write == analysis.accesses.end()) return {};

  InnerLoop facts{place_of(*write->loop)};
  LanePlanner planner(analysis, layout);
  try {
    if (pipeline.terminal().step != Step::kForEach) throw Obstacle("the call is not a forEach");
    if (std::ranges::any_of(source.found,
                            [&](Node* node) { return planner.may_be_written(node); })) {
      throw Obstacle("the stream's own array may be written");
    }
    Lanes lanes = planner.plan(facts);
    return {std::move(facts), std::move(lanes)};
  } catch (const Obstacle& obstacle) {
    facts.obstacle = obstacle.what();
    return {std::move(facts)};
  }
}

}  // namespace offload::compiler

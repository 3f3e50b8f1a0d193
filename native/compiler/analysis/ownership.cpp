#include "compiler/analysis/ownership.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "compiler/analysis/scratch.hpp"

namespace offload::compiler {
namespace {

constexpr std::int64_t kWidestStride = 1 << 16;

/// The constant term is rounded, and any other must leave no remainder.
Polynomial divided(const Polynomial& value, std::int64_t divisor) {
  Polynomial quotient;
  for (const auto& [factors, coefficient] : value.terms()) {
    if (!factors.empty() && coefficient % divisor != 0) throw Obstacle(kIterationsMeet);
    quotient += Polynomial(coefficient / divisor, factors);
  }
  return quotient;
}

class OwnershipProof : Immovable {
 public:
  OwnershipProof(const Kernel& kernel, const Affine& affine)
      : kernel_(kernel), affine_(affine), function_(affine.function()), loops_(affine.loops()) {
    for (const Node& node : kernel.graph.nodes()) {
      if (node.elements.written && node.is_shared()) written_types_.insert(node.element_type);
    }
  }

  Ownership run() {
    if (!loops_.is_reducible()) throw Obstacle("a jump leads into the middle of a loop");
    if (kernel_.combine) check_operator(*kernel_.combine);
    for (const ValueId id : function_.instructions()) {
      if (!is_update(function_[id].op) && may_be_written(function_[id])) assign_to_lanes(id);
    }
    if (found_.accesses.empty()) spread_updates();
    for (const ValueId id : function_.instructions()) {
      if (function_[id].keeps_order && found_.round(loops_.around(function_[id].block)) != nullptr)
        throw Obstacle("it adds to a floating-point total under a lock");
    }
    std::vector<const Loop*> spread;
    for (const auto& [header, loop] : found_.loops) {
      const auto& stride = found_.variable_stride;
      if (found_.round(loop.loop->outer) != nullptr ||
          (stride && !loop.strides.contains(*stride))) {
        throw Obstacle(kIterationsMeet);
      }

      spread.push_back(loop.loop);
    }
    if (!scratch_is_private(kernel_, affine_, spread)) {
      throw Obstacle("an iteration may read what another left in a temporary object");
    }
    return std::move(found_);
  }

 private:
  /// Whether it touches what may be among the shared objects that the code writes.
  [[nodiscard]] bool may_be_written(const Value& access) const {
    const auto is_written = [&](const Node* node) {
      return node->is_shared() && written_types_.contains(node->element_type) &&
             (node->elements.written || (node->is_array() && kernel_.graph.aliased));
    };
    return kernel_.writes_shared_memory(access) ||
           std::ranges::any_of(kernel_.nodes(access.reads), is_written);
  }

  /// One lane runs it, whenever that one is done.
  void check_operator(const Function& combine) const {
    for (const ValueId id : combine.instructions()) {
      if (may_be_written(combine[id])) throw Obstacle(kUsedOutside);
    }
  }

  [[nodiscard]] bool writes_shared_memory(const Loop& loop) const {
    return any_instruction(function_, loop,
                           [&](const Value& value) { return kernel_.writes_shared_memory(value); });
  }

  [[nodiscard]] const Iterations& check_iterations(const Loop& loop) const {
    // The remark names a loop that writes, so it must not get the cause of one that only reads.
    const auto obstacle = [&](const char* cause) {
      return Obstacle(writes_shared_memory(loop) ? cause : kUsedOutside);
    };
    if (loop.exits_early) throw obstacle("it can end early");
    const Iterations* iterations = affine_.iterations(loop);
    const Block& header = function_.blocks[loop.header];
    // The test and the branch.
    if (iterations == nullptr || header.code.size() > 2) {
      throw obstacle("it does not count in equal steps to a fixed bound");
    }
    const auto is_induction = [&](ValueId id) { return affine_.is_local_induction(loop, id); };
    if (!std::ranges::all_of(header.parameters, is_induction)) {
      throw obstacle("a variable carries a value out of an iteration");
    }
    return *iterations;
  }

  /// Any lane may make an update.
  void spread_updates() {
    for (const ValueId id : function_.instructions()) {
      const Loop* loop = loops_.around(function_[id].block);
      while (loop != nullptr && affine_.is_short(*loop)) loop = loop->outer;
      if (!is_update(function_[id].op) || loop == nullptr) continue;
      check_not_recursive(function_[id]);
      std::ignore = check_iterations(*loop);
      found_.loops.try_emplace(loop->header, Ownership::SpreadLoop{loop, {}});
      found_.updates.push_back(id);
    }
    if (found_.updates.empty()) throw Obstacle("it is short");
  }

  void check_not_recursive(const Value& access) const {
    if (kernel_.sites[access.site].recursive)
      throw Obstacle("a recursive method uses a written array");
  }

  void assign_to_lanes(ValueId id) {
    const Value& access = function_[id];
    if (access.op != Op::kLoad && access.op != Op::kStore) {
      throw Obstacle("the code writes a field, or copies or sorts");
    }
    check_not_recursive(access);
    // Only the stream's own load comes from no method.
    if (access.site == 0 && kernel_.program.pipeline.from_array) {
      throw Obstacle("the stream's own array may be written");
    }
    if (loops_.around(access.block) == nullptr) throw Obstacle(kUsedOutside);
    const IndexRange range =
        affine_.over_short_loops(affine_.of(access.operands[1]), access.block, kShortLoop);
    const Loop* loop = affine_.varies_in(range.first, access.block);
    if (loop == nullptr) throw Obstacle(kIterationsMeet);

    const auto [stride, first] = range.first.split(check_iterations(*loop).number);
    if (stride == Polynomial() || std::abs(stride.constant().value_or(0)) > kWidestStride ||
        affine_.varies_in(stride, access.block) != nullptr ||
        affine_.varies_in(first, access.block) == loop) {
      throw Obstacle(kIterationsMeet);
    }
    if (!stride.constant() &&
        std::exchange(found_.variable_stride, stride).value_or(stride) != stride) {
      throw Obstacle(kIterationsMeet);
    }
    if (!found_.loops.contains(loop->header)) {
      found_.loops.emplace(loop->header,
                           Ownership::SpreadLoop{loop, shift_for(access, stride, first)});
    }
    Ownership::SpreadLoop& spread = found_.loops.at(loop->header);
    spread.strides.insert(stride);
    claim(access, {first - stride * spread.shift, stride, range.least, range.most});
    found_.accesses.push_back(id);
  }

  /// The shift under which a loop's first access agrees with the earlier ones to its type.
  [[nodiscard]] Polynomial shift_for(const Value& access, const Polynomial& stride,
                                     const Polynomial& first) const {
    const std::optional<std::int64_t> divisor = stride.constant();
    if (!divisor) return {};
    if (const auto known = found_.parts.find(access.stored); known != found_.parts.end()) {
      return divided(first - known->second.origin, *divisor);
    }
    Polynomial varying;
    for (const auto& [factors, coefficient] : first.terms()) {
      const Polynomial term(coefficient, factors);
      if (affine_.varies_in(term, access.block) != nullptr) varying += term;
    }
    return divided(varying, *divisor);
  }

  void claim(const Value& access, const Ownership::Part& wanted) {
    Ownership::Part& owned = found_.parts.try_emplace(access.stored, wanted).first->second;
    const std::optional<std::int64_t> offset = (wanted.origin - owned.origin).constant();
    if (!offset || wanted.stride != owned.stride ||
        affine_.varies_in(owned.origin, access.block) != nullptr) {
      throw Obstacle(kIterationsMeet);
    }
    owned.least = std::min(owned.least, *offset + wanted.least);
    owned.most = std::max(owned.most, *offset + wanted.most);
    if (owned.most - owned.least >= std::abs(owned.stride.constant().value_or(1))) {
      throw Obstacle(kIterationsMeet);
    }
  }

  static constexpr const char* kUsedOutside = "a written array is also used outside the loop";

  const Kernel& kernel_;
  const Affine& affine_;
  const Function& function_;
  const Loops& loops_;
  std::set<Type> written_types_;
  Ownership found_;
};

}  // namespace

const Ownership::SpreadLoop* Ownership::round(const Loop* loop) const {
  for (; loop != nullptr; loop = loop->outer) {
    if (const auto found = loops.find(loop->header); found != loops.end()) return &found->second;
  }
  return nullptr;
}

bool Ownership::has_one_in(const Loop& loop) const {
  return std::ranges::any_of(loop.blocks, [&](BlockId block) { return loops.contains(block); });
}

Ownership find_ownership(const Kernel& kernel, const Affine& affine) {
  return OwnershipProof(kernel, affine).run();
}

}  // namespace offload::compiler

#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "compiler/frontend/activation.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Joins the fragments of settled activations into one function.
class Inliner : Immovable {
 public:
  Inliner(Kernel& kernel, Function& function)
      : kernel_(kernel), function_(function), block_(function.add_block()) {}

  [[nodiscard]] Function& function() { return function_; }
  /// The block that further code goes to.
  [[nodiscard]] BlockId block() const { return block_; }
  void continue_in(BlockId block) { block_ = block; }
  ValueId append(Value value) { return function_.append(block_, std::move(value)); }
  /// Appends a kCall's code, and returns its result, or kNone.
  ValueId call(const Value& call, const std::vector<CallTarget>& targets);

  /// The traps that end a path, in the order of the code.
  [[nodiscard]] const std::vector<TrapId>& stops() const { return stops_; }

 private:
  /// The numbers of a recursive method that is being inlined, and of its variables.
  struct Recursion {
    std::int64_t number;
    /// That of the result. Those of the arguments follow.
    std::int64_t first_variable;
  };

  void run(const CallTarget& target, const Value& call, BlockId after);
  void enter(const Activation& callee, const std::vector<ValueId>& arguments, SiteId site,
             BlockId after);
  void send(std::int64_t variable, ValueId value, SiteId site);
  ValueId receive(std::int64_t variable, const Operand& like, SiteId site);
  void copy(const Activation& callee, const Fragment& fragment, const std::vector<BlockId>& blocks,
            BlockId after);
  SiteId site(const Activation& activation, int line);

  Kernel& kernel_;
  Function& function_;
  BlockId block_;
  std::vector<TrapId> stops_;
  std::map<const Activation*, Recursion> recursions_;
  std::int64_t recursion_count_ = 0;
  std::int64_t variable_count_ = 0;
  std::map<std::tuple<const Method*, int, bool>, SiteId> sites_;
};

}  // namespace offload::compiler

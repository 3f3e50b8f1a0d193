#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/source_writer.hpp"

namespace offload::compiler {

/// Writes one Function as CUDA C++, with a label for each block.
class FunctionWriter : Immovable {
 public:
  struct Text {
    Written written;
    std::string result_type;
    /// All that follows the name.
    std::string rest;
  };

  FunctionWriter(SourceWriter& source, const Function& function)
      : source_(source), function_(function) {}

  Text write();

 private:
  struct Variable {
    Type type;
    int level = 0;
  };

  void write_block(BlockId id);
  [[nodiscard]] bool must_settle(BlockId id) const;
  /// Null unless the block is the head of one.
  [[nodiscard]] const Lanes::SpreadLoop* spread_loop(BlockId head) const;
  [[nodiscard]] bool opens_finite_loop(BlockId head) const;
  void open_turn(const Lanes::SpreadLoop& loop);
  void close_turn(const Lanes::SpreadLoop& loop);
  void line(const std::string& text);
  std::string jump(BlockId to);

  std::string text(const Operand& operand);
  [[nodiscard]] int level(const Operand& operand) const;
  [[nodiscard]] std::string type_of(const Operand& operand) const;
  std::vector<Node*> nodes(const Operand& reference);
  void define(const Operand& result, const std::string& value);
  std::string checked_address(const op::Element& element);
  /// Checks a range, and returns the arguments for its start.
  std::string checked_range(const op::Element& start, const std::string& count);
  std::string field_address(const Operand& object, const Field& field);
  std::string allocate(const op::New& op, std::size_t dimension);

  void operator()(const op::Assign& op);
  void operator()(const op::Require& op);
  void operator()(const op::Load& op);
  void operator()(const op::Store& op);
  void operator()(const op::CopyRange& op);
  void operator()(const op::SortRange& op);
  void operator()(const op::GetField& op);
  void operator()(const op::PutField& op);
  void operator()(const op::New& op);
  void operator()(const op::Call& op);
  void operator()(const op::Jump& op);
  void operator()(const op::Branch& op);
  void operator()(const op::Switch& op);
  void operator()(const op::Return& op);
  void operator()(const op::Stop& op);

  SourceWriter& source_;
  const Function& function_;
  Written written_;
  std::map<std::string, Variable> variables_;
  std::map<BlockId, std::string> blocks_;
  std::set<BlockId> labelled_;
  /// The blocks that call something with a loop in it.
  std::set<BlockId> calling_loops_;
  BlockId block_ = 0;
  Work block_work_;
  BlockId next_block_ = 0;
};

}  // namespace offload::compiler

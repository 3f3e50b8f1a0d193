#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/translator.hpp"

namespace offload::compiler {

/// Translates one basic block, from one state of the frame.
class BlockTranslator : Immovable {
 public:
  BlockTranslator(Translator& translator, Activation& function, BlockId block, Frame entry);

  Function::Block run();

 private:
  /// Thrown where the rest of the block cannot be reached.
  struct Stopped {
    TrapId trap;
  };

  // block_translator.cpp: the frame, and control flow.
  void translate(const Instruction& instruction);
  void push(Operand operand);
  Operand pop();
  std::vector<Operand> pop(std::size_t count);
  Operand& peek(std::size_t below_top = 0);
  template <class Op>
  void emit(Op op) {
    out_.statements.push_back({instruction_->line, std::move(op)});
  }
  Operand temporary(Type type, const NodeSet& nodes = {});
  /// Puts the operand's present value in a temporary.
  void capture(Operand& operand);
  void assign(const Operand& variable, const Operand& value);
  Operand& local(int slot);
  void store_local(int slot, const Operand& value);
  void shuffle();
  std::size_t values_in(std::size_t slots, std::size_t below_top);
  void branch();
  /// Moves all but the top `kept` operands into the variables that the next blocks expect.
  std::vector<Operand> leave(std::size_t kept);
  void require(Operand condition, std::string construct);
  TrapId trap(Trap cause);

  // translate_arithmetic.cpp
  void constant();
  void arithmetic();
  void convert();

  // translate_objects.cpp
  std::vector<Node*> nodes_of(const Operand& reference);
  Operand non_null(Operand reference);
  void note_escape(const Operand& reference);
  void require_initialised(Class& type);
  void access_field();
  op::Element element(const Operand& array, const Operand& index, Type type);
  NodeSet note_read(const Operand& array);
  void note_write(const Operand& array, const NodeSet& values);
  void load_element(Type type);
  void store_element(Type type);
  [[nodiscard]] NodeSet held() const;
  Node& allocation(Class& type, std::size_t dimension);
  void new_object();
  void new_array();
  Operand allocate_array(Class& type, std::size_t dimensions);
  /// Called only if there is an object to test, since it may load the class.
  using WantedClass = std::function<Class&()>;
  /// Returns the test for an instance, and leaves `reference` the nodes that pass it.
  Operand narrow(Operand& reference, const WantedClass& wanted);
  void require_class(Operand& reference, const WantedClass& wanted, std::string construct);
  void test_type();

  // translate_calls.cpp
  void invoke();
  bool invoke_builtin(const Method& method);
  bool invoke_machine_code(const Method& method);
  void invoke_on_resident(const Method& method);
  void clone_array();
  void copy_range();
  void sort_range(const Method& method);
  op::Call::Target call_target(const Method& method, const std::vector<Operand>& arguments);
  std::vector<op::Call::Target> dispatch(const Method& resolved, std::vector<Operand> arguments);

  Translator& translator_;
  ObjectGraph& graph_;
  Linker& linker_;
  Activation& function_;
  Class& owner_;
  const ControlFlow::Block& block_;
  const Instruction* instruction_;
  Frame frame_;
  int temporaries_ = 0;
  Function::Block out_;
};

}  // namespace offload::compiler

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/frontend/translator.hpp"

namespace offload::compiler {

/// Translates one basic block, from one state of the frame.
class BlockTranslator : Immovable {
 public:
  BlockTranslator(Translator& translator, Activation& function, BlockId block, Frame entry);

  Fragment run();

  // What the intrinsics are made of. Each takes the method's arguments from the stack.
  void apply_intrinsic(Op op, const Method& method);
  /// False if the JVM goes by the method's bytecode.
  bool call_machine_code(const Method& method);
  void construct_nothing();
  void clone_array();
  void copy_range();
  void sort_range(const Method& method);
  /// Throws Unsupported unless the call is on a DeviceArray.
  void require_resident_receiver(const Method& method);
  void load_element(Type type);
  void store_element(Type type);
  void array_length();

 private:
  /// Thrown where the rest of the block cannot be reached. With trap 0, a call has not returned.
  struct Stopped {
    TrapId trap;
  };

  // block_translator.cpp: the frame, and the fragment.
  void translate(const Instruction& instruction);
  void push(Operand operand);
  Operand pop();
  std::vector<Operand> pop(std::size_t count);
  Operand& peek(std::size_t below_top = 0);
  Operand emit(Value value, const NodeSet& nodes = {});
  Operand apply(Op op, Type type, const std::vector<Operand>& operands);
  Operand number(std::int64_t value);
  static std::vector<ValueId> ids(const std::vector<Operand>& operands);
  Operand load_local();
  void store_local(Operand value);
  void shuffle();
  std::size_t values_in(std::size_t slots, std::size_t below_top);
  void guard(const Operand& condition, Trap cause);
  void require(const Operand& condition, std::string construct);
  TrapId trap(Trap cause);

  // translate_branches.cpp
  void branch();
  void leave(Value terminator, bool swapped = false);
  void compare_and_branch();

  // translate_arithmetic.cpp
  void constant();
  void arithmetic();
  Operand convert(const Operand& value, Type target);
  void convert();

  // translate_objects.cpp
  std::vector<Node*> nodes_of(const Operand& reference);
  Operand non_null(Operand reference);
  void note_escape(const Operand& reference);
  void require_initialised(Class& type);
  Operand holder_of(const Field& field);
  void access_field();
  void put_field(const Operand& object, const Field& field, const Operand& value);
  /// Gives every copy of an object under construction its latest value.
  void advance_construction(const Operand& object, ValueId value);
  [[nodiscard]] NodeSet held();
  Node& allocation(Class& type, std::size_t dimension);
  void new_object();
  /// Called only if there is an object to test, since it may load the class.
  using WantedClass = std::function<Class&()>;
  /// Leaves `reference` the nodes that are instances, and returns the operands of the test for one.
  std::vector<Operand> narrow(Operand& reference, const WantedClass& wanted);
  void require_class(Operand& reference, const WantedClass& wanted, std::string construct);
  void test_type();

  // translate_arrays.cpp
  void check_bounds(Op test, const std::vector<Operand>& operands);
  NodeSet note_read(const Operand& array);
  void note_write(const Operand& array, const NodeSet& values);
  void new_array();
  Operand allocate_array(Class& type, std::size_t dimensions);

  // translate_calls.cpp
  void invoke();
  CallTarget call_target(const Method& method, const std::vector<Operand>& arguments);
  std::vector<CallTarget> dispatch(const Method& resolved, std::vector<Operand> arguments);

  Translator& translator_;
  ObjectGraph& graph_;
  Linker& linker_;
  Activation& function_;
  Class& owner_;
  const ControlFlow::Block& block_;
  const Instruction* instruction_;
  Frame frame_;
  Fragment out_;
};

}  // namespace offload::compiler

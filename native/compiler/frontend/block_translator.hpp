#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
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

  // The same, for those that are written with the frame.
  void push(Operand operand);
  Operand pop();
  std::vector<Operand> pop(std::size_t count);
  Operand& peek(std::size_t below_top = 0);
  Operand emit(Value value, const NodeSet& nodes = {});
  Operand apply(Op op, Type type, const std::vector<Operand>& operands);
  Operand number(std::int64_t value, Type type = Type::kInt);
  Operand convert(const Operand& value, Type target);
  /// The result of what no element can get to, as far as the heap has been walked.
  Operand nothing(Type type);
  std::vector<Node*> nodes_of(const Operand& reference);
  Operand non_null(Operand reference);
  /// Takes the arguments from the stack, and leaves the result there.
  /// A reason names `in_place_of`, if that is what the user has called.
  void call(const Method& method, bool is_virtual, const Method* in_place_of = nullptr);
  Operand get_field(const Operand& object, const Field& field);
  void put_field(const Operand& holder, const Field& field, const Operand& value);
  Operand allocate(Class& type);
  /// Takes the lengths from the stack.
  Operand allocate_array(Class& type, std::size_t dimensions);
  /// A made-up field of an object, or for a constant of no object, whose value has the class
  /// `type`.
  Operand get_made_up(const std::optional<Operand>& object, Field like, Class* type);
  Operand class_literal(Class& type);
  /// Called only if there is an object to test, since it may load the class.
  using WantedClass = std::function<Class&()>;
  Operand is_instance(Operand reference, const WantedClass& wanted);
  void require_class(Operand& reference, const WantedClass& wanted, std::string construct);
  /// Narrows the reference to the objects that the kernel has made, or to the others. Throws
  /// `otherwise` if none is left, and traps with it if there is a choice.
  Operand require_made(Operand reference, bool made, const Unsupported& otherwise);

  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] Class& owner() { return owner_; }

 private:
  /// Thrown where the rest of the block cannot be reached. With trap 0, a call has not returned.
  struct Stopped {
    TrapId trap;
  };

  // block_translator.cpp: the frame, and the fragment.
  void translate(const Instruction& instruction);
  [[nodiscard]] std::optional<std::int64_t> evaluated(const Value& value) const;
  static std::vector<ValueId> ids(const std::vector<Operand>& operands);
  Operand load_local();
  void store_local(Operand value);
  void shuffle();
  std::size_t values_in(std::size_t slots, std::size_t below_top);
  void guard(const Operand& condition, TrapId trap);
  void require(const Operand& condition, std::string construct);
  /// As monitorenter does. In a substitute it starts an atomic method, which takes no monitor.
  void lock(const Operand& object);
  TrapId trap(Trap cause);
  TrapId trap(const Unsupported& construct);
  /// Runs `action`, and returns the trap at which it has stopped, if it has.
  std::optional<TrapId> attempt(const std::function<void()>& action);

  // translate_branches.cpp
  void branch();
  void give_back();
  void leave(Value terminator);
  void jump_to(std::size_t successor);
  void branch_on(const Operand& condition, bool swapped);
  void select_case();
  Operand is_set(const Operand& reference);
  Operand is_same(const Operand& one, const Operand& other);
  void compare_and_branch();

  // translate_arithmetic.cpp
  void constant();
  void arithmetic();
  void convert();

  // translate_objects.cpp
  void note_escape(const Operand& reference);
  void require_initialised(Class& type);
  Operand statics_of(Class& type);
  void access_field();
  /// Gives every copy of an object under construction its latest value.
  void advance_construction(const Operand& object, ValueId value);
  [[nodiscard]] NodeSet held();
  Node& allocation(Class& type, std::size_t dimension);
  void new_object();
  /// Leaves `reference` the nodes that are instances, and returns the operands of the test for one.
  std::vector<Operand> narrow(Operand& reference, const WantedClass& wanted);
  void test_type();

  // translate_arrays.cpp
  void check_bounds(Op test, const std::vector<Operand>& operands);
  NodeSet note_read(const Operand& array);
  void note_write(const Operand& array, const NodeSet& values);
  void new_array();

  // translate_calls.cpp
  void invoke();
  std::vector<CallTarget> targets_of(const Method& method, bool is_virtual,
                                     const Method* in_place_of,
                                     const std::vector<Operand>& arguments);
  CallTarget call_target(const Method& called, const Method& method,
                         const std::vector<Operand>& arguments, const Class* only_for = nullptr);
  std::vector<CallTarget> dispatch(const Method& called, std::vector<Operand> arguments);

  Translator& translator_;
  ObjectGraph& graph_;
  Linker& linker_;
  Activation& function_;
  Class& owner_;
  const BlockId block_id_;
  const ControlFlow::Block& block_;
  const Instruction* instruction_;
  Frame frame_;
  Fragment out_;
};

}  // namespace offload::compiler

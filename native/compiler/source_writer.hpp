// IR to CUDA C++. FunctionWriter writes each function; this class holds what they share.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "compiler/lanes.hpp"
#include "compiler/layout.hpp"
#include "compiler/program.hpp"

namespace offload::compiler {

/// A Function in the source.
struct Written {
  std::string name;
  std::vector<std::string> parameter_types{};
  bool has_loops = false;
  Work work{};
};

class SourceWriter : Immovable {
 public:
  /// See Translator::machine_source.
  SourceWriter(ObjectGraph& graph, std::string machine_source);

  /// Writes the function and all that it calls. Copies that come out alike share one text.
  const Written& write(const Function& function);
  /// From now on, functions are written as one lane runs them.
  void switch_to(Lanes lanes);
  /// All that precedes the pipeline: the structs and the functions.
  [[nodiscard]] std::string declarations() const;
  /// The statements that make the Thread `t`, from `in`.
  [[nodiscard]] std::string thread_setup() const;

  [[nodiscard]] std::size_t input_bytes() const { return input_bytes_; }
  /// The traps that end a path, in the order of the code.
  [[nodiscard]] const std::vector<TrapId>& stops() const { return stops_; }

  // For FunctionWriter.
  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Empty until `switch_to`.
  [[nodiscard]] const Lanes& lanes() const { return lanes_; }
  [[nodiscard]] const std::string& input_at(std::size_t offset) const {
    return input_names_.at(offset);
  }
  void note_stop(TrapId trap) { stops_.push_back(trap); }
  /// The input that holds the reference at a root.
  std::string root(Place& place);
  /// The input that holds a field of the one object in `nodes`, or nothing if it must be fetched.
  std::string input(const std::vector<Node*>& nodes, const Field& field);
  /// The member of a value that holds the field.
  [[nodiscard]] std::string member(const Field& field) const;
  /// Each gives a java::Memory.
  [[nodiscard]] std::string_view memory_to_read(const std::vector<Node*>& nodes,
                                                const Field* field) const;
  static std::string_view memory_to_write(const std::vector<Node*>& nodes);

 private:
  std::size_t add_input(Type type, const std::string& name);
  [[nodiscard]] std::string value_structs() const;

  ObjectGraph& graph_;
  Layout layout_;
  Lanes lanes_;
  std::map<const Function*, Written> written_;
  /// By their text with no name.
  std::map<std::string, std::string> function_names_;
  std::string functions_;
  std::string inputs_;
  std::map<std::size_t, std::string> input_names_;
  std::size_t input_bytes_;
  std::vector<TrapId> stops_;
  std::string machine_source_;
};

}  // namespace offload::compiler

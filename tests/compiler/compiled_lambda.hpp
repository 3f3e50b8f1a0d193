#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/stages.hpp"
#include "fake_classes.hpp"

namespace offload::compiler::test {

/// An object as far as the compiler cares: its class, and what it refers to.
struct Shape {
  /// Empty for null.
  std::string type{};
  /// An array's elements, or the values of the fields that hold references, in their order.
  std::vector<Shape> references{};
};

/// A lambda of java/, taken through the front end. An IntConsumer is given to `forEach`, and an
/// IntUnaryOperator to `map` and `toArray`.
class CompiledLambda : Immovable {
 public:
  /// `captured` leaves out the primitives.
  CompiledLambda(const std::string& host, const std::string& maker, std::vector<Shape> captured);

  /// Runs the further passes, up to and with `last`.
  Kernel& after(std::string_view last);
  Kernel& after_all_passes();

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const Stages& stages() const { return stages_; }
  /// Of `run`.
  [[nodiscard]] std::vector<Value> instructions(Op op) const;
  /// The messages of its guards, without their places.
  [[nodiscard]] std::vector<std::string> guards() const;

 private:
  Kernel translate(const Shape& lambda);
  /// Returns whether the graph has grown.
  bool walk(Place& place, const Shape& object);

  FakeClasses classes_;
  Class& lambda_;
  ObjectGraph graph_;
  Stages stages_;
  Kernel kernel_;
  std::size_t passes_run_ = 0;
};

}  // namespace offload::compiler::test

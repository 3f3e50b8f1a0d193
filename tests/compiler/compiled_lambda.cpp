#include "compiled_lambda.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "class_files.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler::test {
namespace {

Pipeline pipeline_for(Class& lambda) {
  if (lambda.methods().front().name == "accept") return {.stages = {{Step::kForEach, Type::kInt}}};
  return {.stages = {{Step::kMap, Type::kInt}, {Step::kToArray, Type::kInt}}};
}

}  // namespace

CompiledLambda::CompiledLambda(const std::string& host, const std::string& maker,
                               std::vector<Shape> captured)
    : classes_(load_class),
      lambda_(classes_.define(host + "$$Lambda", lambda_class(classes_.find(host), maker))),
      stages_(pipeline_for(lambda_), graph_),
      kernel_(translate({lambda_.name(), std::move(captured)})) {}

Kernel CompiledLambda::translate(const Shape& lambda) {
  while (walk(*stages_.function_roots().front(), lambda)) stages_.update();
  return stages_.build();
}

bool CompiledLambda::walk(Place& place, const Shape& object) {
  if (object.type.empty()) return place.contents.insert(kNull);
  Class& type = classes_.find(object.type);
  const auto known = std::ranges::find(place.found, &type, &Node::type);
  bool grew = known == place.found.end();
  Node& node = grew ? graph_.add_found(place, type) : **known;
  if (node.elements.place != nullptr) {
    for (const Shape& element : object.references) grew |= walk(*node.elements.place, element);
  }
  std::size_t next = 0;
  for (const Field& field : type.fields()) {
    if (field.type() != Type::kReference || field.is(kStatic)) continue;
    const Shape& value = object.references.at(next++);
    const auto slot = std::ranges::find(node.fields, &field, &Slot::field);
    if (slot != node.fields.end()) grew |= walk(*slot->place, value);
  }
  return grew;
}

Kernel& CompiledLambda::after(std::string_view last) {
  for (const Pass& pass : all_passes().subspan(passes_run_)) {
    run_pass(pass, kernel_);
    ++passes_run_;
    if (pass.name == last) return kernel_;
  }
  throw std::invalid_argument("no further pass is called " + std::string(last));
}

Kernel& CompiledLambda::after_all_passes() { return after(all_passes().back().name); }

std::vector<Value> CompiledLambda::instructions(Op op) const {
  std::vector<Value> found;
  for (const ValueId id : kernel_.run.instructions()) {
    if (kernel_.run[id].op == op) found.push_back(kernel_.run[id]);
  }
  return found;
}

std::vector<std::string> CompiledLambda::guards() const {
  std::vector<std::string> messages;
  for (const Value& guard : instructions(Op::kGuard)) {
    const std::string& message = stages_.translator().traps().at(guard.number()).message;
    messages.push_back(message.substr(0, message.find(" at ")));
  }
  return messages;
}

}  // namespace offload::compiler::test

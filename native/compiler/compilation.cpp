#include "compiler/compilation.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "compiler/pipeline_writer.hpp"
#include "compiler/reach.hpp"
#include "compiler/source_text.hpp"
#include "compiler/user_methods.hpp"

namespace offload::compiler {
namespace {

/// Such as applyAsInt.
std::string apply_name(Type result) {
  std::string name = type_name(result).substr(1);
  name[0] = static_cast<char>(name[0] - 'a' + 'A');
  return "applyAs" + name;
}

/// The trap that best explains why a function never returns. An initialiser may cure it.
const Trap* worst(const std::vector<Trap>& traps, std::span<const TrapId> stops) {
  for (const Trap::Kind kind :
       {Trap::Kind::kInitialiser, Trap::Kind::kUnsupported, Trap::Kind::kException}) {
    for (const TrapId id : stops) {
      if (traps[id].kind == kind) return &traps[id];
    }
  }
  throw Refusal("the lambda never returns");
}

std::string start_of_call(SourceWriter& writer, const Written& function, Place& receiver) {
  return function.name + "(t, " +
         converted(writer.root(receiver), function.parameter_types.front());
}

std::size_t widest_element(const ObjectGraph& graph, Stage terminal) {
  std::size_t widest = terminal.step == Step::kToArray ? width(terminal.type) : 0;
  const auto note = [&](const Slot& slot, Type type) {
    const bool in_memory = slot.written || (slot.read && !slot.input);
    if (in_memory && type != Type::kReference) widest = std::max(widest, width(type));
  };
  for (const Node& node : graph.nodes()) {
    if (node.is_new()) continue;
    note(node.elements, node.element_type);
    for (const Slot& slot : node.fields) note(slot, slot.field->type());
  }
  return widest;
}

}  // namespace

Compilation::Compilation(Pipeline pipeline)
    : pipeline_(std::move(pipeline)),
      translator_(graph_),
      source_(graph_.add_root()),
      functions_(pipeline_.stages.size()) {
  while (roots_.size() < pipeline_.stages.size()) roots_.push_back(&graph_.add_root());
}

Type Compilation::input_of(std::size_t stage) const {
  return stage == 0 ? pipeline_.source : pipeline_.stages[stage - 1].type;
}

const Method& Compilation::function_method(std::size_t stage, Class& type) const {
  const auto [step, output] = pipeline_.stages[stage];
  const char in = static_cast<char>(input_of(stage));
  switch (step) {
    case Step::kMap:
      return find_method(type, apply_name(output), {'(', in, ')', static_cast<char>(output)});
    case Step::kFilter:
      return find_method(type, "test", {'(', in, ')', 'Z'});
    case Step::kPeek:
    case Step::kForEach:
      return find_method(type, "accept", {'(', in, ')', 'V'});
    default:
      return find_method(type, apply_name(output), {'(', in, in, ')', in});
  }
}

void Compilation::update() {
  for (Node* array : source_.found) {
    array->elements.read = true;
    array->elements.written = pipeline_.terminal().step == Step::kPrefix;
  }
  for (std::size_t stage = 0; stage < roots_.size(); ++stage) {
    if (functions_[stage] != nullptr || roots_[stage]->found.empty()) continue;
    const Node& function = *roots_[stage]->found.front();
    functions_[stage] = &translator_.add_entry(function_method(stage, *function.type), function);
  }
  translator_.settle();
}

Program Compilation::finish() {
  const std::string machine_source = translator_.machine_source();
  SourceWriter writer(graph_, machine_source);
  Program program{.pipeline = pipeline_, .granule = writer.layout().granule()};
  std::vector<std::string> calls(functions_.size());
  for (std::size_t stage = 0; stage < functions_.size(); ++stage) {
    if (functions_[stage] == nullptr) continue;
    const std::size_t earlier_stops = writer.stops().size();
    const Written& written = writer.write(*functions_[stage]);
    calls[stage] = start_of_call(writer, written, *roots_[stage]);
    program.work.add(written.work);
    if (!functions_[stage]->can_return && obstacle_ == nullptr) {
      obstacle_ = worst(traps(), std::span(writer.stops()).subspan(earlier_stops));
    }
  }
  const IndexAnalysis indices = analyse_indices(graph_, writer.layout(), pipeline_, functions_);
  find_reaches(indices);
  stops_ = writer.stops();
  LanePlan plan = plan_lanes(indices, writer.layout(), pipeline_, source_);
  program.inner_loop = std::move(plan.inner_loop);
  std::vector<std::string> lane_calls;
  if (plan.lanes) {
    writer.switch_to(*std::move(plan.lanes));
    std::ranges::transform(
        functions_, roots_, std::back_inserter(lane_calls),
        [&](const Function* function, Place* root) {
          return function == nullptr ? "" : start_of_call(writer, writer.write(*function), *root);
        });
  }
  program.source = write_pipeline(writer, pipeline_, source_, calls, lane_calls);
  program.input_bytes = writer.input_bytes();
  program.methods = user_methods(functions_);
  program.widest_element = widest_element(graph_, pipeline_.terminal());
  program.uses_arena = std::ranges::any_of(graph_.nodes(), [](const Node& node) {
    return node.is_new() && node.storage >= Node::Storage::kReused;
  });
  program.traps_where_java_throws = !program.uses_arena && !translator_.has_handlers() &&
                                    stops_.empty() && machine_source.empty();
  return program;
}

}  // namespace offload::compiler

#include "compiler/frontend/stages.hpp"

#include <algorithm>
#include <span>

#include "compiler/frontend/escapes.hpp"
#include "compiler/frontend/unchanging.hpp"
#include "compiler/frontend/user_methods.hpp"

namespace offload::compiler {
namespace {

/// Its methods make the stream of a stretch, one for each stage.
constexpr std::string_view kStreamSteps = "dev/offload/internal/stream/StreamSteps";

std::string apply_name(Type result) {
  return result == Type::kInt      ? "applyAsInt"
         : result == Type::kLong   ? "applyAsLong"
         : result == Type::kFloat  ? "applyAsFloat"
         : result == Type::kDouble ? "applyAsDouble"
                                   : "apply";
}

std::string descriptor_of(Type type) {
  return type == Type::kReference ? "Ljava/lang/Object;" : std::string{static_cast<char>(type)};
}

std::string_view name_in_stretch(Step step) {
  switch (step) {
    case Step::kMap:
      return "map";
    case Step::kFilter:
      return "filter";
    case Step::kPeek:
      return "peek";
    case Step::kWiden:
      return "widen";
    case Step::kFlatMap:
      return "flatMap";
    default:
      return "collect";
  }
}

Operand objects_at(const Place& place) {
  return {.type = Type::kReference, .nodes = place.contents};
}

Operand known_type(Type type) { return {.type = Type::kInt, .constant = static_cast<char>(type)}; }

/// Without any constant, which the kernel's own code would not have.
Operand result_of(const Activation& function, Type type) {
  return {.type = type, .nodes = function.result ? function.result->nodes : NodeSet()};
}

}  // namespace

const Trap* worst_trap(const std::vector<Trap>& traps, std::span<const TrapId> stops) {
  for (const Trap::Kind kind : {Trap::Kind::kInitialiser, Trap::Kind::kUnreached,
                                Trap::Kind::kUnsupported, Trap::Kind::kException}) {
    for (const TrapId id : stops) {
      if (traps[id].kind == kind) return &traps[id];
    }
  }
  throw Refusal("the lambda never returns");
}

Stages::Stages(Pipeline pipeline, ObjectGraph& graph, ColdCode cold)
    : pipeline_(std::move(pipeline)),
      graph_(graph),
      translator_(graph, std::move(cold)),
      source_(graph.add_root()),
      functions_(pipeline_.stages.size()) {
  while (roots_.size() < pipeline_.stages.size()) roots_.push_back(&graph_.add_root());
}

Type Stages::input_of(std::size_t stage) const {
  return stage == 0 ? pipeline_.source : pipeline_.stages[stage - 1].type;
}

const Method& Stages::function_method(std::size_t stage, Class& type) const {
  const auto [step, output] = pipeline_.stages[stage];
  const std::string in = descriptor_of(input_of(stage));
  switch (step) {
    case Step::kMap:
      return find_method(type, apply_name(output), "(" + in + ")" + descriptor_of(output));
    case Step::kFilter:
    case Step::kAnyMatch:
    case Step::kAnyMismatch:
      return find_method(type, "test", "(" + in + ")Z");
    case Step::kPeek:
    case Step::kForEach:
      return find_method(type, "accept", "(" + in + ")V");
    case Step::kCompare:
      return find_method(type, "compare", "(" + in + in + ")I");
    default:
      return find_method(type, apply_name(output), "(" + in + in + ")" + in);
  }
}

void Stages::add_entries() {
  if (!pipeline_.is_in_stretches()) {
    for (std::size_t stage = 0; stage < roots_.size(); ++stage) {
      if (functions_[stage] != nullptr || roots_[stage]->found.empty()) continue;
      Class& type = *roots_[stage]->found.front()->type;
      functions_[stage] = &translator_.add_entry(function_method(stage, type));
    }
  } else if (opening_ == nullptr) {
    Class& steps = roots_.back()->found.front()->type->resolve(std::string(kStreamSteps));
    const auto entry = [&](std::string_view name) {
      return &translator_.add_entry(*std::ranges::find(steps.methods(), name, &Method::name));
    };
    opening_ = entry("open");
    for (std::size_t stage = 0; stage < roots_.size(); ++stage)
      functions_[stage] = entry(name_in_stretch(pipeline_.stages[stage].step));
  }
}

NodeSet Stages::source_elements() {
  NodeSet elements;
  for (Node* array : source_.found) {
    if (const Place* place = graph_.elements(*array).place) elements.insert(place->contents);
  }
  return elements;
}

void Stages::translate_elements() {
  Operand element{.type = pipeline_.source, .nodes = source_elements()};
  for (std::size_t stage = 0; stage < functions_.size(); ++stage) {
    const auto [step, type] = pipeline_.stages[stage];
    if (Activation* function = functions_[stage]) {
      std::vector arguments(1 + Signature(function->method->descriptor).parameters.size(), element);
      arguments[0] = objects_at(*roots_[stage]);
      NodeSet held;
      for (const Node* node : graph_.nodes_in(element.nodes)) {
        if (node->is_new()) held.insert(node->id);
      }
      translator_.translate(*function, arguments, held);
      if (step == Step::kMap) element = result_of(*function, type);
    }
    element.type = type;
  }
  if (pipeline_.element() == Type::kReference) translator_.note_escapes(element.nodes);
}

void Stages::translate_stretch() {
  const Operand position{.type = Type::kLong};
  translator_.translate(
      *opening_, {objects_at(source_), known_type(pipeline_.source), position, position}, {});
  Operand stream = result_of(*opening_, Type::kReference);
  for (std::size_t stage = 0; stage < functions_.size(); ++stage) {
    translator_.translate(
        *functions_[stage],
        {stream, known_type(pipeline_.stages[stage].type), objects_at(*roots_[stage])}, {});
    stream = result_of(*functions_[stage], Type::kReference);
  }
  translator_.note_escapes(stream.nodes);
}

void Stages::update() {
  for (Node* array : source_.found) {
    array->elements.read = true;
    array->elements.written = pipeline_.terminal().step == Step::kPrefix;
  }
  add_entries();
  translator_.settle(
      [&] { pipeline_.is_in_stretches() ? translate_stretch() : translate_elements(); });
}

ValueId Stages::root(Inliner& code, const Place& place) {
  if (place.found.empty()) return code.function().constant(Type::kReference, kNull);
  return code.append({.op = Op::kRoot,
                      .type = Type::kReference,
                      .immediate = static_cast<std::int64_t>(graph_.number_of_root(place)),
                      .points_to = graph_.intern(place.contents)});
}

ValueId Stages::call(Inliner& code, Activation& function, std::vector<ValueId> arguments) {
  const std::size_t earlier = code.stops().size();
  const Type result = promoted(Signature(function.method->descriptor).result);
  Value call{Op::kCall, result, std::move(arguments)};
  if (result == Type::kReference) call.points_to = graph_.intern(result_of(function, result).nodes);
  const ValueId value = code.call(call, {{&function}});
  const auto stops = std::span(code.stops()).subspan(earlier);
  stops_.insert(stops_.end(), stops.begin(), stops.end());
  if (!function.can_return && obstacle_ == nullptr)
    obstacle_ = worst_trap(translator_.traps(), stops);
  return value;
}

ValueId Stages::call(Inliner& code, std::size_t stage, std::vector<ValueId> arguments) {
  arguments.insert(arguments.begin(), root(code, *roots_[stage]));
  return call(code, *functions_[stage], std::move(arguments));
}

/// It needs no guard, since the range lies in the array.
Value Stages::source_access(Inliner& code, Op op) {
  Value access{.op = op,
               .operands = {root(code, source_), code.append({Op::kElement, Type::kInt})},
               .stored = pipeline_.source};
  if (op == Op::kLoad) access.type = pipeline_.source;
  if (access.type == Type::kReference) access.points_to = graph_.intern(source_elements());
  (op == Op::kLoad ? access.reads : access.writes) = {graph_.intern(source_.contents)};
  return access;
}

void Stages::drop_unless(Inliner& code, ValueId condition) {
  Function& run = code.function();
  code.append({.op = Op::kBranch, .operands = {condition}});
  const BlockId passed = run.add_block();
  const BlockId dropped = run.add_block();
  run.blocks[code.block()].edges = {{passed}, {dropped}};
  run.append(dropped, {Op::kDrop});
  code.continue_in(passed);
}

ValueId Stages::build_element(Inliner& code) {
  ValueId element = code.append(pipeline_.from_array ? source_access(code, Op::kLoad)
                                                     : Value{Op::kElement, pipeline_.source});
  for (std::size_t stage = 0; stage < functions_.size(); ++stage) {
    const auto [step, type] = pipeline_.stages[stage];
    if (step == Step::kWiden) {
      element = code.append({type == Type::kLong ? Op::kToLong : Op::kToDouble, type, {element}});
    } else if (step == Step::kMap) {
      element = call(code, stage, {element});
    } else if (step == Step::kPeek || step == Step::kForEach) {
      call(code, stage, {element});
    } else if (step == Step::kFilter || step == Step::kAnyMatch) {
      drop_unless(code, call(code, stage, {element}));
    } else if (step == Step::kAnyMismatch) {
      drop_unless(code, code.append({Op::kIsZero, Type::kInt, {call(code, stage, {element})}}));
    } else if (step == Step::kCompare) {
      call(code, stage, {element, code.append(source_access(code, Op::kLoad))});
    }
  }
  return pipeline_.element() == pipeline_.terminal().type ? element
                                                          : code.function().constant(Type::kInt, 0);
}

ValueId Stages::build_stretch(Inliner& code) {
  const auto constant = [&](Type type) {
    return code.function().constant(Type::kInt, static_cast<char>(type));
  };
  ValueId stream = call(code, *opening_,
                        {root(code, source_), constant(pipeline_.source),
                         code.append({Op::kFirstOfStretch, Type::kLong}),
                         code.append({Op::kLastOfStretch, Type::kLong})});
  for (std::size_t stage = 0; stage < functions_.size(); ++stage) {
    stream = call(code, *functions_[stage],
                  {stream, constant(pipeline_.stages[stage].type), root(code, *roots_[stage])});
  }
  // The stretch's loop makes every step seem avoidable.
  for (const std::vector<TrapId>& stops : dead_ends_of_user(*functions_.back())) {
    const Trap* worst = stops.empty() ? nullptr : worst_trap(translator_.traps(), stops);
    if (obstacle_ == nullptr && worst != nullptr && worst->kind == Trap::Kind::kUnsupported)
      obstacle_ = worst;
  }
  return stream;
}

const Trap* Stages::obstacle_in_loops() const {
  for (const Activation* function : functions_) {
    if (function == nullptr) continue;
    const std::vector<TrapId> stops = dead_ends_in_loops(*function);
    const Trap* worst = stops.empty() ? nullptr : worst_trap(translator_.traps(), stops);
    if (worst != nullptr && worst->kind == Trap::Kind::kUnsupported) return worst;
  }
  return nullptr;
}

Kernel Stages::build() {
  if (std::ranges::find(pipeline_.stages, Step::kFlatMap, &Stage::step) != pipeline_.stages.end())
    require_unchanging(graph_);
  Kernel kernel{.graph = graph_, .program = {pipeline_}, .routines = translator_.routines()};
  Inliner run(kernel, kernel.run);
  run.append({.op = Op::kReturn,
              .operands = {pipeline_.is_in_stretches() ? build_stretch(run) : build_element(run)}});
  const auto [terminal, type] = pipeline_.terminal();
  if (terminal == Step::kReduce || terminal == Step::kPrefix) {
    Function& combine = kernel.combine.emplace();
    Inliner code(kernel, combine);
    const ValueId result = call(code, functions_.size() - 1,
                                {combine.add_parameter(0, type), combine.add_parameter(0, type)});
    code.append({.op = Op::kReturn, .operands = {result}});
  }
  if (terminal == Step::kPrefix) {
    Inliner code(kernel, kernel.put.emplace());
    Value store = source_access(code, Op::kStore);
    store.operands.push_back(kernel.put->add_parameter(0, type));
    code.append(std::move(store));
    code.append({Op::kReturn});
  }
  for (const TrapId id : stops_) kernel.stops.emplace(id, translator_.traps()[id].kind);
  kernel.program.methods = user_methods(functions_);
  kernel.program.has_results = graph_.has_results;
  kernel.program.traps_where_java_throws = !translator_.has_handlers() && stops_.empty() &&
                                           !translator_.has_own_guards() && !graph_.has_results;
  return kernel;
}

}  // namespace offload::compiler

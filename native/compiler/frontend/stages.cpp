#include "compiler/frontend/stages.hpp"

#include <span>

#include "compiler/frontend/user_methods.hpp"

namespace offload::compiler {
namespace {

std::string apply_name(Type result) {
  return result == Type::kInt     ? "applyAsInt"
         : result == Type::kLong  ? "applyAsLong"
         : result == Type::kFloat ? "applyAsFloat"
                                  : "applyAsDouble";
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

void Stages::update() {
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

ValueId Stages::root(Inliner& code, const Place& place) {
  return code.append({.op = Op::kRoot,
                      .type = Type::kReference,
                      .immediate = static_cast<std::int64_t>(graph_.number_of_root(place)),
                      .points_to = graph_.intern(place.contents)});
}

ValueId Stages::call(Inliner& code, std::size_t stage, std::vector<ValueId> arguments) {
  Activation& function = *functions_[stage];
  arguments.insert(arguments.begin(), root(code, *roots_[stage]));
  const std::size_t earlier = code.stops().size();
  const Type result = promoted(Signature(function.method->descriptor).result);
  const ValueId value = code.call({Op::kCall, result, std::move(arguments)}, {{&function}});

  const auto stops = std::span(code.stops()).subspan(earlier);
  stops_.insert(stops_.end(), stops.begin(), stops.end());
  if (!function.can_return && obstacle_ == nullptr)
    obstacle_ = worst_trap(translator_.traps(), stops);
  return value;
}

/// It needs no guard, since the range lies in the array.
Value Stages::source_access(Inliner& code, Op op) {
  Value access{.op = op,
               .operands = {root(code, source_), code.append({Op::kElement, Type::kInt})},
               .stored = pipeline_.source};
  if (op == Op::kLoad) access.type = pipeline_.source;
  (op == Op::kLoad ? access.reads : access.writes) = {graph_.intern(source_.contents)};
  return access;
}

void Stages::build_run(Kernel& kernel) {
  Function& run = kernel.run;
  Inliner code(kernel, run);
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
    } else if (step == Step::kFilter) {
      code.append({.op = Op::kBranch, .operands = {call(code, stage, {element})}});
      const BlockId passed = run.add_block();
      const BlockId dropped = run.add_block();
      run.blocks[code.block()].edges = {{passed}, {dropped}};
      run.append(dropped, {Op::kDrop});
      code.continue_in(passed);
    }
  }
  code.append({.op = Op::kReturn, .operands = {element}});
}

Kernel Stages::build() {
  Kernel kernel{.graph = graph_, .program = {pipeline_}, .routines = translator_.routines()};
  build_run(kernel);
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
  kernel.program.traps_where_java_throws =
      !translator_.has_handlers() && stops_.empty() && !translator_.has_own_guards();
  return kernel;
}

}  // namespace offload::compiler

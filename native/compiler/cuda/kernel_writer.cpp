#include "compiler/cuda/kernel_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/cuda/function_writer.hpp"
#include "compiler/cuda/instruction_writer.hpp"
#include "compiler/cuda/source_text.hpp"
#include "device/units.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

std::string preamble(const Kernel& kernel) {
  std::string text = fmt::format("#include \"{}\"\n", kernel.program.reduction ? "java_teams.hpp"
                                                      : kernel.run_in_lanes    ? "java_lanes.hpp"
                                                                               : "java_kernel.hpp");
  const auto has = [&](Op op) {
    return kernel.run.has(op) || (kernel.combine && kernel.combine->has(op));
  };
  if (has(Op::kEnter)) text += "#include \"java_stack.hpp\"\n";
  if (kernel.program.pipeline.searches()) text += "#include \"java_search.hpp\"\n";
  if (has(Op::kPutOff)) text += "#include \"java_put_off.hpp\"\n";
  if (has(Op::kRandom)) text += "#include \"java_random.hpp\"\n";
  if (has(Op::kUpdate) || has(Op::kUpdateField)) text += "#include \"java_updates.hpp\"\n";
  if (!kernel.routines.empty()) text += "#include \"java_checked_call.hpp\"\n\n";
  for (const MachineCode* routine : kernel.routines) text += routine->source + "\n";
  return text;
}

std::string input_members(const Kernel& kernel) {
  std::string text;
  for (std::size_t number = 0; number < kernel.inputs.size(); ++number) {
    text += fmt::format("  {} {};\n", type_name(kernel.inputs[number].type),
                        input_name(kernel, number));
  }
  return text;
}

/// Apart from each other, so that one array with a variable index keeps no other out of registers.
std::string rooms(const Kernel& kernel) {
  std::string text;
  for (const Node& node : kernel.graph.nodes()) {
    if (node.storage == Node::Storage::kLocal) {
      text += fmt::format("    alignas(Ref) char room{}[{}];\n", node.id,
                          std::max<std::size_t>(node.fixed_bytes(), 1));
    } else if (node.storage == Node::Storage::kReused) {
      text += fmt::format("    Reused<{}> room{};\n", memory_name(kernel.memory_of(node)), node.id);
    }
  }
  return text;
}

std::string member_function(const Kernel& kernel, std::string_view name, const Function& function) {
  std::string_view parameters = "jlong position, Element& out";
  std::string setup = rooms(kernel);
  if (function.has(Op::kRandom)) {
    setup += "    Generator of_element(in, position, 0);\n";
    if (name == "run_in_lanes") setup += "    Generator of_lane(in, position, lane + 1);\n";
  }
  if (name == "combine") parameters = "Element p0, Element p1, Element& out";
  if (name == "put") parameters = "jlong position, Element p0";
  if (name == "run_in_lanes") {
    parameters = "jlong position, unsigned lane, bool& again, Element& out";
    setup += "    t.lane = lane;\n";
    if (const auto& kept = kernel.kept) {
      setup += fmt::format("    Kept<{}, {}> kept;\n", type_name(kept->type), kept->at_once);
    }
  }
  return fmt::format(R"(
  static JAVA_FUNCTION bool {}(const Inputs& in, Countdown& countdown, {}) {{
    Thread t{{{{in, countdown}}}};
{}{}  }}
)",
                     name, parameters, setup, write_body(kernel, function));
}

/// What the kernels do with the elements that reach a terminal.
struct Terminal {
  /// With `{}` for how the elements are run.
  std::string_view first_pass;
  std::string_view joiner = "Statistics<Pipeline, false, false>";
  std::string_view last_pass{};
};

Terminal terminal_of(const Pipeline& pipeline) {
  constexpr std::string_view kInAnyOrder = "total_in_any_order<{}, Joiner>";
  constexpr std::string_view kInOrder = "total_in_order<{}, Joiner>";
  switch (pipeline.terminal().step) {
    case Step::kToArray:
      return pipeline.filters() ? Terminal{.first_pass = "collect<{}>", .last_pass = "close_gaps"}
                                : Terminal{"to_array<{}>"};
    case Step::kCollect:
      return {"to_array<{}>"};
    case Step::kFind:
    case Step::kAnyMatch:
    case Step::kAnyMismatch:
      return {"search<Pipeline>", "Earliest<Pipeline>"};
    case Step::kCount:
      return {kInAnyOrder};
    case Step::kSum:
      return {kInAnyOrder, "Statistics<Pipeline, true, false>"};
    case Step::kExtremes:
      return {kInAnyOrder, "Statistics<Pipeline, false, true>"};
    case Step::kStatistics:
      return {kInAnyOrder, "Statistics<Pipeline, true, true>"};
    case Step::kReduce:
      return {kInOrder, "Reduction<Pipeline>"};
    case Step::kPrefix:
      return {kInOrder, "Reduction<Pipeline>", "write_prefixes"};
    default:
      return {"for_each<{}>"};
  }
}

std::string entry(std::string_view name, std::string_view function, std::string_view blocks = "") {
  return fmt::format(R"(
extern "C" __global__ void __launch_bounds__(kMostThreadsPerBlock{})
{}(const __grid_constant__ java::Inputs in) {{
  {}(in);
}}
)",
                     blocks, name, function);
}

std::string entries(const Kernel& kernel, const Terminal& terminal) {
  const auto first_pass = [&](std::string_view elements) {
    return fmt::format(fmt::runtime(terminal.first_pass), elements);
  };
  std::string text =
      entry(kRunKernel, first_pass(kernel.run.has(Op::kPutOff) ? "LongOnesLater<Pipeline>"
                                                               : "OneThreadEach<Pipeline>"));
  if (kernel.run_in_lanes) {
    // Unless told that few blocks will do, ptxas saves registers by making the loads of iterations
    // that should overlap one by one.
    const bool overlaps = kernel.program.reduction || (kernel.kept && kernel.kept->at_once > 1);
    text += entry(kRunInLanesKernel, first_pass("LanesEach<Pipeline>"), overlaps ? ", 2" : "");
  }
  if (kernel.program.pipeline.folds()) text += entry(kFoldKernel, "fold<Joiner>");
  if (!terminal.last_pass.empty()) {
    text += entry(kSpreadKernel, "spread<Joiner>");
    text += entry(kFinishKernel, fmt::format("{}<Pipeline>", terminal.last_pass));
  }
  if (kernel.program.granule != 0) text += entry(kPackKernel, "pack<Thread::kGranule>");
  return text;
}

}  // namespace

std::string write_cuda(const Kernel& kernel) {
  const Program& program = kernel.program;
  const Terminal terminal = terminal_of(program.pipeline);
  std::string functions;
  Kernel::for_each_function(kernel, [&](std::string_view name, const Function& function) {
    functions += member_function(kernel, name, function);
  });
  return fmt::format(
      R"({}
namespace java {{

struct Inputs : Launch {{
{}}};
static_assert(sizeof(Inputs) == {});

struct Thread : Work {{
  static constexpr int kGranule = {};
}};

struct Pipeline {{
  using Inputs = java::Inputs;
  using Element = {};
  static constexpr int kStatements = {};
{}}};
using Joiner = {};

}}  // namespace java

using namespace java;
{})",
      preamble(kernel), input_members(kernel), round_up(program.input_bytes, alignof(java::Launch)),
      std::max<std::size_t>(program.granule, 1), type_name(program.pipeline.element()),
      kernel.uncounted_statements, functions, terminal.joiner, entries(kernel, terminal));
}

}  // namespace offload::compiler

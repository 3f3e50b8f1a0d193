#include "compiler/pipeline_writer.hpp"

#include <fmt/core.h>

#include "compiler/source_text.hpp"

namespace offload::compiler {
namespace {

std::string source_element(SourceWriter& writer, const Pipeline& pipeline, Place& source) {
  return fmt::format("element<{}>({}, jint(in.first + position))", type_name(pipeline.source),
                     writer.root(source));
}

/// The statements that take an element through the stages, and the number of its last value.
std::pair<std::string, int> stages(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                                   const std::vector<std::string>& calls,
                                   std::string_view if_dropped) {
  const std::string first =
      pipeline.from_array
          ? fmt::format("read<{}>({})", writer.memory_to_read(source.found, nullptr),
                        source_element(writer, pipeline, source))
          : "add(in.first, position)";
  std::string body = fmt::format("    const {} e0 = {};\n", type_name(pipeline.source), first);
  int last = 0;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const auto [step, type] = pipeline.stages[index];
    const std::string call = fmt::format("{}, e{})", calls[index], last);
    if (step == Step::kMap || step == Step::kWiden) {
      const std::string value = step == Step::kMap ? call : fmt::format("e{}", last);
      body += fmt::format("    const {} e{} = {};\n", type_name(type), ++last, value);
    } else if (step == Step::kFilter) {
      body += fmt::format("    if (!{}) {};\n", call, if_dropped);
    } else if (step == Step::kPeek || step == Step::kForEach) {
      body += fmt::format("    {};\n", call);
    }
  }
  return {body, last};
}

std::string run_function(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                         const std::vector<std::string>& calls) {
  const auto [body, last] = stages(writer, pipeline, source, calls, "return settle(t), false");
  return fmt::format(R"(
  static JAVA_FUNCTION bool run(const Inputs& in, jlong position, Element& out) {{
{}{}    settle(t);
    out = e{};
    return true;
  }}
)",
                     writer.thread_setup(), body, last);
}

std::string lane_function(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                          const std::vector<std::string>& calls) {
  const Lanes& lanes = writer.lanes();
  const std::string has_further_turns =
      lanes.kept.empty()
          ? "false"
          : fmt::format("t.kept.put_back<{}>(t)", SourceWriter::memory_to_write(lanes.kept_arrays));
  return fmt::format(R"(
  static JAVA_FUNCTION bool run_lane(const Inputs& in, jlong position, unsigned lane) {{
{}    t.lane = lane;
    [&] {{
{}    }}();
    settle(t);
    return {};
  }}
)",
                     writer.thread_setup(), stages(writer, pipeline, source, calls, "return").first,
                     has_further_turns);
}

std::string combine_function(const SourceWriter& writer, const std::string& call) {
  return fmt::format(R"(
  static JAVA_FUNCTION Element combine(const Inputs& in, Element a, Element b) {{
{}    const Element result = {}, a, b);
    settle(t);
    return result;
  }}
)",
                     writer.thread_setup(), call);
}

std::string put_function(SourceWriter& writer, const Pipeline& pipeline, Place& source) {
  return fmt::format(R"(
  static JAVA_FUNCTION void put(const Inputs& in, jlong position, Element value) {{
{}    write<{}>(t, {}, value);
  }}
)",
                     writer.thread_setup(), SourceWriter::memory_to_write(source.found),
                     source_element(writer, pipeline, source));
}

std::string joiner(Step terminal) {
  if (terminal >= Step::kReduce) return "Reduction<Pipeline>";
  return fmt::format("Statistics<Pipeline, {}, {}>",
                     terminal == Step::kSum || terminal == Step::kStatistics,
                     terminal == Step::kExtremes || terminal == Step::kStatistics);
}

std::string_view first_pass(const Pipeline& pipeline) {
  const Step terminal = pipeline.terminal().step;
  if (terminal == Step::kForEach) return "for_each<Pipeline>";
  if (terminal == Step::kToArray)
    return pipeline.filters() ? "collect<Pipeline>" : "to_array<Pipeline>";
  return terminal >= Step::kReduce ? "total_in_order<Pipeline, Joiner>"
                                   : "total_in_any_order<Pipeline, Joiner>";
}

std::string kernel(std::string_view name, std::string_view function,
                   std::string_view bounds = "kMostThreadsPerBlock") {
  return fmt::format(R"(
extern "C" __global__ void __launch_bounds__({}) {}(const __grid_constant__ java::Inputs in) {{
  {}(in);
}}
)",
                     bounds, name, function);
}

std::string run_kernel(const Pipeline& pipeline, const Lanes& lanes) {
  if (lanes.loops.empty()) return kernel(kRunKernel, first_pass(pipeline));
  // Unless told that few blocks will do, ptxas saves registers by making the turns' loads one by
  // one.
  return kernel(kRunKernel, "for_each_in_lanes<Pipeline>",
                lanes.kept_at_once > 1 ? "kMostThreadsPerBlock, 2" : "kMostThreadsPerBlock");
}

}  // namespace

std::string write_pipeline(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                           const std::vector<std::string>& calls,
                           const std::vector<std::string>& lane_calls) {
  const auto [terminal, type] = pipeline.terminal();
  std::string members = run_function(writer, pipeline, source, calls);
  if (terminal >= Step::kReduce) members += combine_function(writer, calls.back());
  if (terminal == Step::kPrefix) members += put_function(writer, pipeline, source);
  if (!lane_calls.empty()) members += lane_function(writer, pipeline, source, lane_calls);

  std::string kernels = run_kernel(pipeline, writer.lanes());
  if (pipeline.folds()) kernels += kernel(kFoldKernel, "fold<Joiner>");
  if (pipeline.spreads()) {
    kernels += kernel(kSpreadKernel, "spread<Joiner>");
    kernels += kernel(kFinishKernel, terminal == Step::kPrefix ? "write_prefixes<Pipeline>"
                                                               : "close_gaps<Pipeline>");
  }
  if (writer.layout().granule() != 0) kernels += kernel(kPackKernel, "pack<Thread::kGranule>");

  return fmt::format(R"({}struct Pipeline {{
  using Inputs = java::Inputs;
  using Element = {};
{}}};
using Joiner = {};

}}  // namespace java

using namespace java;
{})",
                     writer.declarations(), type_name(type), members, joiner(terminal), kernels);
}

}  // namespace offload::compiler

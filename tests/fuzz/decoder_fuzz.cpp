// libFuzzer's target: the same bytes as a constant pool, as a method's code and as a descriptor.
// Each decoder must refuse them, or give what the translator relies on.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/classfile/constant_pool.hpp"
#include "compiler/classfile/control_flow.hpp"

namespace offload::compiler {
namespace {

using Bytes = std::span<const std::uint8_t>;

void require(bool holds, std::string_view rule) {
  if (holds) return;
  std::cerr << "broken: " << rule << '\n';
  std::abort();
}

/// Any other exception ends the run.
template <class Decode>
bool accepts(const Decode& decode) {
  try {
    decode();
    return true;
  } catch (const Refusal&) {
    return false;
  } catch (const Unsupported&) {
    return false;
  }
}

void check_descriptor(const std::string& text) {
  const Signature signature(text);
  require(signature.parameters.size() + 3 <= text.size(), "each type takes a letter");
  require(std::ranges::count(signature.parameters, Type::kVoid) == 0, "no parameter is void");
}

void check_pool(Bytes bytes) {
  const ConstantPool pool(bytes);
  accepts([&] { return pool.static_handles(); });
  // An entry takes three bytes or more, so this passes both ends.
  for (int index = -1; index <= static_cast<int>(bytes.size() / 3) + 1; ++index) {
    // A class is a constant too, and any entry that the front end will refuse to load.
    using Kind = ConstantPool::Constant::Kind;
    Kind constant = Kind::kOther;
    accepts([&] { constant = pool.constant(index).kind; });
    const std::array kinds{accepts([&] { return pool.class_name(index); }),
                           accepts([&] { return pool.call_site(index); }),
                           constant == Kind::kNumber || constant == Kind::kString,
                           accepts([&] { check_descriptor(pool.reference(index).descriptor); })};
    require(std::ranges::count(kinds, true) <= (index > 0 ? 1 : 0), "an entry is of one kind");
  }
}

void check_block(const ControlFlow& flow, BlockId id) {
  const ControlFlow::Block& block = flow.blocks[id];
  const Instruction& last = block.instructions.back();
  require(block.successors.size() == last.targets.size() + (last.falls_through() ? 1 : 0),
          "a successor for each way out");
  for (std::size_t way = 0; way < block.successors.size(); ++way) {
    const ControlFlow::Block& next = flow.blocks.at(block.successors[way]);
    require(way < last.targets.size() ? next.instructions.front().offset == last.targets[way]
                                      : block.successors[way] == id + 1,
            "a successor starts where the jump leads");
    require(!block.doomed || next.doomed, "a doomed block leads to doomed ones");
  }
  require(!block.doomed || !last.returns(), "a doomed block does not return");
  require(last.opcode != kLookupswitch || last.targets.size() == last.keys.size() + 1,
          "a switch has a target for each key, and a default");
  const Instruction& first = block.instructions.front();
  require(!first.reads_local() || block.live_at_start.contains(first.operand),
          "a local that is read at once is live");
}

void check_code(Bytes bytes) {
  const ControlFlow flow(MethodBody{{bytes.begin(), bytes.end()}, {{2, 7}}});
  int previous = -1;
  for (BlockId id = 0; id < flow.blocks.size(); ++id) {
    check_block(flow, id);
    const std::vector<Instruction>& instructions = flow.blocks[id].instructions;
    for (const Instruction& instruction : instructions) {
      require(instruction.offset > std::exchange(previous, instruction.offset), "offsets rise");
      require(instruction.line == (instruction.offset < 2 ? 0 : 7), "each has its line");
      require(instruction.opcode < kGotoW && instruction.opcode != kWide, "only plain forms");
      require(bytes[static_cast<std::size_t>(instruction.offset)] != kWide ||
                  instruction.targets.empty(),
              "no jump is wide");
      require(instruction.targets.empty() || &instruction == &instructions.back(),
              "a jump ends its block");
    }
  }
}

}  // namespace
}  // namespace offload::compiler

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace offload::compiler;  // NOLINT(google-build-using-namespace)
  const Bytes bytes(data, size);
  accepts([&] { check_pool(bytes); });
  accepts([&] { check_code(bytes); });
  accepts([&] { check_descriptor({bytes.begin(), bytes.end()}); });
  return 0;
}

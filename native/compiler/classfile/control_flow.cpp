#include "compiler/classfile/control_flow.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

namespace offload::compiler {
namespace {

using Block = ControlFlow::Block;

// Each takes some 650 bytes.
constexpr std::size_t kMostLiveValues = 400'000;

std::vector<Block> split(std::vector<Instruction> instructions) {
  std::set<int> targets;
  for (const Instruction& instruction : instructions) {
    targets.insert(instruction.targets.begin(), instruction.targets.end());
  }
  std::vector<Block> blocks;
  std::map<int, BlockId> block_at;
  bool ended = true;
  for (Instruction& instruction : instructions) {
    if (ended || targets.contains(instruction.offset)) {
      block_at[instruction.offset] = blocks.size();
      blocks.emplace_back();
    }
    ended = !instruction.targets.empty() || !instruction.falls_through();
    blocks.back().instructions.push_back(std::move(instruction));
  }
  if (blocks.empty() || blocks.back().instructions.back().falls_through()) {
    throw Refusal("a method runs past its end");
  }
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const Instruction& last = blocks[id].instructions.back();
    for (const int target : last.targets) {
      if (!block_at.contains(target)) throw Refusal("a jump leads to no instruction");
      blocks[id].successors.push_back(block_at[target]);
    }
    if (last.falls_through()) blocks[id].successors.push_back(id + 1);
  }
  return blocks;
}

/// Returns how many more locals have turned out to be live at its start.
std::size_t update_liveness(Block& block, const std::vector<Block>& blocks) {
  std::set<int> live;
  for (const BlockId next : block.successors) {
    live.insert(blocks[next].live_at_start.begin(), blocks[next].live_at_start.end());
  }
  for (Instruction& instruction : std::views::reverse(block.instructions)) {
    if (instruction.reads_local()) instruction.ends_life = live.insert(instruction.operand).second;
    if (instruction.writes_local()) instruction.ends_life = live.erase(instruction.operand) == 0;
  }
  const std::size_t more = live.size() - block.live_at_start.size();
  block.live_at_start = std::move(live);
  return more;
}

/// Returns the live values.
std::size_t find_liveness(std::vector<Block>& blocks) {
  std::size_t count = 0;
  for (bool changed = true; changed;) {
    const std::size_t before = count;
    for (Block& block : std::views::reverse(blocks)) {
      count += update_liveness(block, blocks);
      limit_live_values(count);
    }
    changed = count != before;
  }
  return count;
}

void find_doomed(std::vector<Block>& blocks) {
  for (Block& block : blocks) block.doomed = block.instructions.back().opcode == kAthrow;
  const auto doomed = [&](BlockId id) { return blocks[id].doomed; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block& block : std::views::reverse(blocks)) {
      if (!block.doomed && !block.successors.empty() &&
          std::ranges::all_of(block.successors, doomed)) {
        changed = block.doomed = true;
      }
    }
  }
}

/// From the entry, without passing `avoided`.
std::set<BlockId> reached_blocks(const std::vector<Block>& blocks,
                                 std::optional<BlockId> avoided = {}) {
  std::set<BlockId> reached;
  for (std::vector<BlockId> pending{0}; !pending.empty();) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (id == avoided || !reached.insert(id).second) continue;
    pending.insert(pending.end(), blocks[id].successors.begin(), blocks[id].successors.end());
  }
  return reached;
}

}  // namespace

void limit_live_values(std::size_t count) {
  if (count <= kMostLiveValues) return;
  throw TooMuchCode("the method tree has too many variables across too many branches: over " +
                    std::to_string(kMostLiveValues) + " are live at the starts of its blocks");
}

ControlFlow::ControlFlow(const MethodBody& body)
    : blocks(split(decode(body))), has_handlers(reached_blocks(blocks).size() < blocks.size()) {
  for (BlockId id = 0; id < blocks.size(); ++id) {
    instruction_count += blocks[id].instructions.size();
    has_loops |= std::ranges::any_of(blocks[id].successors, [&](BlockId to) { return to <= id; });
  }
  live_values = find_liveness(blocks);
  find_doomed(blocks);
}

bool ControlFlow::is_conditional(BlockId block) const {
  return std::ranges::any_of(reached_blocks(blocks, block),
                             [&](BlockId id) { return blocks[id].instructions.back().returns(); });
}

}  // namespace offload::compiler

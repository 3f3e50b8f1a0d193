// Takes x86-64 instructions apart. It knows their shapes, and only those of plain arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace offload::math {

struct Instruction {
  struct Address {
    std::optional<unsigned> base{};
    std::optional<unsigned> index{};
    /// As a power of two.
    unsigned scale = 0;
    std::int64_t displacement = 0;
    /// From the instruction's end.
    bool relative = false;
  };

  std::size_t length = 0;
  /// 0x0F00 is added for an opcode of two bytes.
  unsigned opcode = 0;
  /// 0x66, 0xF2, 0xF3 or 0.
  unsigned prefix = 0;
  bool has_rex = false;
  bool wide = false;
  /// It has the FS prefix.
  bool thread_local_memory = false;
  /// ModRM's middle field: a register, or in its low three bits more of the opcode.
  unsigned reg = 0;
  /// The register of ModRM's last field or of the opcode itself, unless there is an address.
  unsigned rm = 0;
  std::optional<Address> address{};
  /// The further register of a VEX prefix.
  std::optional<unsigned> vex{};
  /// With its sign extended.
  std::int64_t immediate = 0;
};

/// Reads the first instruction. Throws Untranslated.
Instruction decode(std::span<const std::uint8_t> code);

}  // namespace offload::math

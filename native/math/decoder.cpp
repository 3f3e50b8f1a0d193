#include "math/decoder.hpp"

#include <algorithm>
#include <array>

#include "math/routine.hpp"

namespace offload::math {
namespace {

/// What follows the opcodes from `first` to `last`.
struct Shape {
  /// Four bytes, or two after the prefix 0x66.
  static constexpr std::size_t kFull = 3;

  unsigned first;
  unsigned last;
  bool has_modrm;
  std::size_t immediate_bytes;
};

constexpr auto kShapes = std::to_array<Shape>({
    {0x50, 0x5F, false, 0},
    {0x63, 0x63, true, 0},
    {0x69, 0x69, true, Shape::kFull},
    {0x6B, 0x6B, true, 1},
    {0x70, 0x7F, false, 1},
    {0x80, 0x80, true, 1},
    {0x81, 0x81, true, Shape::kFull},
    {0x83, 0x83, true, 1},
    {0x84, 0x8D, true, 0},
    {0x90, 0x99, false, 0},
    {0xA8, 0xA8, false, 1},
    {0xA9, 0xA9, false, Shape::kFull},
    {0xB8, 0xBF, false, Shape::kFull},
    {0xC0, 0xC1, true, 1},
    {0xC3, 0xC3, false, 0},
    {0xC6, 0xC6, true, 1},
    {0xC7, 0xC7, true, Shape::kFull},
    {0xC9, 0xC9, false, 0},
    {0xD0, 0xD3, true, 0},
    {0xE8, 0xE9, false, 4},
    {0xEB, 0xEB, false, 1},
    {0xF6, 0xF7, true, 0},
    {0xFF, 0xFF, true, 0},
    {0x0F10, 0x0F2F, true, 0},
    {0x0F40, 0x0F6F, true, 0},
    {0x0F70, 0x0F73, true, 1},
    {0x0F7E, 0x0F7F, true, 0},
    {0x0F80, 0x0F8F, false, 4},
    {0x0F90, 0x0F9F, true, 0},
    {0x0FAF, 0x0FB7, true, 0},
    {0x0FBA, 0x0FBA, true, 1},
    {0x0FBD, 0x0FBF, true, 0},
    {0x0FC4, 0x0FC6, true, 1},
    {0x0FD1, 0x0FFE, true, 0},
});

Shape shape_of(unsigned opcode) {
  // The eight kinds of add, or, ... cmp have six forms each.
  if (const unsigned form = opcode % 8; opcode < 0x40 && form < 6)
    return {opcode, opcode, form < 4, form < 4 ? 0 : form == 4 ? 1 : Shape::kFull};
  const auto* shape = std::ranges::find_if(
      kShapes, [&](const Shape& some) { return some.first <= opcode && opcode <= some.last; });
  if (shape == kShapes.end()) throw Untranslated("an unknown opcode");
  return *shape;
}

class Decoder {
 public:
  explicit Decoder(std::span<const std::uint8_t> code) : code_(code) {}

  Instruction run() {
    read_opcode();
    const Shape shape = shape_of(out_.opcode);
    out_.rm = extended(out_.opcode, kBaseBit);
    if (shape.has_modrm) read_modrm();
    out_.immediate = number(immediate_bytes(shape));
    return out_;
  }

 private:
  // Of a REX prefix.
  static constexpr unsigned kBaseBit = 1;
  static constexpr unsigned kIndexBit = 2;
  static constexpr unsigned kRegBit = 4;
  static constexpr unsigned kWideBit = 8;

  unsigned byte() {
    if (out_.length == code_.size()) throw Untranslated("code that is cut short");
    return code_[out_.length++];
  }

  std::int64_t number(std::size_t bytes) {
    Word bits = 0;
    for (std::size_t at = 0; at < bytes; ++at) bits |= Word{byte()} << 8 * at;
    return bytes == 0 ? 0 : static_cast<std::int64_t>(java::machine::sign_extend(bits, 8 * bytes));
  }

  [[nodiscard]] unsigned extended(unsigned field, unsigned rex_bit) const {
    return field % 8 + ((rex_ & rex_bit) != 0 ? 8 : 0);
  }

  void read_opcode() {
    unsigned first = byte();
    for (;; first = byte()) {
      if (first == 0x66 || first == 0xF2 || first == 0xF3) {
        out_.prefix = std::max(out_.prefix, first);
      } else if (first == 0x64) {
        out_.thread_local_memory = true;
      } else if (first == 0x67) {
        // Linkers pad a call with it. Anywhere else it would shorten an address.
        if (byte() != 0xE8) throw Untranslated("a short address");
        --out_.length;
      } else if (first != 0x2E) {
        break;
      }
    }
    if (first / 16 == 4) {
      out_.has_rex = true;
      rex_ = first;
      first = byte();
    }
    const bool has_vex = first == 0xC4 || first == 0xC5;
    if (has_vex) read_vex(first == 0xC4);
    out_.opcode = has_vex || first == 0x0F ? 0x0F00 + byte() : first;
    out_.wide = (rex_ & kWideBit) != 0;
  }

  void read_vex(bool is_long) {
    constexpr std::array kPrefixes{0U, 0x66U, 0xF3U, 0xF2U};
    const unsigned first = byte();
    const unsigned last = is_long ? byte() : first;
    if ((is_long && first % 32 != 1) || (last & 4U) != 0)
      throw Untranslated("an instruction beyond those of SSE3");
    rex_ = is_long ? (~first >> 5U & 7U) | (last >> 4U & kWideBit) : ~first >> 5U & kRegBit;
    out_.vex = ~last >> 3U & 15U;
    out_.prefix = kPrefixes.at(last % 4);
  }

  void read_modrm() {
    const unsigned modrm = byte();
    const unsigned mode = modrm >> 6U;
    out_.reg = extended(modrm >> 3U, kRegBit);
    out_.rm = extended(modrm, kBaseBit);
    if (mode == 3) return;

    Instruction::Address address{.base = out_.rm};
    const bool has_sib = modrm % 8 == 4;
    const unsigned last = has_sib ? byte() : modrm;
    if (has_sib) {
      address.base = extended(last, kBaseBit);
      address.scale = last >> 6U;
      if (const unsigned index = extended(last >> 3U, kIndexBit); index != 4) address.index = index;
    }
    const bool has_no_base = mode == 0 && last % 8 == 5;
    if (has_no_base) address.base.reset();
    address.relative = has_no_base && !has_sib;
    address.displacement = number(has_no_base || mode == 2 ? 4 : mode);
    out_.address = address;
  }

  [[nodiscard]] std::size_t immediate_bytes(const Shape& shape) const {
    const std::size_t full = out_.prefix == 0x66 && !out_.wide ? 2 : 4;
    if (shape.first == 0xF6 && out_.reg % 8 == 0) return out_.opcode == 0xF6 ? 1 : full;
    if (shape.first == 0xB8 && out_.wide) return 8;
    return shape.immediate_bytes == Shape::kFull ? full : shape.immediate_bytes;
  }

  std::span<const std::uint8_t> code_;
  unsigned rex_ = 0;
  Instruction out_;
};

}  // namespace

Instruction decode(std::span<const std::uint8_t> code) { return Decoder(code).run(); }

}  // namespace offload::math

// Reversible maps from a key's bits to a signed integer that has the key's order. With them one
// signed sort per width serves every key type, on the device and on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define OFFLOAD_HOST_DEVICE __host__ __device__
#else
#define OFFLOAD_HOST_DEVICE
#endif

namespace offload {

/// Calls `visit` with a zero of the signed integer type that is `width` bytes wide.
template <class Visitor>
auto with_signed_type(std::size_t width, const Visitor& visit) {
  switch (width) {
    case 1:
      return visit(std::int8_t{});
    case 2:
      return visit(std::int16_t{});
    case 4:
      return visit(std::int32_t{});
    default:
      return visit(std::int64_t{});
  }
}

enum class KeyMap : std::uint8_t { kNone, kUnsigned, kFloat };

/// How keys become codes, which are signed integers in the order that is wanted.
struct KeyCode {
  KeyMap map = KeyMap::kNone;
  bool descending = false;
  /// The keys are in the other byte order.
  bool swapped = false;
  /// For stable sorts. Such codes cannot be decoded.
  bool nans_equal = false;

  [[nodiscard]] constexpr bool is_identity() const {
    return map == KeyMap::kNone && !descending && !swapped;
  }
  /// Whether each bit of a code depends on the same bit of the key, and on no other.
  [[nodiscard]] constexpr bool keeps_bits_apart() const {
    return map != KeyMap::kFloat && !swapped;
  }
};

template <class Signed>
class KeyOrder {
 public:
  using Bits = std::make_unsigned_t<Signed>;

  OFFLOAD_HOST_DEVICE static Signed encode(KeyCode code, Signed key) {
    auto bits = static_cast<Bits>(key);
    if (code.swapped) bits = swap_bytes(bits);
    if (code.map == KeyMap::kUnsigned) bits ^= kSignBit;
    if (code.map == KeyMap::kFloat) {
      bits = static_cast<Bits>(mirror_negatives(bits) - kNegativeNans);
      if (code.nans_equal && static_cast<Signed>(bits) > kInfinity) bits = kSignBit - 1U;
    }
    return static_cast<Signed>(code.descending ? ~bits : bits);
  }

  OFFLOAD_HOST_DEVICE static Signed decode(KeyCode code, Signed encoded) {
    auto bits = static_cast<Bits>(code.descending ? ~encoded : encoded);
    if (code.map == KeyMap::kUnsigned) bits ^= kSignBit;
    if (code.map == KeyMap::kFloat)
      bits = mirror_negatives(static_cast<Bits>(bits + kNegativeNans));
    return static_cast<Signed>(code.swapped ? swap_bytes(bits) : bits);
  }

  /// The same order in an unsigned integer, whose digits can be taken one by one.
  OFFLOAD_HOST_DEVICE static Bits encode_unsigned(KeyCode code, Signed key) {
    return static_cast<Bits>(static_cast<Bits>(encode(code, key)) ^ kSignBit);
  }

  OFFLOAD_HOST_DEVICE static Signed decode_unsigned(KeyCode code, Bits encoded) {
    return decode(code, static_cast<Signed>(encoded ^ kSignBit));
  }

 private:
  static constexpr Bits kSignBit = static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1));
  // Mirrored, the NaNs with a sign bit lie below -infinity. Subtracting their number wraps them
  // round to the top, where Java wants them, and loses no payload.
  static constexpr Bits kNegativeNans =
      static_cast<Bits>((std::uint64_t{1} << (sizeof(Bits) == 8 ? 52U : 23U)) - 1);
  // The code of +infinity, above which lie the NaNs of both signs.
  static constexpr Signed kInfinity = static_cast<Signed>(kSignBit - 1U - 2U * kNegativeNans);

  OFFLOAD_HOST_DEVICE static Bits swap_bytes(Bits bits) {
    Bits swapped = 0;
    for (std::size_t byte = 0; byte < sizeof(Bits); ++byte) {
      swapped = static_cast<Bits>(std::uint64_t{swapped} << 8U |
                                  (std::uint64_t{bits} >> (8 * byte) & 0xFFU));
    }
    return swapped;
  }

  OFFLOAD_HOST_DEVICE static Bits mirror_negatives(Bits bits) {
    return (bits & kSignBit) != 0 ? static_cast<Bits>(bits ^ (kSignBit - 1U)) : bits;
  }
};

}  // namespace offload

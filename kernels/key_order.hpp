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

template <class Signed>
class KeyOrder {
 public:
  OFFLOAD_HOST_DEVICE static Signed encode(KeyMap map, Signed key) {
    const auto bits = static_cast<Bits>(key);
    return static_cast<Signed>(map == KeyMap::kFloat ? mirror_negatives(bits) - kNegativeNans
                                                     : bits ^ kSignBit);
  }

  OFFLOAD_HOST_DEVICE static Signed decode(KeyMap map, Signed key) {
    const auto bits = static_cast<Bits>(key);
    return static_cast<Signed>(map == KeyMap::kFloat
                                   ? mirror_negatives(static_cast<Bits>(bits + kNegativeNans))
                                   : bits ^ kSignBit);
  }

 private:
  using Bits = std::make_unsigned_t<Signed>;

  static constexpr Bits kSignBit = static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1));
  // Mirrored, the NaNs with a sign bit lie below -infinity. Subtracting their number wraps them
  // round to the top, where Java wants them, and loses no payload.
  static constexpr Bits kNegativeNans =
      static_cast<Bits>((std::uint64_t{1} << (sizeof(Bits) == 8 ? 52U : 23U)) - 1);

  OFFLOAD_HOST_DEVICE static Bits mirror_negatives(Bits bits) {
    return (bits & kSignBit) != 0 ? static_cast<Bits>(bits ^ (kSignBit - 1U)) : bits;
  }
};

}  // namespace offload

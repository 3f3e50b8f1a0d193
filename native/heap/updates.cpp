#include "heap/updates.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "compiler/ir/evaluate.hpp"

namespace offload {
namespace {

using compiler::Op;
using compiler::Update;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Calls `use` with a zero of the update's type.
template <class Use>
std::uint64_t with_type(const Update& update, const Use& use) {
  const auto bits = [&]<class T>(T zero) -> std::uint64_t {
    return std::bit_cast<BitsOf<T>>(static_cast<T>(use(zero)));
  };
  switch (update.type) {
    case compiler::Type::kInt:
      return bits(std::int32_t{});
    case compiler::Type::kLong:
      return bits(std::int64_t{});
    case compiler::Type::kFloat:
      return bits(0.0F);
    default:
      return bits(0.0);
  }
}

template <class T>
T combine_reals(Op op, T old, T term) {
  if (op == Op::kAdd || std::isnan(old) || std::isnan(term)) return old + term;
  const bool is_less = old == term ? std::signbit(old) : old < term;
  return is_less == (op == Op::kLeast) ? old : term;
}

struct Merge {
  std::optional<std::size_t> monitor;
  std::size_t object;
  const compiler::Slot* slot;
  Changes changes;
};

std::span<const std::byte> sent_values(const HeapImage& image, std::size_t index,
                                       const compiler::Slot& slot, std::size_t bytes) {
  if (!update_of(slot).keeps_order) return {};
  const HeapImage::Object& object = image.objects[index];
  if (slot.field == nullptr) return {object.snapshot, bytes};
  return std::span(image.records).subspan(object.start + slot.offset.value_or(0), bytes);
}

/// The monitor of one of the image's objects, or none.
class HeldMonitor : Immovable {
 public:
  explicit HeldMonitor(HeapAccess& heap) : heap_(heap) {}
  ~HeldMonitor() { change_to(std::nullopt); }

  void change_to(std::optional<std::size_t> object) noexcept {
    const std::size_t wanted = object.value_or(kNone);
    if (wanted == held_) return;
    if (held_ != kNone) heap_.exit_monitor(held_);
    held_ = wanted;
    if (held_ != kNone) heap_.enter_monitor(held_);
  }

 private:
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  HeapAccess& heap_;
  std::size_t held_ = kNone;
};

}  // namespace

std::uint64_t identity_of(const Update& update) {
  return with_type(update, [&]<class T>(T zero) -> T {
    using Limits = std::numeric_limits<T>;
    if (update.op == Op::kLeast) return Limits::has_infinity ? Limits::infinity() : Limits::max();
    if (update.op == Op::kGreatest)
      return Limits::has_infinity ? -Limits::infinity() : Limits::min();
    return update.op == Op::kBitAnd ? -1 : -zero;
  });
}

void fill_with_identity(const Update& update, std::span<std::byte> numbers) {
  const std::uint64_t identity = identity_of(update);
  const std::size_t width = compiler::width(update.type);
  for (std::size_t at = 0; at < numbers.size(); at += width)
    std::memcpy(&numbers[at], &identity, width);
}

void pair_with_identity(const Update& update, std::span<std::byte> pairs) {
  const std::uint64_t identity = identity_of(update);
  const std::size_t width = compiler::width(update.type);
  const std::size_t half = pairs.size() / 2;
  for (std::size_t at = 0; at < half; at += width) {
    std::memmove(&pairs[2 * at + width], &pairs[half + at], width);
    std::memcpy(&pairs[2 * at], &identity, width);
  }
}

std::uint64_t merged(const Update& update, std::uint64_t now, Change change) {
  if (update.keeps_order && now == change.before) return change.after;
  return with_type(update, [&]<class T>(T /*zero*/) {
    const auto value = [](std::uint64_t bits) {
      return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
    };
    if constexpr (std::is_floating_point_v<T>) {
      return combine_reals(update.op, value(now), value(change.term));
    } else {
      return compiler::evaluate(update.op, update.type,
                                std::to_array<std::int64_t>({value(now), value(change.term)}))
          .value_or(0);
    }
  });
}

void UpdatedPlaces::note_use(std::size_t object, const compiler::Slot& slot) {
  const std::pair place(object, slot.field);
  const compiler::Slot* first =
      (slot.update ? slots_ : other_uses_).try_emplace(place, &slot).first->second;
  if (first->update == slot.update && !(slot.update ? other_uses_ : slots_).contains(place)) return;
  throw compiler::Refusal(
      "the code accumulates into an object that it also uses in another way, under another name; "
      "read it after the stream");
}

Range UpdatedPlaces::range_of(const HeapImage& image, const Slots::value_type& place) {
  const HeapImage::Object& object = image.objects[place.first.first];
  const compiler::Slot& slot = *place.second;
  const std::size_t start = object.offset + slot.offset.value_or(0);
  return {start, start + (slot.field == nullptr ? object.bytes : update_of(slot).bytes())};
}

void UpdatedPlaces::merge_after(const std::function<void()>& commit, bool watches, HeapAccess& heap,
                                const HeapImage& image, std::span<const std::byte> written) const {
  std::optional<std::size_t> guard;
  std::vector<Merge> merges;
  for (const auto& place : slots_) {
    const std::size_t object = place.first.first;
    const Update& update = update_of(*place.second);
    const Range range = range_of(image, place);
    Merge merge{std::nullopt,
                object,
                place.second,
                {sent_values(image, object, *place.second, range.bytes()),
                 written.subspan(range.start - image.written().start, range.bytes())}};
    bool has_changed = false;
    for_each_change(update, merge.changes, [&](std::size_t, Change) { has_changed = true; });
    if (!has_changed) continue;
    if (update.locks_own_object) merge.monitor = object;
    if (update.lock != nullptr) merge.monitor = locks_.at(update.lock);
    if (update.lock != nullptr && update.lock->guards_reads) guard = merge.monitor;
    merges.push_back(merge);
  }
  // Atomics come last, since a counter may tell another thread that the rest is there.
  std::ranges::sort(merges, {}, [&](const Merge& merge) {
    return std::tuple(!merge.monitor, merge.monitor != guard, merge.monitor,
                      merge.changes.after.data());
  });
  HeldMonitor held(heap);
  if (watches) {
    for (const Merge& merge : merges) held.change_to(merge.monitor);
  }
  held.change_to(guard);
  commit();
  for (const Merge& merge : merges) {
    held.change_to(merge.monitor);
    heap.merge(merge.object, *merge.slot, merge.changes);
  }
}

}  // namespace offload

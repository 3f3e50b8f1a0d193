// The part of the Java heap that one call can reach, as it will lie in device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "device/range.hpp"
#include "device/units.hpp"
#include "generated/launch_block.hpp"
#include "heap/heap_access.hpp"

namespace offload {

/// Objects lie in the order unused, read, read and written, written. So one range goes to the
/// device, and one may come back.
class HeapImage {
 public:
  enum class Kind : std::uint8_t {
    kRecord,    ///< Fields, or the elements of an array of references. They are in `records`.
    kArray,     ///< Primitive elements, which stay on the heap until they are sent.
    kResident,  ///< A DeviceArray, which takes no room in the image.
    kUpdated,   ///< Primitive elements that start as their Update has it.
    kSurveyed,  ///< A part of a HeapSurvey, which writes it as it is sent.
  };

  struct Object {
    Kind kind = Kind::kRecord;
    bool read = false;
    bool written = false;

    /// The memory of a buffer or a segment.
    bool is_native = false;
    /// It lies in a copy that stays on the card, and takes no room in the image.
    bool is_kept = false;
    int class_id = 0;
    int length = 0;
    /// Of the objects that it stands for.
    int count = 1;
    std::size_t bytes = 0;
    /// For a record, where it is in `records`. For an array, how many bytes lie before the part
    /// that the call can touch, which `bytes` measures.
    std::size_t start = 0;
    std::size_t offset = 0;
    /// Where a DeviceArray or a kept object starts.
    DevicePointer resident = nullptr;
    /// For an array that is watched, or holds ordered sums: the copy that is sent in its place.
    const std::byte* snapshot = nullptr;

    [[nodiscard]] bool lies_elsewhere() const { return is_kept || kind == Kind::kResident; }
    [[nodiscard]] std::size_t left_out() const {
      return kind == Kind::kArray || kind == Kind::kSurveyed ? start : 0;
    }
  };

  /// A place for a reference, in `inputs` or in `records`.
  struct Link {
    std::size_t at;
    std::size_t object;
  };

  /// An affine access: an array of which the call's element at position `p` touches no bytes but
  /// those from `start + p * stride` up to `end + p * stride`. These may lie outside the array.
  struct Affine {
    std::size_t object;
    std::int64_t stride;
    std::int64_t start;
    std::int64_t end;
  };

  /// Of the objects that are read, or of those that are written.
  struct Tally {
    std::size_t objects = 0;
    std::size_t bytes = 0;
    /// The lengths of the arrays, added up.
    std::size_t elements = 0;
    /// The objects of kind kArray, and as many as the surveyed ones cost.
    std::size_t arrays = 0;
    std::size_t native = 0;
    std::size_t surveyed = 0;
  };

  /// `memory` holds all that grows with the number of objects.
  explicit HeapImage(std::pmr::memory_resource* memory = std::pmr::get_default_resource())
      : objects(memory),
        records(memory),
        links_in_records(memory),

        by_offset_(memory) {}

  std::pmr::vector<Object> objects;
  /// The kernels' argument.
  std::vector<std::byte> inputs;
  std::pmr::vector<std::byte> records;
  std::vector<Link> links_in_inputs;
  std::pmr::vector<Link> links_in_records;

  /// By the objects of kind kUpdated.
  std::map<std::size_t, compiler::Update> updated_arrays;

  /// Leaves out what none of a call's `count` elements touches. Without its front, an array may
  /// come to have the address of another object, so that is kept if its own matters.
  void narrow(const Affine& array, std::size_t count, bool keep_front);
  /// Has the object lie there. The image must be laid out again.
  void keep(std::size_t index, DevicePointer start);
  /// Gives each object its offset. What follows needs that.
  void lay_out();
  [[nodiscard]] std::size_t bytes() const { return written_.end; }
  [[nodiscard]] Range sent() const { return sent_; }
  /// Both its ends are multiples of kWrittenAlignment.
  [[nodiscard]] Range written() const { return written_; }
  [[nodiscard]] Tally read_tally() const { return read_tally_; }
  [[nodiscard]] Tally written_tally() const { return written_tally_; }
  /// The parts of those two that are kept.
  [[nodiscard]] Tally kept_read_tally() const { return kept_read_tally_; }
  [[nodiscard]] Tally kept_written_tally() const { return kept_written_tally_; }
  /// The objects of kind kResident.
  [[nodiscard]] std::span<const std::size_t> residents() const { return residents_; }
  /// All others that are not kept.
  [[nodiscard]] std::span<const std::size_t> by_offset() const { return by_offset_; }
  /// The objects that reach into the range, in order.
  [[nodiscard]] std::span<const std::size_t> objects_in(Range range) const;
  /// Those that are large enough to travel in launches.
  [[nodiscard]] std::span<const Affine> affine() const { return affine_; }
  /// The part of the image that the elements at some positions may touch through the array.
  [[nodiscard]] Range touched(const Affine& array, Range positions) const;
  /// Fills in the references, for an image that lies at `base`.
  void link(DevicePointer base);
  [[nodiscard]] java::Ref reference_to(std::size_t index) const;
  /// Copies a part of the range that is sent. Several threads may do so at once.
  void read(HeapBytes& heap, Range range, std::byte* to, CopyStyle style) const noexcept;

  /// What one word of the write-back's bitmap covers at most.
  static constexpr std::size_t kWrittenAlignment = 512;

 private:
  std::vector<Affine> affine_;
  std::pmr::vector<std::size_t> by_offset_;
  std::vector<std::size_t> residents_;
  Tally read_tally_;
  Tally written_tally_;
  Tally kept_read_tally_;
  Tally kept_written_tally_;
  Range sent_;
  Range written_;
  DevicePointer base_ = nullptr;
};

}  // namespace offload

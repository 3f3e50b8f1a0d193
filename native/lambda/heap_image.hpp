// The part of the Java heap that one call can reach, as it will lie in device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// Copies between the image's objects and the real ones. Several threads use it at once.
class HeapAccess : Immovable {
 public:
  /// Whole elements or fields, at an offset in bytes.
  struct Run {
    std::size_t offset;
    std::span<const std::byte> bytes;
  };

  virtual ~HeapAccess() = default;

  virtual void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                          CopyStyle style) noexcept = 0;
  virtual void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept = 0;
};

/// Objects lie in the order unused, read, read and written, written. So one range goes to the
/// device, and one may come back.
class HeapImage {
 public:
  enum class Kind : std::uint8_t {
    kRecord,    ///< Fields, or the elements of an array of references. They are in `records`.
    kArray,     ///< Primitive elements, which stay on the heap until they are sent.
    kResident,  ///< A DeviceArray, which takes no room in the image.
  };

  struct Object {
    Kind kind = Kind::kRecord;
    bool read = false;
    bool written = false;
    int class_id = 0;
    int length = 0;
    std::size_t bytes = 0;
    /// For a record, where it is in `records`. For an array, how many bytes are left out in front.
    std::size_t start = 0;
    std::size_t offset = 0;
    DevicePointer resident = nullptr;
  };

  /// A place for a reference, in `inputs` or in `records`.
  struct Link {
    std::size_t at;
    std::size_t object;
  };

  struct Range {
    std::size_t start = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t bytes() const { return end - start; }
  };

  std::vector<Object> objects;
  /// The kernels' argument.
  std::vector<std::byte> inputs;
  std::vector<std::byte> records;
  std::vector<Link> links_in_inputs;
  std::vector<Link> links_in_records;

  /// Gives each object its offset. What follows needs that.
  void lay_out();
  [[nodiscard]] std::size_t bytes() const { return written_.end; }
  [[nodiscard]] Range sent() const { return sent_; }
  /// Both its ends are multiples of kWrittenAlignment.
  [[nodiscard]] Range written() const { return written_; }
  /// The objects that reach into the range, in order.
  [[nodiscard]] std::span<const std::size_t> objects_in(Range range) const;
  /// Fills in the references, for an image that lies at `base`.
  void link(DevicePointer base);

  /// What one thread of the kernel `pack` covers at most.
  static constexpr std::size_t kWrittenAlignment = 512;

 private:
  std::vector<std::size_t> by_offset_;
  Range sent_;
  Range written_;
};

/// The range of an image that is sent.
class SentImage final : public HostArray {
 public:
  SentImage(const HeapImage& image, HeapAccess& heap) : image_(image), heap_(heap) {}

  [[nodiscard]] std::size_t bytes() const override { return image_.sent().bytes(); }
  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override;
  /// Results come back through WriteBack.
  void write(std::size_t, std::span<const std::byte>, CopyStyle) noexcept override;

 private:
  const HeapImage& image_;
  HeapAccess& heap_;
};

}  // namespace offload

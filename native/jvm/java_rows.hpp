#pragma once

#include <jni.h>

#include <span>

#include "jvm/java_array.hpp"
#include "offload/request.hpp"

namespace offload::jvm {

/// The rows of a two-dimensional Java array, end to end. Nobody else may replace a row.
class JavaRows final : public HostArray {
 public:
  /// `offsets` holds the start of each row, from 0, and the end of the last. Throws std::bad_alloc
  /// if the JVM has no memory for a reference.
  JavaRows(JNIEnv* env, jobject rows, const ElementType& type, std::span<const Index> offsets);
  ~JavaRows() override;

  [[nodiscard]] std::size_t bytes() const override;
  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override;
  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override;

 private:
  /// Calls `region_copy` for the part of each row that lies in `memory`, which starts at `offset`.
  template <class RegionCopy, class Byte>
  void copy(RegionCopy region_copy, std::size_t offset, std::span<Byte> memory) const;

  const ElementType& type_;
  const std::span<const Index> offsets_;
  jobjectArray rows_;
};

}  // namespace offload::jvm

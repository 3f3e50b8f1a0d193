#pragma once

#include <jni.h>

#include <cstdint>
#include <map>

#include "heap/updates.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {

/// Merges changes into the heap with the JDK's own compare-and-exchange. Those methods are native,
/// so they allocate nothing and cannot fail.
class AtomicMerges : Immovable {
 public:
  /// Throws std::bad_alloc.
  AtomicMerges(JNIEnv* env, const UpdatedPlaces& places);

  void into_field(jobject object, const compiler::Slot& slot, Change change) const;
  void into_element(jobject array, const compiler::Update& update, std::size_t index,
                    Change change) const;

 private:
  /// A call into Java may overflow the stack, and a merge could not report that.
  void require_stack() const;
  void merge_at(jobject object, jlong offset, const compiler::Update& update, Change change) const;

  JNIEnv* env_;
  const LocalRef<jclass> type_;
  const LocalRef<jobject> unsafe_;
  jmethodID exchange_int_;
  jmethodID exchange_long_;
  jlong int_array_base_;
  jlong long_array_base_;
  std::map<const compiler::Field*, jlong> offsets_;
};

}  // namespace offload::jvm

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "compiler/classes.hpp"
#include "lookahead/live_thread.hpp"
#include "lookahead/path_observer.hpp"
#include "lookahead/value.hpp"

namespace offload::lookahead {

/// The heap as one path sees it: the real objects under the path's writes, and those that the path
/// has made. Whatever would throw on the JVM, or hangs on an unknown value, throws PathEnds.
class PathHeap : Immovable {
 public:
  PathHeap(LiveThread& thread, PathObserver& observer);

  /// Takes over the handle.
  Value adopt(Handle object);
  Value adopt(const Contents& contents);
  Value class_object(const compiler::Class& type) { return adopt(thread_.class_object(type)); }

  /// `cells` counts its fields, or an array's elements.
  Value new_object(compiler::Class& type, int cells);

  /// For the return from one of its constructors.
  void finish_constructor(compiler::Class& type);

  void check_not_null(Value reference) { object(reference); }
  compiler::Class& class_of(Value reference);
  /// Whether the references are equal.
  bool same(Value one, Value other);

  /// `position` is that of the field among those of a new object.
  Value field(Value holder, const compiler::Field& field, int position);
  void set_field(Value holder, const compiler::Field& field, int position, Value value);
  Value static_field(const compiler::Field& field);
  void set_static_field(const compiler::Field& field, Value value);

  int length(Value array);
  Value element(Value array, Value index);
  void set_element(Value array, Value index, Value value);

 private:
  struct Object {
    /// Null if the path has made it.
    Handle handle = nullptr;
    /// Of a real object, these two are asked for when they are first needed.
    compiler::Class* type = nullptr;
    int length = -1;
    std::size_t first_cell = 0;
    /// It is an array that nothing writes.
    bool is_constant = false;
  };

  /// An object's number, and its field or the index of its element.
  using Place = std::tuple<std::int64_t, const compiler::Field*, int>;
  struct Known {
    Value value;
    bool is_written = false;
  };

  Object& object(Value reference);
  Value add(const Object& added);
  Value& cell(const Object& made, int position);
  int checked_index(Value array, Value index);
  void check_store(compiler::Class& array_type, Value value);
  Value read_field(std::int64_t number, Handle holder, const compiler::Field& field);
  Value real_element(Value array, int at);
  void write(const Place& place, const HeapPlace& told, Value value);

  LiveThread& thread_;
  PathObserver& observer_;
  std::vector<Object> objects_;
  std::vector<Value> cells_;
  std::unordered_multimap<std::int32_t, Value> by_identity_hash_;
  std::map<Place, Known> overlay_;
};

}  // namespace offload::lookahead

#include "lookahead/path_heap.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/classfile/synthetic_class.hpp"
#include "lookahead/limits.hpp"

namespace offload::lookahead {
namespace {

/// Stands for the holder of a static field.
constexpr std::int64_t kNoObject = -1;

bool is_referent(const compiler::Field& field) {
  return field.name == "referent" && field.owner->name() == "java/lang/ref/Reference";
}

/// Only the thread that has made a pipeline uses it.
bool is_steady(const compiler::Field& field) {
  return field.is(compiler::kFinal) || field.owner->name().starts_with("java/util/stream/");
}

/// Such as a string's bytes, the cached boxes, and javac's table for a switch.
bool leads_to_constants(const compiler::Field& field) {
  const std::string& owner = field.owner->name();
  return field.is(compiler::kFinal) &&
         (owner == "java/lang/String" ||
          (field.is(compiler::kStatic) &&
           (field.is(compiler::kSynthetic) || owner.starts_with("java/lang/"))));
}

/// Ignores fields with any of the `ignored` modifiers.
bool has_final_reference(compiler::Class& type, unsigned ignored) {
  return !type.name().starts_with('[') &&
         std::ranges::any_of(type.fields(), [&](const compiler::Field& field) {
           return field.is(compiler::kFinal) && !field.is(compiler::kStatic | ignored) &&
                  field.type() == Type::kReference;
         });
}

}  // namespace

PathHeap::PathHeap(LiveThread& thread, PathObserver& observer)
    : thread_(thread), observer_(observer) {
  // Enough for a usual loop.
  objects_.reserve(32);
  cells_.reserve(64);
}

Value PathHeap::add(const Object& added) {
  objects_.push_back(added);
  return {std::ssize(objects_) - 1, Value::Kind::kObject};
}

Value PathHeap::adopt(Handle object) {
  if (object == nullptr) return {};
  const std::int32_t hash = thread_.identity_hash(object);
  for (auto [met, end] = by_identity_hash_.equal_range(hash); met != end; ++met) {
    if (thread_.same(this->object(met->second).handle, object)) {
      thread_.drop(object);
      return met->second;
    }
  }
  return by_identity_hash_.emplace(hash, add({.handle = object}))->second;
}

Value PathHeap::adopt(const Contents& contents) {
  if (contents.may_be_removed) return Value::unknown(Doubt::kRemovedObject);
  return contents.object != nullptr ? adopt(contents.object) : Value::of(contents.bits);
}

Value PathHeap::new_object(compiler::Class& type, int cells) {
  const std::size_t first = cells_.size();
  if (first + static_cast<std::size_t>(cells) > kMostNewCells) stop("allocates much memory");
  cells_.resize(first + static_cast<std::size_t>(cells));
  return add({.type = &type, .length = cells, .first_cell = first});
}

/// Every call makes a pipeline and its lambdas or inner classes, which count only if stored.
void PathHeap::finish_constructor(compiler::Class& type) {
  const std::string& name = type.name();
  if (!name.starts_with("java/util/stream/") && !name.starts_with("java/util/Spliterators") &&
      !compiler::is_synthetic(type) && has_final_reference(type, compiler::kSynthetic))
    observer_.freeze();
}

PathHeap::Object& PathHeap::object(Value reference) {
  if (known(reference, "uses").kind != Value::Kind::kObject) stop_at_throw("NullPointerException");
  return objects_[static_cast<std::size_t>(reference.bits)];
}

Value& PathHeap::cell(const Object& made, int position) {
  return cells_[made.first_cell + static_cast<std::size_t>(position)];
}

compiler::Class& PathHeap::class_of(Value reference) {
  Object& found = object(reference);
  if (found.type == nullptr) found.type = &thread_.class_of(found.handle);
  return *found.type;
}

bool PathHeap::same(Value one, Value other) {
  if (known(one, "branches on") == known(other, "branches on")) return true;
  if (one.is_null() || other.is_null()) return false;
  // The JVM may hand out one object for each evaluation of a lambda, or the same each time.
  for (const Value reference : {one, other}) {
    if (object(reference).handle == nullptr && compiler::is_synthetic(class_of(reference)))
      stop_at_unknown(Value::unknown(Doubt::kLambdaIdentity), "branches on");
  }
  return false;
}

Value PathHeap::read_field(std::int64_t number, Handle holder, const compiler::Field& field) {
  if (!is_steady(field) && observer_.may_be_raced()) return Value::unknown(Doubt::kRace);
  if (const auto written = overlay_.find({number, &field, 0}); written != overlay_.end())
    return written->second.value;
  if (is_referent(field)) return Value::unknown(Doubt::kWeakReference);
  const Value value = adopt(thread_.field(holder, field)).narrowed(field.type());
  if (value.kind == Value::Kind::kObject && leads_to_constants(field))
    object(value).is_constant = true;
  return value;
}

void PathHeap::write(const Place& place, const HeapPlace& told, Value value) {
  if (told.type == Type::kReference && !value.is_null()) {
    if (value.kind == Value::Kind::kObject && object(value).handle == nullptr) {
      if (observer_.may_be_raced()) stop("stores a new object, beside other threads");
      if (has_final_reference(class_of(value), 0)) observer_.freeze();
    }
    observer_.publish();
  }
  Known& entry = overlay_[place];
  if (!entry.is_written) observer_.write(told);
  entry = {value.narrowed(told.type), true};
}

Value PathHeap::field(Value holder, const compiler::Field& field, int position) {
  const Object& found = object(holder);
  if (found.handle == nullptr) return cell(found, position);
  return read_field(holder.bits, found.handle, field);
}

void PathHeap::set_field(Value holder, const compiler::Field& field, int position, Value value) {
  const Object& found = object(holder);
  if (found.handle == nullptr) {
    cell(found, position) = value.narrowed(field.type());
  } else {
    write({holder.bits, &field, 0}, {found.handle, &field, 0, field.type()}, value);
  }
}

Value PathHeap::static_field(const compiler::Field& field) {
  return read_field(kNoObject, nullptr, field);
}

void PathHeap::set_static_field(const compiler::Field& field, Value value) {
  const Handle holder = object(class_object(*field.owner)).handle;
  write({kNoObject, &field, 0}, {holder, &field, 0, field.type()}, value);
}

int PathHeap::length(Value array) {
  Object& found = object(array);
  if (found.length < 0) found.length = thread_.length(found.handle);
  return found.length;
}

int PathHeap::checked_index(Value array, Value index) {
  const int limit = length(array);
  const auto at = known(index, "takes an index from").as<std::int32_t>();
  if (at < 0 || at >= limit) stop_at_throw("ArrayIndexOutOfBoundsException");
  return at;
}

Value PathHeap::element(Value array, Value index) {
  const int at = checked_index(array, index);
  const Handle handle = object(array).handle;
  if (handle == nullptr) return cell(object(array), at);
  // Asked first, since a thread may write it and then end.
  const bool is_raced = !object(array).is_constant && observer_.may_be_raced();
  // Even an unknown element must be up to date for the thread.
  const Value value = real_element(array, at);
  return is_raced ? Value::unknown(Doubt::kRace) : value;
}

Value PathHeap::real_element(Value array, int at) {
  const Handle handle = object(array).handle;
  const Place place{array.bits, nullptr, at};
  if (const auto met = overlay_.find(place); met != overlay_.end()) return met->second.value;
  const Type type = class_of(array).elements();
  if (type == Type::kReference) return adopt(thread_.element(handle, type, at));
  const std::optional<std::uint64_t> newer = observer_.read({handle, nullptr, at, type});
  const Value value = newer ? Value::of(*newer) : Value::of(thread_.element(handle, type, at).bits);
  return overlay_.emplace(place, Known{value.narrowed(type)}).first->second.value;
}

void PathHeap::check_store(compiler::Class& array_type, Value value) {
  if (value.is_null() || array_type.name() == "[Ljava/lang/Object;") return;
  const std::string_view component = std::string_view(array_type.name()).substr(1);
  if (!class_of(value).is_subtype_of(array_type.resolve(compiler::class_name_in(component))))
    stop_at_throw("ArrayStoreException");
}

void PathHeap::set_element(Value array, Value index, Value value) {
  const int at = checked_index(array, index);
  const Type type = class_of(array).elements();
  if (type == Type::kReference) check_store(class_of(array), value);
  const Object& found = object(array);
  if (found.handle == nullptr) {
    cell(found, at) = value.narrowed(type);
  } else {
    write({array.bits, nullptr, at}, {found.handle, nullptr, at, type}, value);
  }
}

}  // namespace offload::lookahead

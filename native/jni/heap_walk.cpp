#include "jni/heap_walk.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <string>

#include "device/units.hpp"
#include "generated/launch_block.hpp"
#include "jni/java_fields.hpp"
#include "jni/java_vm.hpp"
#include "jni/resident_arrays.hpp"

namespace offload::jni {
namespace {

using compiler::Node;
using compiler::Place;
using compiler::Slot;
using compiler::Type;
using Kind = HeapImage::Kind;

constexpr Nanos kTimePerReference{400};
constexpr double kReferencesAlwaysAllowed = 256;

jclass class_of(const Node& node) { return static_cast<const JvmClass*>(node.type)->weak(); }

/// Any other object may as well be sent once for each reference to it, which spares hashing it.
bool needs_identity(const compiler::ObjectGraph& graph, const Node& node) {
  return node.is_array() || graph.compares_references || graph.shares_references ||
         !node.written_fields.empty() ||
         std::ranges::any_of(node.fields, [](const Slot& slot) { return slot.place != nullptr; });
}

}  // namespace

HeapWalk::Held::~Held() {
  JNIEnv* env = current_env();
  for (const Found& object : objects) {
    if (object.reference != nullptr) env->DeleteGlobalRef(object.reference);
  }
}

HeapWalk::HeapWalk(JNIEnv* env, compiler::Compilation& compilation, JvmClasses* learner,
                   const Roots& roots, std::size_t input_bytes)
    : env_(env),
      graph_(compilation.graph()),
      learner_(learner),
      references_allowed_(
          std::max(roots.allowed_time / kTimePerReference, kReferencesAlwaysAllowed)) {
  image_.inputs.resize(round_up(input_bytes, alignof(java::Launch)));
  follow_root(env->NewLocalRef(roots.source), compilation.source_root());
  jsize stage = 0;
  for (Place* root : compilation.function_roots()) {
    follow_root(env->GetObjectArrayElement(roots.functions, stage++), *root);
  }
  for (const Node* statics : graph_.statics()) {
    const LocalRef<jobject> type(env, env->NewLocalRef(class_of(*statics)));
    if (type == nullptr) note_misfit();
    if (stopped()) return;
    const std::size_t index = add(type, *statics, true);
    pending_.emplace_back(index, statics);
    if (const auto input = statics->place->input) image_.links_in_inputs.push_back({*input, index});
  }
  for (; !pending_.empty() && !stopped(); pending_.pop_front()) {
    const auto [index, node] = pending_.front();
    visit(found_.objects[index].reference, index, *node);
  }
  if (!fits_) return;

  if (roots.source != nullptr && !found_.objects[0].met_as_other) {
    // Nothing but the pipeline itself reads it, so only the part that the call covers is sent.
    HeapImage::Object& source = image_.objects[0];
    const std::size_t width = compiler::width(found_.objects[0].node->element_type);
    if (source.kind == Kind::kArray && !source.written) {
      source.start = roots.first * width;
      source.bytes = roots.count * width;
    }
  }
  image_.lay_out();
}

bool HeapWalk::note_misfit() {
  fits_ = false;
  return learner_ != nullptr;
}

void HeapWalk::note_shared_reference() {
  if (!graph_.shares_references && note_misfit()) graph_.shares_references = true;
}

void HeapWalk::count_references(std::size_t more) {
  references_ += more;
  if (static_cast<double>(references_) > references_allowed_) throw WalkTooLong();
  if (references_ > kMostReferences) {
    throw compiler::Refusal("the objects that the code reaches hold over " +
                            std::to_string(kMostReferences) + " references");
  }
}

void HeapWalk::follow_root(jobject object, Place& place) {
  const std::optional<std::size_t> index = follow(object, place);
  if (index && place.input) image_.links_in_inputs.push_back({*place.input, *index});
}

std::optional<std::size_t> HeapWalk::follow(jobject object, Place& place) {
  const LocalRef<jobject> owned(env_, object);
  if (object == nullptr) {
    if (!place.contents[compiler::kNull] && note_misfit()) place.contents.set(compiler::kNull);
    return std::nullopt;
  }
  const Node* node = classify(object, place);
  return node == nullptr ? std::nullopt : std::optional(meet(object, *node));
}

const Node* HeapWalk::classify(jobject object, Place& place) {
  const LocalRef<jclass> type(env_, env_->GetObjectClass(object));
  for (const Node* node : place.found) {
    if (env_->IsSameObject(type, class_of(*node)) == JNI_TRUE) return node;
  }
  return note_misfit() ? &graph_.add_found(place, learner_->of(type)) : nullptr;
}

std::size_t HeapWalk::meet(jobject object, const Node& node) {
  if (!needs_identity(graph_, node)) {
    const std::size_t index = add(object, node, false);
    visit(object, index, node);
    return index;
  }
  jint hash = 0;
  jvmti().GetObjectHashCode(object, &hash);
  const auto [first, last] = by_hash_.equal_range(hash);
  for (auto candidate = first; candidate != last; ++candidate) {
    const std::size_t index = candidate->second;
    Found& known = found_.objects[index];
    if (env_->IsSameObject(object, known.reference) == JNI_FALSE) continue;
    if (known.node != &node && later_meetings_.emplace(index, &node).second) {
      known.met_as_other = true;
      pending_.emplace_back(index, &node);
    }
    return index;
  }
  const std::size_t index = add(object, node, true);
  by_hash_.emplace(hash, index);
  pending_.emplace_back(index, &node);
  return index;
}

std::size_t HeapWalk::add(jobject object, const Node& node, bool held) {
  found_.objects.push_back({nullptr, &node});
  if (held) {
    found_.objects.back().reference = env_->NewGlobalRef(object);
    if (found_.objects.back().reference == nullptr) throw std::bad_alloc();
  }
  HeapImage::Object& added = image_.objects.emplace_back();
  added.class_id = node.class_id;
  added.bytes = node.record_bytes;
  added.written = !node.written_fields.empty();
  if (node.is_array()) {
    const bool resident = node.is_resident();
    added.length = resident ? resident_length(env_, object)
                            : env_->GetArrayLength(static_cast<jarray>(object));
    added.bytes = static_cast<std::size_t>(added.length) * compiler::width(node.element_type);
    if (node.element_type != Type::kReference)
      added.kind = resident ? Kind::kResident : Kind::kArray;
  } else {
    added.start = image_.records.size();
    image_.records.resize(added.start + added.bytes);
  }
  return image_.objects.size() - 1;
}

void HeapWalk::visit(jobject object, std::size_t index, const Node& node) {
  if (node.is_array()) return visit_array(object, index, node);
  for (const Slot& slot : node.fields) {
    if (slot.read) visit_field(object, index, slot);
  }
}

void HeapWalk::visit_array(jobject array, std::size_t index, const Node& node) {
  const Slot& elements = node.elements;
  HeapImage::Object& object = image_.objects[index];
  const bool read_before = std::exchange(object.read, object.read || elements.read);
  if (node.element_type != Type::kReference) {
    object.written |= elements.written;
    const bool constant = found_.objects[index].taken_for_constant |=
        elements.read && !elements.written;
    if (constant && object.written && !graph_.aliased && note_misfit()) graph_.aliased = true;
    return;
  }
  if (!elements.read) return;
  const jsize length = object.length;
  count_references(static_cast<std::size_t>(length));
  if (read_before) {
    note_shared_reference();
  } else {
    object.start = image_.records.size();
    image_.records.resize(object.start + object.bytes);
  }
  std::size_t at = object.start;
  for (jsize position = 0; position < length && !stopped(); ++position, at += sizeof(java::Ref)) {
    jobject element = env_->GetObjectArrayElement(static_cast<jobjectArray>(array), position);
    if (const auto found = follow(element, *elements.place))
      image_.links_in_records.push_back({at, *found});
  }
}

void HeapWalk::visit_field(jobject object, std::size_t index, const Slot& slot) {
  const jvalue value = get_field(env_, object, *slot.field);
  const std::size_t in_records = image_.objects[index].start + slot.offset.value_or(0);
  image_.objects[index].read |= slot.offset.has_value();
  if (slot.place == nullptr) {
    const std::size_t width = compiler::width(slot.field->type());
    if (slot.input) std::memcpy(&image_.inputs[*slot.input], &value, width);
    if (slot.offset) std::memcpy(&image_.records[in_records], &value, width);
    return;
  }
  const std::optional<std::size_t> found = follow(value.l, *slot.place);
  count_references(1);
  if (found && found_.objects[index].met_as_other && !found_.objects[*found].node->is_array()) {
    note_shared_reference();
  }
  if (found && slot.input) image_.links_in_inputs.push_back({*slot.input, *found});
  if (found && slot.offset) image_.links_in_records.push_back({in_records, *found});
}

}  // namespace offload::jni

// A Java heap in plain C++, which fails a test that misuses a handle.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <map>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "heap/heap_walk.hpp"
#include "plan/tuning.hpp"

namespace offload::test {

/// It has a name and fields, and no code.
class FakeClass final : public compiler::Class {
 public:
  /// Each field is a name and a descriptor.
  explicit FakeClass(std::string name,
                     const std::vector<std::pair<std::string, std::string>>& fields = {})
      : name_(std::move(name)) {
    for (const auto& [field, descriptor] : fields) {
      fields_.push_back({{this, field, descriptor, 0, nullptr}});
    }
  }

  [[nodiscard]] const compiler::Field& field(const std::string& name) const {
    return *std::ranges::find(fields_, name, &compiler::Field::name);
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::string source_file() override { return name_ + ".java"; }
  bool is_interface() override { return false; }
  bool is_initialised() override { return true; }
  bool is_subtype_of(Class& other) override { return &other == this; }
  [[nodiscard]] compiler::Type resident_elements() const override { return compiler::Type::kVoid; }
  Class* superclass() override { return nullptr; }
  std::vector<Class*> interfaces() override { return {}; }
  const std::vector<compiler::Field>& fields() override { return fields_; }
  const std::vector<compiler::Method>& methods() override { return methods_; }
  std::vector<std::uint8_t> constant_pool() override { return {}; }
  compiler::MethodBody body(const compiler::Method& /*method*/) override { return {}; }

  std::vector<compiler::BootstrapArgument> bootstrap_arguments(int /*index*/) override {
    return {};
  }
  std::int64_t static_value(const compiler::Field& /*field*/) override { return 0; }
  const compiler::MachineCode* machine_code(const compiler::Method& /*method*/) override {
    return nullptr;
  }
  Class& resolve(const std::string& name) override { throw compiler::Unsupported(name); }

 private:
  std::string name_;
  std::vector<compiler::Field> fields_;
  std::vector<compiler::Method> methods_;
};

struct FakeObject {
  FakeClass* type = nullptr;
  /// By the field's name.
  std::map<std::string, std::uint64_t> values{};
  std::map<std::string, FakeObject*> references{};
  /// An array has one of these.
  std::vector<FakeObject*> elements{};
  std::vector<std::int32_t> ints{};
  std::int32_t hash = 0;
  std::optional<std::span<std::byte>> native{};

  [[nodiscard]] int length() const { return static_cast<int>(elements.size() + ints.size()); }
};

class FakeHeap final : public HeapReader, public ClassSet {
 public:
  ~FakeHeap() override {
    EXPECT_EQ(local_.size(), 0);
    EXPECT_EQ(kept_.size(), 0);
    EXPECT_FALSE(open_);
  }

  /// Few hashes are used, so that different objects share them.
  FakeObject* add(FakeObject object) {
    object.hash = static_cast<std::int32_t>(objects_.size() % 61);
    return &objects_.emplace_back(std::move(object));
  }

  [[nodiscard]] FakeObject& at(Handle handle) const {
    return local_.contains(handle) ? *local_.at(handle) : *kept_.at(handle);
  }
  [[nodiscard]] std::size_t kept() const { return kept_.size(); }

  FakeObject* source_root = nullptr;
  FakeObject* function_root = nullptr;
  /// If set, another thread runs the call, and ends it after this many questions.
  std::optional<int> questions_until_the_end;
  std::size_t most_kept = std::numeric_limits<std::size_t>::max();

  bool open() override {
    EXPECT_FALSE(std::exchange(open_, true));
    return questions_until_the_end.has_value();
  }
  void close() noexcept override {
    EXPECT_EQ(kept_.size(), 0) << "objects would outlive their call";
    EXPECT_TRUE(std::exchange(open_, false));
  }
  bool call_has_ended() override {
    return questions_until_the_end && (*questions_until_the_end)-- <= 0;
  }

  Handle source() override { return lend(source_root); }
  Handle function(std::size_t /*stage*/) override { return lend(function_root); }
  Handle statics(const compiler::Class& type) override {
    const auto found = static_fields.find(&type);
    return found == static_fields.end() ? nullptr : lend(found->second);
  }
  std::map<const compiler::Class*, FakeObject*> static_fields;

  Handle element(Handle array, int index) override {
    return lend(at(array).elements.at(static_cast<std::size_t>(index)));
  }
  Handle reference_field(Handle object, const compiler::Field& field) override {
    return lend(at(object).references.at(field.name));
  }
  std::uint64_t primitive_field(Handle object, const compiler::Field& field) override {
    return at(object).values.at(field.name);
  }
  void primitive_elements(Handle array, compiler::Type /*type*/, std::size_t offset,
                          std::span<std::byte> to) override {
    std::ranges::copy(std::as_bytes(std::span(at(array).ints)).subspan(offset, to.size()),
                      to.begin());
  }
  std::optional<std::span<std::byte>> native_memory(Handle holder,
                                                    const compiler::Class& /*type*/) override {
    return at(holder).native;
  }
  /// Only a JVM has one.
  std::unique_ptr<HeapSurvey> new_survey(const Shapes& /*shapes*/,
                                         const SurveyTerms& /*terms*/) override {
    throw std::logic_error("the array is long enough for a survey");
  }
  const compiler::Node* node_of(Handle object,
                                std::span<compiler::Node* const> candidates) override {
    const auto found = std::ranges::find(candidates, at(object).type, &compiler::Node::type);
    return found == candidates.end() ? nullptr : *found;
  }
  int length(Handle array, const compiler::Class& /*type*/) override { return at(array).length(); }
  std::int32_t identity_hash(Handle object) override { return at(object).hash; }
  bool same(Handle one, Handle other) override { return &at(one) == &at(other); }

  void drop(Handle local) noexcept override { EXPECT_EQ(local_.erase(local), 1); }
  Handle keep(Handle object) override {
    if (kept_.size() == most_kept) throw std::bad_alloc();
    return kept_.emplace(new_handle(), &at(object)).first->first;
  }
  void release(std::span<const Handle> kept) noexcept override {
    for (Handle handle : kept) EXPECT_EQ(kept_.erase(handle), handle == nullptr ? 0 : 1);
  }

  compiler::Class& class_of(Handle object) override { return *at(object).type; }
  void let_go() override {}
  [[nodiscard]] bool have_changed() const override { return false; }
  void initialise(const compiler::Class& /*type*/, bool /*ignore_error*/) const override {}

 private:
  /// No two are equal, even for one object.
  Handle new_handle() { return reinterpret_cast<Handle>(&handles_.emplace_back()); }

  Handle lend(FakeObject* object) {
    EXPECT_TRUE(open_);
    // JNI promises room for 16.
    EXPECT_LT(local_.size(), 16);
    return object == nullptr ? nullptr : local_.emplace(new_handle(), object).first->first;
  }

  std::deque<FakeObject> objects_;
  std::deque<char> handles_;
  std::map<Handle, FakeObject*> local_;
  std::map<Handle, FakeObject*> kept_;
  bool open_ = false;
};

/// Copies to and from the objects that a walk of a FakeHeap holds.
class FakeAccess final : public HeapAccess {
 public:
  FakeAccess(const FakeHeap& heap, const HeapWalk& walk) : heap_(heap), found_(walk.found()) {}

  void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                  CopyStyle /*style*/) noexcept override {
    std::ranges::copy(bytes_of(object).subspan(offset, to.size()), to.begin());
  }

  void defer_references(std::size_t /*object*/, std::span<const Run> /*runs*/) noexcept override {
    ADD_FAILURE() << "no reference is stored";
  }
  void store_references(std::size_t /*batch*/) noexcept override { ADD_FAILURE(); }
  void locate() override {}
  void take_results(DevicePointer /*on_card*/, std::span<const std::byte> /*made*/) override {}
  HostArray& decoding_into(Handle /*array*/, std::size_t /*length*/) override {
    throw std::logic_error("only a JVM makes objects");
  }
  std::size_t prepare_to_write() override { return 0; }
  void write(std::size_t object, std::span<const Run> runs, CopyStyle /*style*/) noexcept override {
    for (const Run& run : runs) {
      if (found_[object].node->is_array()) {
        std::ranges::copy(run.bytes, bytes_of(object).subspan(run.offset).begin());
        continue;
      }
      found_[object].for_each_field_in(
          run, [&](const compiler::Field& field, const std::byte* value) {
            std::memcpy(&real(object).values[field.name], value, compiler::width(field.type()));
          });
    }
  }

  [[nodiscard]] std::optional<Failure> failure() const override { return std::nullopt; }
  void merge(std::size_t object, const compiler::Slot& slot, Changes changes) noexcept override {
    for_each_change(update_of(slot), changes, [&](std::size_t /*index*/, Change change) {
      std::uint64_t& value = real(object).values[slot.field->name];
      value = merged(update_of(slot), value, change);
      steps.push_back("merge " + slot.field->name);
    });
  }
  void enter_monitor(std::size_t /*object*/) noexcept override { steps.emplace_back("enter"); }
  void exit_monitor(std::size_t /*object*/) noexcept override { steps.emplace_back("exit"); }

  std::vector<std::string> steps;

 private:
  [[nodiscard]] FakeObject& real(std::size_t object) const {
    return heap_.at(found_[object].handle);
  }
  [[nodiscard]] std::span<std::byte> bytes_of(std::size_t object) const {
    return std::as_writable_bytes(std::span(real(object).ints));
  }

  const FakeHeap& heap_;
  std::span<const FoundObject> found_;
};

}  // namespace offload::test

#include <limits>
#include <numeric>

#include "fixtures.hpp"
#include "heap/write_back.hpp"
#include "support/fake_heap.hpp"
#include "transfer/pipeline.hpp"

namespace offload::test {
namespace {

using compiler::InputSum;

/// A function object with the fields `a` and `b`, and a graph that the tests fill in as a compiler
/// would.
class Heap : public ::testing::Test {
 protected:
  using Node = compiler::Node;
  using Place = compiler::Place;

  Heap() { heap.function_root = heap.add({&function_class}); }

  /// Counts up from `least`.
  FakeObject* ints(std::size_t length, std::int32_t least = 0) {
    FakeObject* array = heap.add({.type = &int_array, .ints = std::vector<std::int32_t>(length)});
    std::iota(array->ints.begin(), array->ints.end(), least);
    return array;
  }

  /// The kernel reads the function's field, which holds `value`, from its argument.
  Place& capture(const std::string& name, FakeObject* value) {
    heap.function_root->references[name] = value;
    compiler::Slot& slot = graph.slot(function, function_class.field(name));
    slot.read = true;
    slot.input = name == "a" ? 0 : sizeof(java::Ref);
    return *slot.place;
  }

  Node& captured_ints(const std::string& name, FakeObject* array, bool read, bool written) {
    Node& node = graph.add_found(capture(name, array), int_array);
    node.elements.read = read;
    node.elements.written = written;
    return node;
  }

  /// The kernel reads all of `a`, which is an int[][].
  Place& captured_rows(std::vector<FakeObject*> rows) {
    FakeObject* array = heap.add({.type = &row_array, .elements = std::move(rows)});
    compiler::Slot& elements = graph.elements(graph.add_found(capture("a", array), row_array));
    elements.read = true;
    graph.add_found(*elements.place, int_array).elements.read = true;
    return *elements.place;
  }

  /// Rows with a reach, which the walk follows by itself however many they are.
  void captured_columns(std::size_t rows) {
    captured_rows(std::vector(rows, ints(1))).found.front()->reach = {{InputSum(1)}};
  }

  /// The kernel reads a Link's `value`, which lies at the start of its record.
  Node& link_at(Place& place) {
    Node& node = graph.add_found(place, link);
    node.record_bytes = 2 * sizeof(java::Ref);
    compiler::Slot& value = graph.slot(node, link.field("value"));
    value.read = true;
    value.offset = 0;
    return node;
  }

  std::unique_ptr<HeapWalk> walk(ClassSet* learner = nullptr) {
    return std::make_unique<HeapWalk>(WalkMap{graph, source, roots, 2 * sizeof(java::Ref)},
                                      WalkScope{heap, first, count, allowed_time, host_memory},
                                      learner);
  }

  /// Does what an upload does.
  void send(HeapWalk& done) {
    HeapImage& image = done.image();
    device.assign(image.bytes(), {});
    image.link(device.data());
    FakeAccess access(heap, done);
    image.read(access, image.sent(), device.data() + image.sent().start, CopyStyle::kCached);
  }

  template <class T>
  static T load(const void* base, std::size_t index = 0) {
    T value{};
    std::memcpy(&value, static_cast<const char*>(base) + index * sizeof value, sizeof value);
    return value;
  }

  /// 0 for `a`, and 1 for `b`.
  static java::Ref argument(HeapWalk& done, std::size_t index) {
    return load<java::Ref>(done.image().inputs.data(), index);
  }

  FakeClass function_class{"Job", {{"a", "Ljava/lang/Object;"}, {"b", "Ljava/lang/Object;"}}};
  FakeClass link{"Link", {{"value", "I"}, {"other", "I"}, {"next", "LLink;"}}};
  FakeClass int_array{"[I"};
  FakeClass row_array{"[[I"};
  FakeHeap heap;

  compiler::ObjectGraph graph;
  Place& source = graph.add_root();
  std::array<Place*, 1> roots{&graph.add_root()};
  Node& function = graph.add_found(*roots[0], function_class);

  std::int64_t first = 0;
  std::size_t count = 100;
  Nanos allowed_time = std::chrono::hours(1);
  PinnedMemory host_memory{4 * kMiB};
  std::vector<std::byte> device;

  void SetUp() override { source.contents.insert(compiler::kNull); }
};

TEST_F(Heap, AnArrayThatIsReadGoesUpAndOneThatIsOnlyWrittenDoesNot) {
  captured_ints("a", ints(1000, 7), true, false);
  captured_ints("b", ints(5000), false, true);
  const auto done = walk();
  ASSERT_TRUE(done->fits());
  EXPECT_EQ(done->image().sent().bytes(), round_up(4000, HeapImage::kWrittenAlignment));
  EXPECT_EQ(done->image().written().bytes(), round_up(20'000, HeapImage::kWrittenAlignment));
  send(*done);
  EXPECT_EQ(argument(*done, 0).length, 1000);
  EXPECT_EQ(load<int>(argument(*done, 0).data, 999), 1006);
  EXPECT_EQ(argument(*done, 1).length, 5000);
}

TEST_F(Heap, UpdatesStartFromTheirIdentityAndAreMergedUnderOneMonitor) {
  FakeObject* counter = heap.add({.type = &link, .values = {{"value", 40}, {"other", 7}}});
  Node& node = graph.add_found(capture("a", counter), link);
  node.record_bytes = 8;
  node.is_lock = true;
  for (const auto& [name, op] :
       {std::pair("value", compiler::Op::kAdd), {"other", compiler::Op::kLeast}}) {
    compiler::Slot& slot = graph.slot(node, link.field(name));
    slot.offset = 4 * node.written_fields.size();
    slot.update = {op, compiler::Type::kInt, &node};
    node.written_fields.emplace_back(slot.field, 4 * node.written_fields.size());
    graph.updated_fields.insert(slot.field);
  }
  const auto done = walk();
  send(*done);
  auto* numbers = reinterpret_cast<std::int32_t*>(argument(*done, 0).data);
  EXPECT_EQ(numbers[0], 0);
  EXPECT_EQ(numbers[1], std::numeric_limits<std::int32_t>::max());
  numbers[0] = 2;
  numbers[1] = 9;
  FakeAccess access(heap, *done);
  const auto merge = [&] {
    access.steps.clear();
    done->updates().merge_after([&] { access.steps.emplace_back("commit"); }, false, access,
                                done->image(),
                                std::span(device).subspan(done->image().written().start));
    return access.steps;
  };
  using Steps = std::vector<std::string>;
  EXPECT_EQ(merge(), (Steps{"commit", "enter", "merge value", "merge other", "exit"}));
  numbers[0] = 0;
  node.guards_reads = true;
  EXPECT_EQ(merge(), (Steps{"enter", "commit", "merge other", "exit"}));
  numbers[1] = std::numeric_limits<std::int32_t>::max();
  EXPECT_EQ(merge(), Steps{"commit"});
  EXPECT_EQ(counter->values, (std::map<std::string, std::uint64_t>{{"value", 42}, {"other", 7}}));
}

TEST_F(Heap, AWalkIsOutdatedOnceAVolatileFieldChanges) {
  FakeObject* job = heap.add({.type = &link, .values = {{"value", 0}, {"other", 1}}});
  graph.slot(link_at(capture("a", job)), link.field("value")).watched = true;
  const auto done = walk();
  job->values["other"] = 2;
  EXPECT_FALSE(done->is_outdated());
  job->values["value"] = 1;
  EXPECT_TRUE(done->is_outdated());
}

TEST_F(Heap, NativeMemoryThatIsWrittenMustNotOverlapInPart) {
  FakeClass bytes("[B");
  std::array<std::byte, 64> memory{};
  compiler::Field made_up = compiler::Field::made_up(compiler::Field::Source::kNativeMemory, &link);
  made_up.descriptor = "[B";
  const auto buffer = [&](const std::string& name, bool written) {
    FakeObject* holder = heap.add({.type = &link, .native = std::span(memory).first(32)});
    compiler::Slot& slot = graph.slot(graph.add_found(capture(name, holder), link), made_up);
    slot.read = true;
    graph.add_found(*slot.place, bytes).elements = {.read = true, .written = written};
    return holder;
  };
  graph.aliased = true;
  buffer("a", true);
  FakeObject* other = buffer("b", false);
  EXPECT_EQ(walk()->image().read_tally().arrays, 1);
  other->native = std::span(memory).last(32);
  EXPECT_EQ(walk()->image().read_tally().arrays, 2);
  other->native = std::span(memory).last(33);
  EXPECT_THROW(walk(), compiler::Refusal);
}

TEST_F(Heap, AnArrayThatTwoFieldsShareIsSentOnce) {
  FakeObject* shared = ints(1000);
  captured_ints("a", shared, true, false);
  captured_ints("b", shared, true, false);
  const auto done = walk();
  send(*done);
  EXPECT_EQ(done->image().read_tally().arrays, 1);
  EXPECT_EQ(argument(*done, 0).data, argument(*done, 1).data);
}

TEST_F(Heap, AClassOrANullThatTheGraphLacksIsAMisfitUntilItIsLearnt) {
  Place& a = capture("a", ints(1));
  Place& b = capture("b", nullptr);
  EXPECT_FALSE(walk()->fits());
  EXPECT_TRUE(a.contents == compiler::NodeSet());
  EXPECT_FALSE(walk(&heap)->fits());
  ASSERT_EQ(a.found.size(), 1);
  EXPECT_EQ(a.found[0]->type, &int_array);
  EXPECT_TRUE(b.contents.contains(compiler::kNull));
  EXPECT_TRUE(walk()->fits());
}

TEST_F(Heap, AnArrayThatIsReadAtOneNodeAndWrittenAtAnotherIsAnAlias) {
  FakeObject* shared = ints(10);
  captured_ints("a", shared, true, false);
  captured_ints("b", shared, false, true);
  EXPECT_FALSE(walk()->fits());
  EXPECT_FALSE(graph.aliased);
  walk(&heap);
  EXPECT_TRUE(graph.aliased);
  EXPECT_TRUE(walk()->fits());
}

TEST_F(Heap, ACycleIsFollowedOnce) {
  FakeObject* one = heap.add({&link, {{"value", 1}}});
  one->references["next"] = heap.add({&link, {{"value", 2}}, {{"next", one}}});
  Place& place = capture("a", one);
  compiler::Slot& next = graph.slot(link_at(place), link.field("next"));
  next = {next.field, true, false, &place, {}, sizeof(java::Ref)};
  const auto done = walk();
  ASSERT_TRUE(done->fits());
  EXPECT_EQ(done->image().read_tally().objects, 2);
  send(*done);
  const char* head = argument(*done, 0).data;
  const char* second = load<java::Ref>(head, 1).data;
  EXPECT_EQ(load<int>(head), 1);
  EXPECT_EQ(load<int>(second), 2);
  EXPECT_EQ(load<java::Ref>(second, 1).data, head);
}

TEST_F(Heap, StaticFieldsAreReadUntilTheirClassIsUnloaded) {
  compiler::Slot& slot = graph.slot(graph.statics_of(link), link.field("value"));
  slot.read = true;
  slot.input = 0;
  heap.static_fields[&link] = heap.add({.values = {{"value", 42}}});
  EXPECT_EQ(load<int>(walk()->image().inputs.data()), 42);
  heap.static_fields.clear();
  EXPECT_FALSE(walk()->fits());
}

TEST_F(Heap, RowsKeepTheirNullsAndIdentities) {
  FakeObject* twice = ints(3, 40);
  captured_rows({twice, ints(3, 50), nullptr, twice}).contents.insert(compiler::kNull);
  const auto done = walk();
  ASSERT_TRUE(done->fits());
  EXPECT_EQ(done->image().read_tally().arrays, 2);
  send(*done);
  const auto row = [&](std::size_t at) { return load<java::Ref>(argument(*done, 0).data, at); };
  EXPECT_EQ(load<int>(row(1).data, 2), 52);
  EXPECT_EQ(row(2).class_id, 0);
  EXPECT_EQ(row(3).data, row(0).data);
}

TEST_F(Heap, OnlyWhatAnAffineAccessReachesIsSent) {
  captured_ints("a", ints(1'000'000), true, false).reach = {{InputSum(2), -1, 1}};
  first = 400'000;
  const auto done = walk();
  EXPECT_LE(done->image().sent().bytes(), 1024);
  send(*done);
  EXPECT_EQ(load<int>(argument(*done, 0).data, 799'999), 799'999);
  EXPECT_EQ(load<int>(argument(*done, 0).data, 800'199), 800'199);
}

TEST_F(Heap, AnAffineAccessThatWouldWrapRoundProvesNothing) {
  captured_ints("a", ints(1000), false, true).reach = {{InputSum(4)}};
  EXPECT_TRUE(walk()->elements_are_independent());
  first = 1 << 30;
  const auto done = walk();
  EXPECT_FALSE(done->elements_are_independent());
  EXPECT_EQ(done->image().written_tally().bytes, 4000);
}

// In these, the FakeHeap checks that no handle is left behind.

TEST_F(Heap, AWalkStopsWhenItsTimeIsUpOrItsCallEnds) {
  captured_columns(1000);
  allowed_time = 900 * tuning::kTimePerReference;
  EXPECT_THROW(walk(), WalkTooLong);
  allowed_time *= 2;
  EXPECT_TRUE(walk()->fits());
  heap.questions_until_the_end = 2;
  EXPECT_THROW(walk(), WalkTooLong);
}

TEST_F(Heap, AWalkStopsWhenTheJvmOrTheCapHasNoMemoryLeft) {
  captured_columns(300'000);
  EXPECT_THROW(walk(), DeviceError);
  heap.function_root->references["a"]->elements.resize(100);
  EXPECT_TRUE(walk()->fits());
  heap.most_kept = 2;
  EXPECT_THROW(walk(), std::bad_alloc);
}

/// Plays a kernel's stores of ints, and takes them from the host test device to the heap.
class WrittenHeap : public Heap {
 protected:
  void store(const char* address, int value) {
    stores_[static_cast<std::size_t>(address - reinterpret_cast<char*>(device.data()))] = value;
  }

  /// Returns the bytes that came down.
  std::size_t write_back(HeapWalk& done) {
    const Range written = done.image().written();
    const std::size_t bitmap_bytes = written.bytes() / sizeof(int) / 8;
    const std::size_t bytes = written.bytes() + bitmap_bytes;
    Rig rig(kEnforced, host_platform());
    GpuContext& context = rig.runtime.open();
    GpuContext::Workspace workspace(context, {bytes, 2 * bytes + kMiB});

    const std::span left = workspace.take_pinned(bytes);
    std::ranges::fill(left.first(written.bytes()), std::byte{0xee});
    std::ranges::fill(left.last(bitmap_bytes), std::byte{});
    std::vector<std::size_t> stored(divide_up(written.bytes(), java::kChunkBytes));
    for (const auto& [offset, value] : stores_) {
      const std::size_t at = offset - written.start;
      std::memcpy(&left[at], &value, sizeof value);
      left[written.bytes() + at / sizeof value / 8] |= std::byte{1} << (at / sizeof value % 8);
      stored[at / java::kChunkBytes] += sizeof value;
    }
    std::vector<java::Chunk> chunks;
    for (const std::size_t some : stored) chunks.push_back({some > 0, some < java::kChunkBytes});

    Queue& queue = workspace.queue();
    DevicePointer base = workspace.device_memory().data();
    queue.upload(left, base);
    WriteBack back(done.image(), sizeof(int), {base, workspace.take_pinned(written.bytes())},
                   {base + written.bytes(), workspace.take_pinned(bitmap_bytes)});
    back.request_written(queue, chunks);
    wait_for(queue, queue.mark());
    FakeAccess access(heap, done);
    EXPECT_TRUE(back.commit(context.copy_pool(), access, chunks));
    return queue.take_moved().down;
  }

 private:
  /// By the offset in the image.
  std::map<std::size_t, int> stores_;
};

TEST_F(WrittenHeap, GetsExactlyTheElementsThatWereStored) {
  constexpr std::size_t kInChunk = java::kChunkBytes / sizeof(int);
  FakeObject* array = ints(8 * kInChunk);
  captured_ints("a", array, false, true);
  const auto done = walk();
  send(*done);
  std::vector<std::int32_t> expected = array->ints;
  const auto store_at = [&](std::size_t index) {
    store(argument(*done, 0).data + index * sizeof(int), expected[index] = -expected[index]);
  };
  // A whole chunk and its two edges, and then more runs than are written at once.
  for (std::size_t index = kInChunk - 1; index <= 2 * kInChunk; ++index) store_at(index);
  for (std::size_t index = 7 * kInChunk + 1; index < 8 * kInChunk; index += 3) store_at(index);
  // Another thread owns this one.
  array->ints[5] = expected[5] = 12345;
  EXPECT_LT(write_back(*done), 5 * java::kChunkBytes);
  EXPECT_EQ(array->ints, expected);
}

TEST_F(WrittenHeap, PutsThePartOfAnArrayBackInItsPlace) {
  FakeObject* array = ints(100'000);
  captured_ints("a", array, true, true).reach = {{InputSum(1)}};
  first = 70'000;
  const auto done = walk();
  send(*done);
  std::vector<std::int32_t> expected = array->ints;
  store(argument(*done, 0).data + 70'099 * sizeof(int), expected[70'099] = -1);
  EXPECT_LT(write_back(*done), 1024);
  EXPECT_EQ(array->ints, expected);
}

TEST_F(WrittenHeap, GetsOnlyTheFieldsThatWereStored) {
  FakeObject* object = heap.add({&link, {{"value", 1}, {"other", 2}}});
  link_at(capture("a", object)).written_fields = {{&link.field("value"), 0},
                                                  {&link.field("other"), 4}};
  const auto done = walk();
  send(*done);
  store(argument(*done, 0).data + 4, 9);
  write_back(*done);
  EXPECT_EQ(object->values.at("value"), 1);
  EXPECT_EQ(object->values.at("other"), 9);
}

}  // namespace
}  // namespace offload::test

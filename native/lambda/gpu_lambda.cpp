#include "lambda/gpu_lambda.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#include "heap/write_back.hpp"
#include "lambda/image_flow.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

profile::Work work_of(const compiler::Program& program, const Terminal& terminal,
                      const LoadedProgram& kernels, const GatheredCall& call,
                      const Launches& launches, std::size_t lanes) {
  const std::size_t bytes = terminal.output_bytes(call.request.count) +
                            call.walk.image().read_tally().bytes +
                            call.walk.image().written_tally().bytes;
  return {.name = program.methods.empty() ? "stream" : program.methods.c_str(),
          .has_kernels = true,
          .main_kernel = lanes == 1 ? compiler::kRunKernel : compiler::kRunInLanesKernel,
          .java_methods = program.methods,
          .array_bytes = bytes,
          .element_bytes = program.widest_element,
          .reads_arrays = program.reads_arrays,
          .writes_arrays = program.writes_arrays,
          .laid_out = program.laid_out,
          .main_launches = launches.count(),
          .module = kernels.module.get()};
}

java::Totals identity_of(const LambdaRequest& request) {
  java::Totals identity{};
  identity.count = request.identity ? 1 : 0;
  identity.value.whole = request.identity.value_or(0);
  return identity;
}

class Run final : Partials {
 public:
  Run(GpuContext& context, const compiler::Program& program, const Terminal& terminal,
      const LoadedProgram& kernels, const CallLayout& layout, const GatheredCall& call)
      : context_(context),
        program_(program),
        terminal_(terminal),
        kernels_(kernels),
        layout_(layout),
        call_(call),
        image_(call.walk.image()),
        count_(divide_up(call.request.count, layout.stretch)),
        launches_(call.walk.image(), count_, layout.launch_length),
        workspace_(context, layout.footprint,
                   work_of(program, terminal, kernels, call, launches_, layout.lanes)),
        report_(workspace_.take_pinned(layout.report_bytes)),
        written_(call.walk.image().written()),
        write_back_(call.walk.image(), program.granule,
                    {at(written_.start), workspace_.take_pinned(written_.bytes())},
                    {at(layout.bitmap), workspace_.take_pinned(layout.bitmap_bytes)}),
        supervisor_(call.caller, call.walk, call.patience, call.confirm_copies),
        flow_(workspace_, launches_, write_back_, supervisor_,
              [this](Queue& queue, Range elements) { start_launch(queue, elements); }),
        queue_(flow_.last_queue()),
        launch_(whole_launch()) {}

  KernelOutcome run() {
    const ExitGate::Extension to_cancel;
    try {
      run_or_cancel();
    } catch (...) {
      undo();
      throw;
    }
    if (outcome_.trapped || outcome_.cancelled) undo();
    return outcome_;
  }

 private:
  void run_or_cancel() {
    const auto start = Clock::now();
    try {
      attempt_call(start);
    } catch (const Supervisor::Cancelled& cancelled) {
      // The call waits for its objects, and need not wait for the kernel too.
      if (cancelled.cause == Cancellation::kRecalled) call_.walk.let_go();
      stop_kernels();
      outcome_.cancelled = cancelled.cause;
      outcome_.phases = workspace_.finish(start, start, Clock::now());
    }
  }

  /// Threads end once they see a trap. It is set again and again, since the status may not have
  /// been cleared yet.
  void stop_kernels() {
    std::array<Fence, GpuContext::Workspace::kQueues> ends{};
    for (std::size_t index = 0; index < ends.size(); ++index) {
      ends.at(index) = workspace_.queue(index).mark();
    }
    Queue& beside = workspace_.queue(ShardFlow::kSlots);
    const std::span trap = report_.first(sizeof(java::Status::trap));
    std::ranges::fill(trap, std::byte{1});
    for (std::size_t index = 0; index < ends.size(); ++index) {
      poll_until([&] { return workspace_.queue(index).reached(ends.at(index)); },
                 [&] {
                   beside.upload(trap, at(layout_.status + offsetof(java::Status, trap)));
                   wait_for(beside, beside.mark());
                   return false;
                 });
    }
  }

  void attempt_call(Clock::time_point start) {
    image_.link(at(0));
    call_.heap.locate();
    flow_.upload_queue().clear(at(layout_.status), layout_.bitmap - layout_.status);
    flow_.send(context_.copy_pool(), image_, call_.heap,
               workspace_.take_pinned(layout_.upload_ring_bytes), at(0));
    terminal_.merge(*this);
    const Fence computed = queue_.mark();
    flow_.wait_for_upload();
    const auto upload_end = Clock::now();
    flow_.wait_for_all_but_last();
    const bool fetch_all = written_.bytes() <= tuning::kFetchedUnasked;
    if (written_.bytes() > 0) {
      launch(kernels_.pack, grid_of(layout_.bitmap_bytes / sizeof(std::uint64_t)));
      if (fetch_all) write_back_.request_all(queue_);
    }
    queue_.download(at(layout_.status), report_);
    const Fence reported = queue_.mark();

    supervisor_.confirm_copies();
    flow_.wait_for_kernels(computed);
    const auto kernel_end = Clock::now();
    wait_for(queue_, reported);
    java::Status status{};
    std::memcpy(&status, report_.data(), sizeof status);
    outcome_.result_bytes = status.result_bytes;
    if (status.trap == 0) {
      receive(status.totals, fetch_all);
    } else {
      outcome_.trapped = {status.trap, status.arena_wanted};
      flow_.wait_for_downloads();
    }
    outcome_.launches = launches_.count();
    outcome_.phases = workspace_.finish(start, upload_end, kernel_end);
  }

  template <class T = std::byte>
  [[nodiscard]] T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(workspace_.device_memory().data() + offset);
  }

  /// Calls `copy` for the part of each DeviceArray that may be written, and the place of its
  /// backup.
  template <class Copy>
  void for_each_backup(const Copy& copy) {
    std::size_t offset = layout_.backup;
    for (const std::size_t index : image_.residents()) {
      const HeapImage::Object& object = image_.objects[index];
      if (!object.written || object.bytes == 0) continue;
      copy(object.resident + object.start, at(offset), object.bytes);
      offset += round_up(object.bytes, kDeviceAlignment);
    }
  }

  [[nodiscard]] java::Launch whole_launch() const {
    const auto origin = reinterpret_cast<std::uintptr_t>(at(written_.start));
    return {.first = call_.request.first,
            .count = static_cast<long long>(count_),
            .status = at<java::Status>(layout_.status),
            .written = at<char>(written_.start),
            .written_bytes = written_.bytes(),
            .flags_origin =
                at<char>(layout_.flags) - origin / std::max<std::size_t>(program_.granule, 1),
            .written_bits = at<unsigned short>(layout_.bitmap),
            .written_chunks = at<java::Chunk>(layout_.chunks),
            .arena = at<char>(layout_.arena),
            .arena_bytes_per_thread = layout_.arena_per_thread,
            .results = at<char>(layout_.results),
            .result_room = layout_.result_room,
            .stretch = static_cast<long long>(layout_.stretch),
            .elements = static_cast<long long>(call_.request.count),
            .totals = layout_.levels.empty() ? nullptr : at<java::Totals>(layout_.levels[0].offset),
            .totals_count = 0,
            .parents = nullptr,
            .identity = identity_of(call_.request),
            .output = at<char>(layout_.output),
            .unpacked = at<char>(layout_.unpacked),
            .seed = call_.seed,
            .lane_bits = std::countr_zero(layout_.lanes)};
  }

  /// A call that needs a backup has only one launch.
  void start_launch(Queue& queue, Range elements) {
    // All that it reads has been copied. A reference that is wrong could lead it anywhere.
    require_heap();
    if (layout_.backs_up) {
      for_each_backup([&](DevicePointer array, DevicePointer backup, std::size_t bytes) {
        queue.copy(array, backup, bytes);
      });
      backed_up_ = true;
    }
    java::Launch block = launch_;
    block.first += static_cast<long long>(elements.start);
    block.count = static_cast<long long>(elements.end - elements.start);
    block.output += terminal_.output_bytes(elements.start);
    launch(queue, layout_.lanes == 1 ? kernels_.run : kernels_.run_in_lanes, layout_.grid, block);
  }

  void fold() override {
    for (std::size_t level = 0; level < layout_.levels.size(); ++level) {
      launch_on_level(kernels_.fold, level, &launch_.status->totals);
    }
  }

  void scan() override {
    for (std::size_t level = layout_.levels.size(); level-- > 0;) {
      launch_on_level(kernels_.spread, level, nullptr);
    }
    launch(kernels_.finish, layout_.grid);
  }

  void deliver_array(std::size_t first, std::size_t length) override {
    const compiler::Type type = program_.pipeline.element();
    const DevicePointer from = at(layout_.output + first * compiler::width(type));
    if (call_.request.result_stays) return keep_array(from, length * compiler::width(type));
    HostArray& array = type == compiler::Type::kReference
                           ? call_.heap.decoding_into(call_.caller.make_references(length), length)
                           : call_.caller.make_array(type, length);
    const std::span ring = workspace_.take_pinned(layout_.output_ring_bytes);
    if (array.bytes() > 0)
      Download(context_.copy_pool(), queue_, from, ring, array, outcome_.result_bytes).finish();
    require_heap();
  }

  void keep_array(DevicePointer from, std::size_t bytes) {
    auto array = std::make_unique<ResidentArray>(context_, bytes);
    const DevicePointer to = array->data();
    // The caller owns it first, so that after a fault it outlives the queue's work.
    call_.caller.keep_array(std::move(array));
    if (bytes > 0) queue_.copy(from, to, bytes);
    wait_for(queue_, queue_.mark());
  }

  void launch_on_level(const Entry* kernel, std::size_t level, java::Totals* above_the_top) {
    const auto [offset, count] = layout_.levels[level];
    launch_.totals = at<java::Totals>(offset);
    launch_.totals_count = static_cast<long long>(count);
    launch_.parents = level + 1 < layout_.levels.size()
                          ? at<java::Totals>(layout_.levels[level + 1].offset)
                          : above_the_top;
    launch(kernel, grid_of(divide_up(count, java::kFanIn), java::kFanIn));
  }

  void launch(const Entry* kernel, const Grid& grid) { launch(queue_, kernel, grid, launch_); }

  void launch(Queue& queue, const Entry* kernel, const Grid& grid, const java::Launch& block) {
    std::memcpy(image_.inputs.data(), &block, sizeof block);
    queue.launch(*kernel, grid, image_.inputs);
  }

  void receive(java::Totals totals, bool fetched) {
    const WriteBack::Chunks chunks(
        reinterpret_cast<const java::Chunk*>(report_.data() + (layout_.chunks - layout_.status)),
        write_back_.chunk_count());
    const UpdatedPlaces& updates = call_.walk.updates();
    if (!fetched) {
      write_back_.request_written(queue_, chunks);
      for (const auto& place : updates.slots())
        write_back_.request_round(queue_, UpdatedPlaces::range_of(image_, place));
      wait_for(queue_, queue_.mark());
    }
    if (program_.has_results) receive_results();
    flow_.wait_for_downloads();
    updates.merge_after([&] { commit(totals, chunks); }, call_.walk.watches(), call_.heap, image_,
                        write_back_.data());
  }

  void receive_results() {
    const std::span made = workspace_.take_pinned(layout_.result_room).first(outcome_.result_bytes);
    if (!made.empty()) queue_.download(at(layout_.results), made);
    const Fence arrived = queue_.mark();
    call_.heap.take_results(at(layout_.results), made);
    wait_for(queue_, arrived);
  }

  void commit(java::Totals totals, WriteBack::Chunks chunks) {
    if (call_.walk.is_outdated()) throw Supervisor::Cancelled(Cancellation::kOutdated);
    if (!call_.caller.keep_elements()) throw Supervisor::Cancelled(Cancellation::kRecalled);
    totals.count -= launch_.identity.count;
    outcome_.result = terminal_.finish(*this, totals, count_);
    const NvtxRange range("write back");
    if (!write_back_.commit(context_.copy_pool(), call_.heap, chunks, program_.has_results))
      require_heap();
  }

  /// The JVM will meet the same fault in native memory, and report it.
  void require_heap() const {
    const std::optional<HeapAccess::Failure> failure = call_.heap.failure();
    if (!failure) return;
    if (failure == HeapAccess::Failure::kNoRoom) throw std::bad_alloc();
    throw Supervisor::Cancelled(failure == HeapAccess::Failure::kChanged
                                    ? Cancellation::kChanged
                                    : Cancellation::kBadMemory);
  }

  void undo() {
    if (!backed_up_) return;
    insist([&] {
      for_each_backup([&](DevicePointer array, DevicePointer backup, std::size_t bytes) {
        queue_.copy(backup, array, bytes);
      });
      wait_for(queue_, queue_.mark());
    });
  }

  GpuContext& context_;
  const compiler::Program& program_;
  const Terminal& terminal_;
  const LoadedProgram& kernels_;
  const CallLayout& layout_;
  const GatheredCall& call_;
  HeapImage& image_;
  /// Of the elements, or of their stretches.
  const std::size_t count_;
  const Launches launches_;
  GpuContext::Workspace workspace_;
  const std::span<std::byte> report_;
  const Range written_;
  WriteBack write_back_;
  Supervisor supervisor_;
  ImageFlow flow_;
  /// For all that follows the launches.
  Queue& queue_;
  java::Launch launch_;
  bool backed_up_ = false;
  KernelOutcome outcome_;
};

}  // namespace

LoadedProgram::LoadedProgram(std::unique_ptr<Module> loaded)
    : module(std::move(loaded)),
      run(module->entry(compiler::kRunKernel)),
      run_in_lanes(module->entry(compiler::kRunInLanesKernel)),
      fold(module->entry(compiler::kFoldKernel)),
      spread(module->entry(compiler::kSpreadKernel)),
      finish(module->entry(compiler::kFinishKernel)),
      pack(module->entry(compiler::kPackKernel)) {}

KernelOutcome run_on_gpu(GpuContext& context, const compiler::Program& program,
                         const Terminal& terminal, const LoadedProgram& kernels,
                         const CallLayout& layout, const GatheredCall& call) {
  return Run(context, program, terminal, kernels, layout, call).run();
}

}  // namespace offload

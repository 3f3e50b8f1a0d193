#include "lambda/gpu_lambda.hpp"

#include <bit>
#include <cstring>

#include "lambda/slice_flow.hpp"
#include "lambda/write_back.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

// Up to this size, fetching all that may be written is quicker than first asking what was.
constexpr std::size_t kFetchedUnasked = 256 * kKiB;
constexpr int kMostTriesToUndo = 3;

profile::Work work_of(const compiler::Program& program, const LoadedProgram& kernels,
                      const LambdaCall& call, const Slices& slices, std::size_t lanes) {
  const std::size_t bytes = CallSizes{.count = call.count}.output_bytes(program) +
                            call.image.read_tally().bytes + call.image.written_tally().bytes;
  return {.name = program.methods.empty() ? "stream" : program.methods.c_str(),
          .has_kernels = true,
          .main_kernel = lanes == 1 ? compiler::kRunKernel : compiler::kRunInLanesKernel,
          .java_methods = program.methods,
          .array_bytes = bytes,
          .element_bytes = program.widest_element,
          .main_launches = slices.count(),
          .module = kernels.module.get()};
}

class Run : Immovable {
 public:
  Run(GpuContext& context, const compiler::Program& program, const LoadedProgram& kernels,
      const CallLayout& layout, const LambdaCall& call, LambdaOutcome& outcome)
      : context_(context),
        program_(program),
        kernels_(kernels),
        layout_(layout),
        call_(call),
        outcome_(outcome),
        slices_(call.image, call.count, layout.slice_length),
        workspace_(context, layout.footprint,
                   work_of(program, kernels, call, slices_, layout.lanes)),
        report_(workspace_.take_pinned(layout.report_bytes)),
        written_(call.image.written()),
        write_back_(call.image, program.granule,
                    {at(written_.start), workspace_.take_pinned(written_.bytes())},
                    {at(layout.bitmap), workspace_.take_pinned(layout.bitmap_bytes)}),
        flow_(workspace_, slices_, write_back_,
              [this](Queue& queue, Slices::Range elements) { start_slice(queue, elements); }),
        queue_(flow_.last_queue()),
        launch_(whole_launch()) {}

  void run() {
    try {
      attempt_call();
    } catch (...) {
      undo();
      throw;
    }
    if (outcome_.trapped) undo();
  }

 private:
  void attempt_call() {
    const auto start = Clock::now();
    call_.image.link(at(0));
    workspace_.queue().clear(at(layout_.status), layout_.bitmap - layout_.status);
    flow_.send(context_.copy_pool(), call_.image, call_.heap,
               workspace_.take_pinned(layout_.upload_ring_bytes), at(0));
    fold();
    const Fence computed = queue_.mark();
    flow_.wait_for_upload();
    const auto upload_end = Clock::now();
    flow_.wait_for_all_but_last();
    const bool fetch_all = written_.bytes() <= kFetchedUnasked;
    if (written_.bytes() > 0) {
      launch(kernels_.pack, grid_of(layout_.bitmap_bytes / sizeof(std::uint64_t)));
      if (fetch_all) write_back_.request_all(queue_);
    }
    queue_.download(at(layout_.status), report_);
    const Fence reported = queue_.mark();

    wait_for(queue_, computed);
    const auto kernel_end = Clock::now();
    wait_for(queue_, reported);
    read_status() ? receive(fetch_all) : flow_.wait_for_downloads();
    outcome_.decision.pieces = slices_.count();
    outcome_.decision.phases = workspace_.finish(start, upload_end, kernel_end);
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
    for (const std::size_t index : call_.image.residents()) {
      const HeapImage::Object& object = call_.image.objects[index];
      if (!object.written || object.bytes == 0) continue;
      copy(object.resident + object.start, at(offset), object.bytes);
      offset += round_up(object.bytes, kDeviceAlignment);
    }
  }

  [[nodiscard]] java::Launch whole_launch() const {
    const auto origin = reinterpret_cast<std::uintptr_t>(at(written_.start));
    return {.first = call_.first,
            .count = static_cast<long long>(call_.count),
            .status = at<java::Status>(layout_.status),
            .written = at<char>(written_.start),
            .written_bytes = written_.bytes(),
            .flags_origin =
                at<char>(layout_.flags) - origin / std::max<std::size_t>(program_.granule, 1),
            .written_bits = at<unsigned short>(layout_.bitmap),
            .written_chunks = at<java::Chunk>(layout_.chunks),
            .arena = at<char>(layout_.arena),
            .arena_bytes_per_thread = layout_.arena_per_thread,
            .totals = layout_.levels.empty() ? nullptr : at<java::Totals>(layout_.levels[0].offset),
            .totals_count = 0,
            .parents = nullptr,
            .identity = call_.identity,
            .output = at<char>(layout_.output),
            .unpacked = at<char>(layout_.unpacked),
            .lane_bits = std::countr_zero(layout_.lanes)};
  }

  /// A call that needs a backup has only one slice.
  void start_slice(Queue& queue, Slices::Range elements) {
    if (layout_.backs_up) {
      for_each_backup([&](DevicePointer array, DevicePointer backup, std::size_t bytes) {
        queue.copy(array, backup, bytes);
      });
      backed_up_ = true;
    }
    java::Launch slice = launch_;
    slice.first += static_cast<long long>(elements.start);
    slice.count = static_cast<long long>(elements.end - elements.start);
    slice.output += CallSizes{.count = elements.start}.output_bytes(program_);
    launch(queue, layout_.lanes == 1 ? kernels_.run : kernels_.run_in_lanes, layout_.grid, slice);
  }

  void fold() {
    const std::size_t levels = layout_.levels.size();
    for (std::size_t level = 0; level < levels; ++level) {
      launch_on_level(kernels_.fold, level, &launch_.status->totals);
    }
    if (program_.pipeline.spreads()) {
      for (std::size_t level = levels; level-- > 0;)
        launch_on_level(kernels_.spread, level, nullptr);
      launch(kernels_.finish, layout_.grid);
    }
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
    std::memcpy(call_.image.inputs.data(), &block, sizeof block);
    queue.launch(*kernel, grid, call_.image.inputs);
  }

  /// Returns whether all threads ran to their end.
  bool read_status() {
    java::Status status{};
    std::memcpy(&status, report_.data(), sizeof status);
    outcome_.totals = status.totals;
    if (status.trap == 0) return true;
    outcome_.trapped = {status.trap, status.arena_wanted};
    return false;
  }

  void receive(bool fetched) {
    const WriteBack::Chunks chunks(
        reinterpret_cast<const java::Chunk*>(report_.data() + (layout_.chunks - layout_.status)),
        write_back_.chunk_count());
    if (!fetched) {
      write_back_.request_written(queue_, chunks);
      wait_for(queue_, queue_.mark());
    }
    flow_.wait_for_downloads();
    if (program_.pipeline.terminal().step == compiler::Step::kToArray) {
      const auto passed = static_cast<std::size_t>(outcome_.totals.count);
      HostArray& array = call_.make_array(program_.pipeline.filters() ? passed : call_.count);
      const std::span ring = workspace_.take_pinned(layout_.output_ring_bytes);
      if (array.bytes() > 0)
        Download(context_.copy_pool(), queue_, at(layout_.output), ring, array).finish();
    }
    const NvtxRange range("write back");
    write_back_.commit(context_.copy_pool(), call_.heap, chunks);
  }

  /// Arrays that cannot be put back must never be read, so that gives up the GPU.
  void undo() {
    for (int tries = 1; backed_up_; ++tries) {
      try {
        for_each_backup([&](DevicePointer array, DevicePointer backup, std::size_t bytes) {
          queue_.copy(backup, array, bytes);
        });
        return wait_for(queue_, queue_.mark());
      } catch (const DeviceError& error) {
        if (error.permanent()) throw;
        if (tries == kMostTriesToUndo) throw DeviceError(Reason::kDeviceLost, error.what());
      }
    }
  }

  GpuContext& context_;
  const compiler::Program& program_;
  const LoadedProgram& kernels_;
  const CallLayout& layout_;
  const LambdaCall& call_;
  LambdaOutcome& outcome_;
  const Slices slices_;
  GpuContext::Workspace workspace_;
  const std::span<std::byte> report_;
  const HeapImage::Range written_;
  WriteBack write_back_;
  SliceFlow flow_;
  /// For all that follows the slices.
  Queue& queue_;
  java::Launch launch_;
  bool backed_up_ = false;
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

void run_on_gpu(GpuContext& context, const compiler::Program& program, const LoadedProgram& kernels,
                const CallLayout& layout, const LambdaCall& call, LambdaOutcome& outcome) {
  Run(context, program, kernels, layout, call, outcome).run();
}

}  // namespace offload

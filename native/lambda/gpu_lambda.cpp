#include "lambda/gpu_lambda.hpp"

#include <cstring>
#include <ranges>

#include "lambda/write_back.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

// Up to this size, fetching all that may be written is quicker than first asking what was.
constexpr std::size_t kFetchedUnasked = 256 * kKiB;

profile::Work work_of(const compiler::Program& program, const LoadedProgram& kernels,
                      const LambdaCall& call) {
  std::size_t bytes = CallSizes{.count = call.count}.output_bytes(program);
  for (const HeapImage::Object& object : call.image.objects) {
    bytes += (object.read ? object.bytes : 0) + (object.written ? object.bytes : 0);
  }
  return {.name = program.methods.empty() ? "stream" : program.methods.c_str(),
          .has_kernels = true,
          .main_kernel = compiler::kRunKernel,
          .java_methods = program.methods,
          .array_bytes = bytes,
          .element_bytes = program.widest_element,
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
        workspace_(context, layout.footprint, work_of(program, kernels, call)),
        queue_(workspace_.queue()),
        report_(workspace_.take_pinned(layout.report_bytes)),
        written_(call.image.written()),
        write_back_(call.image, program.granule,
                    {at(written_.start), workspace_.take_pinned(written_.bytes())},
                    {at(layout.bitmap), workspace_.take_pinned(layout.bitmap_bytes)}) {}

  void run() {
    const auto start = Clock::now();
    const Fence uploaded = send();
    const Fence computed = compute();
    wait_for(queue_, uploaded);
    const auto upload_end = Clock::now();
    const bool fetch_all = written_.bytes() <= kFetchedUnasked;
    if (written_.bytes() > 0) {
      launch(kernels_.pack, grid_of(layout_.bitmap_bytes / sizeof(std::uint64_t)));
      if (fetch_all) write_back_.request(queue_, {});
    }
    queue_.download(at(layout_.status), report_);
    const Fence reported = queue_.mark();

    wait_for(queue_, computed);
    const auto kernel_end = Clock::now();
    wait_for(queue_, reported);
    try {
      if (read_status()) receive(fetch_all);
    } catch (const std::bad_alloc&) {
      undo();
      throw;
    }
    if (outcome_.trapped) undo();
    outcome_.decision.phases = workspace_.finish(start, upload_end, kernel_end);
  }

 private:
  template <class T = std::byte>
  [[nodiscard]] T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(workspace_.device_memory().data() + offset);
  }

  Fence send() {
    call_.image.link(at(0));
    queue_.clear(at(layout_.status), layout_.bitmap - layout_.status);
    SentImage image(call_.image, call_.heap);
    if (image.bytes() == 0) return layout_.bitmap - layout_.flags > 0 ? queue_.mark() : 0;
    return upload(context_.copy_pool(), queue_, image,
                  workspace_.take_pinned(layout_.upload_ring_bytes), at(call_.image.sent().start));
  }

  /// Calls `copy` for each DeviceArray that may be written, with the place of its backup.
  template <class Copy>
  void for_each_backup(const Copy& copy) {
    std::size_t offset = layout_.backup;
    for (const HeapImage::Object& object : call_.image.objects) {
      if (object.kind != HeapImage::Kind::kResident || !object.written || object.bytes == 0)
        continue;
      copy(object, at(offset));
      offset += round_up(object.bytes, kDeviceAlignment);
    }
  }

  Fence compute() {
    const auto origin = reinterpret_cast<std::uintptr_t>(at(written_.start));
    launch_ = {
        .first = call_.first,
        .count = static_cast<long long>(call_.count),
        .status = at<java::Status>(layout_.status),
        .written = at<char>(written_.start),
        .written_bytes = written_.bytes(),
        .flags_origin =
            at<char>(layout_.flags) - origin / std::max<std::size_t>(program_.granule, 1),
        .written_bits = at<unsigned long long>(layout_.bitmap),
        .written_chunks = at<char>(layout_.chunks),
        .arena = at<char>(layout_.arena),
        .arena_bytes_per_thread = layout_.arena_per_thread,
        .totals = layout_.levels.empty() ? nullptr : at<java::Totals>(layout_.levels[0].offset),
        .totals_count = 0,
        .parents = nullptr,
        .identity = call_.identity,
        .output = at<char>(layout_.output),
        .unpacked = at<char>(layout_.unpacked)};
    bool writes_resident = false;
    for_each_backup([&](const HeapImage::Object& array, DevicePointer backup) {
      if (layout_.backs_up) queue_.copy(array.resident, backup, array.bytes);
      writes_resident = true;
    });
    outcome_.spoiled = writes_resident;
    launch(kernels_.run, layout_.grid);

    const std::size_t levels = layout_.levels.size();
    for (std::size_t level = 0; level < levels; ++level) {
      launch_on_level(kernels_.fold, level, &launch_.status->totals);
    }
    if (program_.pipeline.spreads()) {
      for (std::size_t level = levels; level-- > 0;)
        launch_on_level(kernels_.spread, level, nullptr);
      launch(kernels_.finish, layout_.grid);
    }
    return queue_.mark();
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

  void launch(const Entry* kernel, const Grid& grid) {
    std::memcpy(call_.image.inputs.data(), &launch_, sizeof launch_);
    queue_.launch(*kernel, grid, call_.image.inputs);
  }

  /// Returns whether all threads ran to their end.
  bool read_status() {
    java::Status status{};
    std::memcpy(&status, report_.data(), sizeof status);
    outcome_.totals = status.totals;
    if (status.trap == 0) return true;
    constexpr unsigned kBits = java::Status::kTrapBits;
    outcome_.trapped = {status.trap % (1U << kBits), status.trap >> kBits, status.arena_wanted};
    return false;
  }

  void receive(bool fetched) {
    const std::span chunks =
        report_.subspan(layout_.chunks - layout_.status, WriteBack::chunk_count(call_.image));
    if (!fetched) {
      write_back_.request(queue_, chunks);
      wait_for(queue_, queue_.mark());
    }
    if (program_.pipeline.terminal().step == compiler::Step::kToArray) {
      const auto passed = static_cast<std::size_t>(outcome_.totals.count);
      HostArray& array = call_.make_array(program_.pipeline.filters() ? passed : call_.count);
      const std::span ring = workspace_.take_pinned(layout_.output_ring_bytes);
      if (array.bytes() > 0)
        Download(context_.copy_pool(), queue_, at(layout_.output), ring, array).finish();
    }
    const NvtxRange range("write back");
    write_back_.commit(context_.copy_pool(), call_.heap, chunks);
    outcome_.spoiled = false;
  }

  void undo() {
    if (!layout_.backs_up) return;
    for_each_backup([&](const HeapImage::Object& array, DevicePointer backup) {
      queue_.copy(backup, array.resident, array.bytes);
    });
    wait_for(queue_, queue_.mark());
    outcome_.spoiled = false;
  }

  GpuContext& context_;
  const compiler::Program& program_;
  const LoadedProgram& kernels_;
  const CallLayout& layout_;
  const LambdaCall& call_;
  LambdaOutcome& outcome_;
  GpuContext::Workspace workspace_;
  Queue& queue_;
  const std::span<std::byte> report_;
  const HeapImage::Range written_;
  const WriteBack write_back_;
  java::Launch launch_{};
};

}  // namespace

LoadedProgram::LoadedProgram(std::unique_ptr<Module> loaded)
    : module(std::move(loaded)),
      run(module->entry(compiler::kRunKernel)),
      fold(module->entry(compiler::kFoldKernel)),
      spread(module->entry(compiler::kSpreadKernel)),
      finish(module->entry(compiler::kFinishKernel)),
      pack(module->entry(compiler::kPackKernel)) {}

void run_on_gpu(GpuContext& context, const compiler::Program& program, const LoadedProgram& kernels,
                const CallLayout& layout, const LambdaCall& call, LambdaOutcome& outcome) {
  Run(context, program, kernels, layout, call, outcome).run();
}

}  // namespace offload

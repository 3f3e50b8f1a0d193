#include "profile/cupti_counters.hpp"

#include <cupti_target.h>

#include <algorithm>
#include <array>

#include "profile/cupti_calls.hpp"

// CUPTI's parameters begin with their size and a null, and end with what it writes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define OFFLOAD_CUPTI_WITH(function, Parameters, ...)                                    \
  [&] {                                                                                  \
    Parameters parameters{Parameters##_STRUCT_SIZE, nullptr __VA_OPT__(, ) __VA_ARGS__}; \
    OFFLOAD_CUPTI(function, &parameters);                                                \
    return parameters;                                                                   \
  }()

namespace offload::profile {
namespace {

// L1's own counts of requests would take two more passes. Each instruction that has an active
// thread makes one request, and the instructions are counted by another unit.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): CUPTI lacks the const.
std::array metric_names{"smsp__inst_executed_op_global_ld_pred_on_any.sum",
                        "smsp__inst_executed_op_generic_ld_pred_on_any.sum",
                        "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
                        "smsp__inst_executed_op_global_st_pred_on_any.sum",
                        "smsp__inst_executed_op_generic_st_pred_on_any.sum",
                        "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
                        "dram__bytes.sum",
                        "sm__warps_active.avg.pct_of_peak_sustained_active",
                        "gpu__time_duration.sum"};

/// Tracing adds one store to each kernel, for its time of start.
double without_tracing(double stores) { return std::max(stores - 1, 0.0); }

}  // namespace

CuptiCounters::CuptiCounters(int device, CUcontext context) {
  OFFLOAD_CUPTI_WITH(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  choose_counters(device, context);
  profiler_ =
      OFFLOAD_CUPTI_WITH(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, context)
          .pRangeProfilerObject;
  data_.resize(OFFLOAD_CUPTI_WITH(cuptiRangeProfilerGetCounterDataSize,
                                  CUpti_RangeProfiler_GetCounterDataSize_Params, profiler_,
                                  metric_names.data(), metric_names.size(),
                                  Instruments::kMostCounted, Instruments::kMostCounted)
                   .counterDataSize);
}

void CuptiCounters::choose_counters(int device, CUcontext context) {
  const char* chip = OFFLOAD_CUPTI_WITH(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                        static_cast<std::size_t>(device))
                         .pChipName;
  std::vector<std::uint8_t> available;
  const auto ask_what_is_available = [&] {
    return OFFLOAD_CUPTI_WITH(cuptiProfilerGetCounterAvailability,
                              CUpti_Profiler_GetCounterAvailability_Params, context,
                              available.size(), available.data());
  };
  available.resize(ask_what_is_available().counterAvailabilityImageSize);
  ask_what_is_available();
  host_ = OFFLOAD_CUPTI_WITH(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                             CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip, available.data())
              .pHostObject;

  OFFLOAD_CUPTI_WITH(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                     host_, metric_names.data(), metric_names.size());
  configuration_.resize(OFFLOAD_CUPTI_WITH(cuptiProfilerHostGetConfigImageSize,
                                           CUpti_Profiler_Host_GetConfigImageSize_Params, host_)
                            .configImageSize);
  OFFLOAD_CUPTI_WITH(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                     host_, configuration_.size(), configuration_.data());
  const std::size_t passes =
      OFFLOAD_CUPTI_WITH(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                         configuration_.size(), configuration_.data())
          .numOfPasses;
  if (passes != 1) {
    throw std::runtime_error("this GPU would have to run each kernel several times; use ncu");
  }
}

void CuptiCounters::start() {
  std::ranges::fill(data_, 0);
  OFFLOAD_CUPTI_WITH(cuptiRangeProfilerCounterDataImageInitialize,
                     CUpti_RangeProfiler_CounterDataImage_Initialize_Params, profiler_,
                     data_.size(), data_.data());
  // Replay is left to the user, who does none. CUPTI's own would save and restore all memory.
  OFFLOAD_CUPTI_WITH(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, profiler_,
                     configuration_.size(), configuration_.data(), data_.size(), data_.data(),
                     CUPTI_AutoRange, CUPTI_UserReplay, Instruments::kMostCounted,
                     /*numNestingLevels=*/1, /*minNestingLevel=*/1, /*passIndex=*/0,
                     /*targetNestingLevel=*/1);
  OFFLOAD_CUPTI_WITH(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, profiler_);
}

std::vector<Instruments::Counted> CuptiCounters::stop() {
  OFFLOAD_CUPTI_WITH(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, profiler_);
  OFFLOAD_CUPTI_WITH(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                     profiler_);
  std::vector<Instruments::Counted> kernels(
      OFFLOAD_CUPTI_WITH(cuptiRangeProfilerGetCounterDataInfo,
                         CUpti_RangeProfiler_GetCounterDataInfo_Params, data_.data(), data_.size())
          .numTotalRanges);
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel)
    kernels[kernel] = evaluate(kernel);
  return kernels;
}

Instruments::Counted CuptiCounters::evaluate(std::size_t kernel) {
  std::array<double, metric_names.size()> values{};
  OFFLOAD_CUPTI_WITH(cuptiProfilerHostEvaluateToGpuValues,
                     CUpti_Profiler_Host_EvaluateToGpuValues_Params, host_, data_.data(),
                     data_.size(), kernel, metric_names.data(), metric_names.size(), values.data());
  const auto [loads, generic_loads, load_sectors, stores, generic_stores, store_sectors, bytes,
              percent_of_warps, nanos] = values;
  return {{.load_requests = loads + generic_loads,
           .load_sectors = load_sectors,
           .store_requests = without_tracing(stores + generic_stores),
           .store_sectors = without_tracing(store_sectors),
           .memory_bytes = bytes,
           .achieved_occupancy = percent_of_warps / 100},
          Nanos(nanos)};
}

}  // namespace offload::profile

#pragma GCC diagnostic pop

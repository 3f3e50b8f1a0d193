#pragma once

#include <nlohmann/json.hpp>

#include "profile/records.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json();
  }

  template <class Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace offload::profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JvmRecord, pid, java_version, enabled_by_profiler)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallRecord, id, op, n, site, thread, on_gpu, reason, detail,
                                   start_ns, ns, upload_start_ns, upload_ms, kernel_ms, download_ms,
                                   bytes_up, bytes_down, bytes_saved, profiler_ns,
                                   nested_profiler_ns, appraisal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AppraisalRecord, id, why_unknown, obstacle, caveat, left_to_jdk,
                                   remark, n, bytes_up, bytes_down, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SmallCallsRecord, op, site, reason, detail, appraisal, calls,
                                   min_n, max_n, ns, busy_ns, profiler_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElsewhereRecord, method, runs_in, ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TotalsRecord, calls, busy_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceRecord, index, name, peak_bytes_per_second, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NoteRecord, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counters, load_requests, load_sectors, store_requests,
                                   store_sectors, memory_bytes, achieved_occupancy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelRecord, call, device, name, method, start_ns, ns, grid,
                                   block, registers, spill_bytes, local_bytes, shared_bytes,
                                   occupancy, occupancy_limit, array_bytes, element_bytes,
                                   reads_arrays, writes_arrays, laid_out, counters)

/// The record's line, without its end.
template <class Record>
std::string line_of(const Record& record) {
  return nlohmann::json{{Record::kName, record}}.dump(-1, ' ', false,
                                                      nlohmann::json::error_handler_t::replace);
}

}  // namespace offload::profile

#pragma once

#include "offload/request.hpp"
#include "plan/sort_job.hpp"

namespace offload {

/// Checks the request and describes it. A segmented one is narrowed to the keys inside its offsets.
/// Throws std::invalid_argument or std::out_of_range.
SortJob checked_job(detail::Request& request);

}  // namespace offload

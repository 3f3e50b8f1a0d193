// For lane_count.hpp.
#pragma once

#include "heap/heap_image.hpp"

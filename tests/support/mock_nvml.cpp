// A libnvidia-ml.so.1 with four cards. Card 0 has every reading, card 1 has hardly any, card 2 is
// split by MIG, and card 3 has fallen off the bus. Structures are written at nvml.h's offsets.
//   MOCK_NVML_CARDS      how many cards; those after the fourth are like the first
//   MOCK_NVML_START      what nvmlInit returns
//   MOCK_NVML_PROCESSES  how many more compute processes card 0 has
//   MOCK_NVML_HANG       if 1, every reading of card 0 after the first hangs

#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int kInvalidArgument = 2;
constexpr int kNotSupported = 3;
constexpr int kNoPermission = 4;
constexpr int kNotFound = 6;
constexpr int kInsufficientSize = 7;
constexpr int kGpuIsLost = 15;
constexpr std::uint64_t kMiB = 1 << 20;

/// A handle is the card's index plus 1.
using Handle = std::uintptr_t;
constexpr Handle kFull = 1;
constexpr Handle kSparse = 2;
constexpr Handle kSplit = 3;
constexpr Handle kLost = 4;
constexpr Handle kInstance = 100;

unsigned setting(const char* name, unsigned usual = 0) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text == nullptr ? usual : static_cast<unsigned>(std::strtoul(text, nullptr, 10));
}

template <class Value>
int put(void* structure, std::size_t offset, Value value) {
  std::memcpy(static_cast<char*>(structure) + offset, &value, sizeof value);
  return 0;
}

int sensor(Handle device, unsigned* value, unsigned reading) {
  if (device == kInstance) return kInvalidArgument;
  return device == kSparse ? kNotSupported : put(value, 0, reading);
}

int put_process(void* entries, std::size_t index, unsigned pid, std::uint64_t bytes) {
  put(entries, 24 * index, pid);
  put(entries, 24 * index + 8, bytes);
  return put(entries, 24 * index + 16, ~std::uint64_t{0});
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names.
#pragma GCC visibility push(default)
extern "C" {

int nvmlInit_v2() { return static_cast<int>(setting("MOCK_NVML_START")); }

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  std::snprintf(text, size, "580.1.02");
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) { return put(count, 0, setting("MOCK_NVML_CARDS", 4)); }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* device) {
  return index + 1 == kLost ? kGpuIsLost : put(device, 0, Handle{index + 1});
}

int nvmlDeviceGetUUID(Handle device, char* text, unsigned size) {
  std::snprintf(text, size, "%s-%08lx-0000-0000-0000-000000000000",
                device == kInstance ? "MIG" : "GPU", device - 1);
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Handle* found) {
  for (const Handle device : {kFull, kSparse, kSplit, kInstance}) {
    std::array<char, 96> own{};
    nvmlDeviceGetUUID(device, own.data(), own.size());
    if (std::strcmp(own.data(), uuid) == 0) return put(found, 0, device);
  }
  return kNotFound;
}

int nvmlDeviceIsMigDeviceHandle(Handle device, unsigned* answer) {
  return put(answer, 0, device == kInstance ? 1U : 0U);
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Handle device, Handle* card) {
  return device == kInstance ? put(card, 0, kSplit) : kInvalidArgument;
}

int nvmlDeviceGetName(Handle device, char* text, unsigned size) {
  std::snprintf(text, size, device == kSparse ? "GeForce GT 640M" : "NVIDIA H100 80GB HBM3");
  return 0;
}

int nvmlDeviceGetPciInfo_v3(Handle device, char* info) {
  const auto bus = static_cast<unsigned>(0x19 + device);
  std::memset(info, 0, 68);
  std::snprintf(info + 36, 32, "00000000:%02X:00.0", bus);
  return put(info, 20, bus);
}

int nvmlDeviceGetUtilizationRates(Handle device, unsigned* rates) {
  if (device == kSplit) return kNotSupported;
  rates[1] = 11;
  return sensor(device, rates, 87);
}

int nvmlDeviceGetMemoryInfo(Handle device, void* memory) {
  put(memory, 0, (device == kSparse ? 2048 : 81559) * kMiB);
  put(memory, 8, 1 * kMiB);
  return put(memory, 16, (device == kSparse ? 100 : 41480) * kMiB);
}

int nvmlDeviceGetMemoryInfo_v2(Handle device, unsigned* memory) {
  if (device == kSparse || *memory != 0x02000028) return kNotSupported;
  put(memory, 8, (device == kInstance ? 9984 : 81559) * kMiB);
  put(memory, 16, 480 * kMiB);
  put(memory, 24, 1 * kMiB);
  return put(memory, 32, (device == kInstance ? 13 : 41000) * kMiB);
}

int nvmlDeviceGetTemperature(Handle /*device*/, int which, unsigned* celsius) {
  return which == 0 ? put(celsius, 0, 54U) : kInvalidArgument;
}

int nvmlDeviceGetPowerUsage(Handle device, unsigned* mw) { return sensor(device, mw, 312'250); }

int nvmlDeviceGetEnforcedPowerLimit(Handle device, unsigned* mw) {
  return sensor(device, mw, 700'000);
}

int nvmlDeviceGetClockInfo(Handle device, unsigned which, unsigned* mhz) {
  return sensor(device, mhz, std::array{1980U, 1975U, 2619U, 1755U}.at(which));
}

int nvmlDeviceGetCurrPcieLinkGeneration(Handle device, unsigned* to) {
  return sensor(device, to, 1);
}

int nvmlDeviceGetCurrPcieLinkWidth(Handle device, unsigned* to) { return sensor(device, to, 8); }

int nvmlDeviceGetMaxPcieLinkGeneration(Handle device, unsigned* to) {
  return sensor(device, to, 5);
}

int nvmlDeviceGetMaxPcieLinkWidth(Handle device, unsigned* to) { return sensor(device, to, 16); }

int nvmlDeviceGetPcieThroughput(Handle device, int direction, unsigned* kib) {
  static int calls = 0;
  if (device == kFull && setting("MOCK_NVML_HANG") == 1 && ++calls > 2) pause();
  return sensor(device, kib, direction == 0 ? 12'000 * 1024 : 48'000 * 1024);
}

int nvmlDeviceGetComputeRunningProcesses_v2(Handle device, unsigned* count, void* entries) {
  if (device == kSparse) return kNoPermission;
  const unsigned room = *count;
  *count = device == kFull ? 2 + setting("MOCK_NVML_PROCESSES") : 0;
  if (*count > room) return kInsufficientSize;
  for (unsigned at = 0; at < *count; ++at) put_process(entries, at, 1000 + at, kMiB);
  if (device != kFull) return 0;
  put_process(entries, 0, 102, ~std::uint64_t{0});
  return put_process(entries, 1, 101, 512 * kMiB);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(Handle device, unsigned* count, void* entries) {
  if (device != kFull) return kNotSupported;
  *count = 2;
  put_process(entries, 0, 103, 4 * kMiB);
  return put_process(entries, 1, 101, 512 * kMiB);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

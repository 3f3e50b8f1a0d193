// A libcuda.so.1 that reports CUDA 11.4 and can do nothing else.

// NOLINTBEGIN(readability-identifier-naming): the driver's names.
extern "C" [[gnu::visibility("default")]] int cuInit(unsigned /*flags*/) { return 0; }

extern "C" [[gnu::visibility("default")]] int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}
// NOLINTEND(readability-identifier-naming)

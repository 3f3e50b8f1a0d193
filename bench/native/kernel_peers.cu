// Three jobs of `Speed 1` written directly in CUDA, for KernelParity. Prints the quickest launch of
// each, and Speed's checksum, which shows that the inputs and the arithmetic are the same.
#include <algorithm>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

namespace {

constexpr int kRuns = 3;
constexpr double kRate = 0.03;

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int n) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= n * n) return;
  const int row = cell / n, col = cell % n;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[cell] = sum;
}

__global__ void escape_times(int* pixels, int count, int width, double step, int limit) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= count) return;
  const double re = -2.2 + (p % width) * step, im = -1.2 + (p / width) * step;
  double x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4) {
    const double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    ++steps;
  }
  pixels[p] = steps;
}

__device__ double cdf(double x) {
  const double k = 1 / (1 + 0.2316419 * fabs(x));
  const double poly =
      k *
      (0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = exp(-0.5 * x * x) / sqrt(2 * M_PI) * poly;
  return x < 0 ? tail : 1 - tail;
}

__global__ void add_prices(const double* __restrict__ spot, const double* __restrict__ strike,
                           const double* __restrict__ years, double* __restrict__ call,
                           double* __restrict__ put, int count, double vol, double weight) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const double spread = vol * sqrt(years[i]);
  const double d1 = (log(spot[i] / strike[i]) + (kRate + vol * vol / 2) * years[i]) / spread;
  const double d2 = d1 - spread;
  const double discounted = strike[i] * exp(-kRate * years[i]);
  call[i] += weight * (spot[i] * cdf(d1) - discounted * cdf(d2));
  put[i] += weight * (discounted * cdf(-d2) - spot[i] * cdf(-d1));
}

void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "offload-kernel-peers: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

/// A copy of a vector on the device.
template <class T>
class Mirror {
 public:
  explicit Mirror(const std::vector<T>& values) : count_(values.size()) {
    require(cudaMalloc(&data_, bytes()));
    require(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { cudaFree(data_); }

  T* data() const { return data_; }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    require(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(T); }

  std::size_t count_;
  T* data_ = nullptr;
};

/// Launches kernels with one thread for each element, and keeps the shortest time.
class Timer {
 public:
  Timer() {
    require(cudaEventCreate(&start_));
    require(cudaEventCreate(&end_));
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    cudaEventDestroy(start_);
    cudaEventDestroy(end_);
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int count, int block, Arguments... arguments) {
    require(cudaEventRecord(start_));
    kernel<<<(count + block - 1) / block, block>>>(arguments...);
    require(cudaGetLastError());
    require(cudaEventRecord(end_));
    require(cudaEventSynchronize(end_));
    float ms = 0;
    require(cudaEventElapsedTime(&ms, start_, end_));
    best_ms_ = std::min(best_ms_, ms);
  }

  double best_ms() const { return best_ms_; }

 private:
  cudaEvent_t start_{}, end_{};
  float best_ms_ = std::numeric_limits<float>::infinity();
};

template <class Run>
void for_each_block_size(Run run) {
  for (int i = 0; i < kRuns; ++i) {
    for (const int block : {128, 256}) run(block);
  }
}

/// java.util.Random, whose algorithm is part of its specification.
class JavaRandom {
 public:
  explicit JavaRandom(std::uint64_t seed) : state_(seed ^ kMultiplier) {}

  float next_float() { return static_cast<float>(next(24)) * 0x1p-24F; }

  std::vector<double> doubles(int count, double from, double to) {
    std::vector<double> values(count);
    for (double& value : values) {
      const std::uint64_t high = next(26) << 27;
      value = static_cast<double>(high + next(27)) * 0x1p-53 * (to - from) + from;
    }
    return values;
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66D;

  std::uint64_t next(int bits) {
    state_ = (state_ * kMultiplier + 11) & ((std::uint64_t{1} << 48) - 1);
    return state_ >> (48 - bits);
  }

  std::uint64_t state_;
};

/// With the workloads' Checksum.exact, for one array of ints or floats.
template <class T>
void report_exact(const char* job, const std::vector<T>& values, const Timer& timer) {
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](std::int64_t value) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  };
  add(1);
  add(static_cast<std::int64_t>(values.size()));
  for (const T value : values) {
    std::int32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    add(bits);
  }
  std::printf("%s checksum=%016" PRIx64 " kernel_ms=%.4f\n", job, hash, timer.best_ms());
}

void matmul_flat() {
  constexpr int n = 1700;
  std::vector<float> a(n * n), b(n * n);
  JavaRandom random(2);
  for (int i = 0; i < n * n; ++i) {
    a[i] = random.next_float() - 0.5F;
    b[i] = random.next_float() - 0.5F;
  }
  const Mirror left(a), right(b), product(std::vector<float>(n * n));
  Timer timer;
  for_each_block_size([&](int block) {
    timer.launch(multiply, n * n, block, left.data(), right.data(), product.data(), n);
  });
  report_exact("matmul-flat", product.download(), timer);
}

void mandelbrot() {
  constexpr int width = 4096, count = width * (width * 3 / 4), limit = 1000;
  const Mirror pixels{std::vector<int>(count)};
  Timer timer;
  for_each_block_size([&](int block) {
    timer.launch(escape_times, count, block, pixels.data(), count, width, 3.2 / width, limit);
  });
  report_exact("mandelbrot", pixels.download(), timer);
}

void black_scholes() {
  constexpr int count = 4'000'000, scenarios = 24;
  JavaRandom random(1);
  const Mirror spot(random.doubles(count, 50, 150));
  const Mirror strike(random.doubles(count, 60, 140));
  const Mirror years(random.doubles(count, 0.1, 5));
  const Mirror call{std::vector<double>(count)}, put{std::vector<double>(count)};
  Timer timer;
  for_each_block_size([&](int block) {
    for (double* sums : {call.data(), put.data()}) {
      require(cudaMemset(sums, 0, count * sizeof(double)));
    }
    for (int s = 0; s < scenarios; ++s) {
      timer.launch(add_prices, count, block, spot.data(), strike.data(), years.data(), call.data(),
                   put.data(), count, 0.1 + 0.4 * s / scenarios, 1.0 / scenarios);
    }
  });
  // The workloads' Checksum.rounded.
  double sum = 0;
  int position = 0;
  for (const auto* prices : {&call, &put}) {
    for (const double price : prices->download()) sum += price * (1 + position++ % 7);
  }
  std::printf("black-scholes checksum=%.8e kernel_ms=%.4f\n", sum, timer.best_ms());
}

}  // namespace

int main() {
  matmul_flat();
  mandelbrot();
  black_scholes();
}

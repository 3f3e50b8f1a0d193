#include "launch/kernel_cache.hpp"

#include <string_view>
#include <vector>

#include "device/large_stack.hpp"
#include "device/nvtx.hpp"
#include "launch/kernel_headers.hpp"

namespace offload {
namespace {

Digest key_of(std::string_view compiler, std::string_view source) {
  std::vector<Digest> parts;
  const auto add = [&](std::string_view text) {
    parts.push_back(digest_of(std::as_bytes(std::span(text))));
  };
  add(compiler);
  add(source);
  for (const KernelHeader& header : kernel_headers()) {
    add(header.name);
    add(header.text);
  }
  return digest_of(std::as_bytes(std::span(parts)));
}

}  // namespace

std::shared_ptr<const Image> KernelCache::image(const std::string& source, const DeviceInfo& device,
                                                Arithmetic arithmetic, CompileBudget budget) {
  if (source.find('\0') != std::string::npos) {
    throw CompileError(false, "the source holds a NUL character");
  }
  const Digest key = key_of(compiler_.identity(device, arithmetic), source);
  std::promise<std::shared_ptr<const Image>> promise;
  std::unique_lock lock(mutex_);
  const auto [place, first_to_ask] = images_.try_emplace(key, promise.get_future());
  const auto result = place->second;
  lock.unlock();
  if (!first_to_ask) return result.get();

  try {
    std::optional<Image> stored = disk_.load(key);
    auto shared = std::make_shared<const Image>(
        stored ? *std::move(stored) : compile_and_store(key, source, device, arithmetic, budget));
    account_for(key, shared->size());
    promise.set_value(std::move(shared));
  } catch (...) {
    lock.lock();
    images_.erase(key);
    promise.set_exception(std::current_exception());
  }
  return result.get();
}

Image KernelCache::compile_and_store(const Digest& key, const std::string& source,
                                     const DeviceInfo& device, Arithmetic arithmetic,
                                     CompileBudget budget) {
  const NvtxRange range("compile");
  Image image;
  run_with_stack(kCompilerStackBytes, [&] {
    image = compiler_.compile(source, kernel_headers(), device, arithmetic, budget);
  });
  disk_.store(key, image);
  return image;
}

void KernelCache::account_for(const Digest& key, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  finished_.emplace_back(key, bytes);
  for (bytes_ += bytes; bytes_ > most_bytes_; finished_.pop_front()) {
    images_.erase(finished_.front().first);
    bytes_ -= finished_.front().second;
  }
}

}  // namespace offload

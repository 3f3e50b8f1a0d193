#include "device/survey.hpp"

#include <utility>

#include "device/chips.hpp"

namespace offload {
namespace {

class OneCard final : public Platform {
 public:
  OneCard(Platform& platform, DeviceInfo card) : platform_(platform), card_(std::move(card)) {}

  std::vector<DeviceInfo> devices() override { return {card_}; }
  std::unique_ptr<Device> open(const DeviceInfo& device) override { return platform_.open(device); }
  KernelCompiler& compiler() override { return platform_.compiler(); }

 private:
  Platform& platform_;
  const DeviceInfo card_;
};

}  // namespace

Survey::Survey(Platform& platform) {
  try {
    cards = platform.devices();
    if (!cards.front().uuid.empty()) driver = CudaDriver::open();
  } catch (const DeviceError& error) {
    problem = error;
    driver = CudaDriver::open();
    if (driver) cards = driver->devices();
  }
}

std::optional<DeviceError> Survey::problem_of(const DeviceInfo& card) const {
  // The card comes first, since no newer driver would help it.
  auto lack = driver ? lack_of_code(card) : std::nullopt;
  return lack ? lack : problem;
}

std::unique_ptr<Platform> narrowed_to(Platform& platform, DeviceInfo card) {
  return std::make_unique<OneCard>(platform, std::move(card));
}

}  // namespace offload

#pragma once

#include <fmt/format.h>

#include "cli/command.hpp"

namespace offload::test {

inline std::filesystem::path mock_nvml_folder() { return build_folder() / "lib/mock-nvml"; }

/// The command sees so many of the mock's cards, and none of the machine's own.
inline Environment with_mock_nvml(unsigned cards, Environment more = {}) {
  more.insert({{"LD_LIBRARY_PATH", mock_nvml_folder()},
               {"MOCK_NVML_CARDS", std::to_string(cards)},
               {"CUDA_VISIBLE_DEVICES", ""},
               {"TERM", "xterm"},
               {"NO_COLOR", ""}});
  return more;
}

/// sys/ and proc/, laid out as the kernel's documentation describes them.
class SystemTree : public ScratchFolder {
 public:
  using Files = std::map<std::string, std::string>;

  SystemTree() {
    link("proc/self/ns/pid", "pid:[4026531836]");
    add_process(1, "init");
  }

  static std::string address(unsigned card) { return fmt::format("0000:{:02x}:00.0", card + 3); }
  static std::string device(unsigned card) { return "sys/devices/pci0000:00/" + address(card); }

  void write(const std::filesystem::path& folder, const Files& files) const {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((path() / folder / name).parent_path());
      write_file(path() / folder / name, text + '\n');
    }
  }

  void link(const std::filesystem::path& name, const std::filesystem::path& target) const {
    std::filesystem::create_directories((path() / name).parent_path());
    std::filesystem::remove(path() / name);
    std::filesystem::create_symlink(target, path() / name);
  }

  void remove(const std::filesystem::path& name) const {
    std::filesystem::remove_all(path() / name);
  }

  /// With a render node and a connector. `files` go in the PCI device's folder.
  void add_card(unsigned card, const std::string& driver, const Files& files = {}) const {
    write(device(card), files);
    write(device(card),
          {{"uevent", fmt::format("DRIVER={}\nPCI_CLASS=30000\nPCI_ID={}\nPCI_SLOT_NAME={}", driver,
                                  driver == "amdgpu" ? "1002:73BF" : "8086:56A0", address(card))}});
    for (const std::string& node : {fmt::format("card{}", card), fmt::format("card{}-DP-1", card),
                                    fmt::format("renderD{}", 128 + card)}) {
      link(device(card) + "/drm/" + node + "/device", "../..");
      link("sys/class/drm/" + node, path() / device(card) / "drm" / node);
    }
  }

  void add_process(unsigned pid, const std::string& name) const {
    write(fmt::format("proc/{}", pid), {{"comm", name}});
    open(pid, 0, "/dev/null");
  }

  void open(unsigned pid, unsigned descriptor, const std::string& file,
            const std::string& info = "") const {
    link(fmt::format("proc/{}/fd/{}", pid, descriptor), file);
    write(fmt::format("proc/{}/fdinfo", pid),
          {{std::to_string(descriptor), "pos:\t0\nflags:\t0100002\nmnt_id:\t26\n" + info}});
  }

  void open_card(unsigned pid, unsigned descriptor, unsigned card, unsigned client,
                 const std::string& counters) const {
    open(pid, descriptor, fmt::format("/dev/dri/renderD{}", 128 + card),
         fmt::format("drm-driver:\tany\ndrm-client-id:\t{}\ndrm-pdev:\t{}\n{}", client,
                     address(card), counters));
  }
};

}  // namespace offload::test

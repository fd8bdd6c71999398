#pragma once

#include "gpu/driver.hpp"

namespace provision {

// What the system shows that bears on the driver.
struct Clues {
  bool nvidia_card = false;
  bool module_loaded = false;
  bool nouveau_loaded = false;
  bool device_nodes = false;
  bool wsl_gpu_node = false;
  bool uvm_node = false;
  bool secure_boot = false;
  bool container = false;
  bool wsl = false;
  std::optional<std::string> visible_devices{};

  // `root` is / but for tests.
  static Clues gather(const Path& root = "/");
};

struct Diagnosis {
  std::string cause;
  std::string cure;
};

// Both are empty when the driver is ok.
Diagnosis diagnose(const Driver& driver, const Clues& clues);

}  // namespace provision

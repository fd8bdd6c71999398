// Explains why the GPU driver does not work, and what to do about it.

#pragma once

#include "gpu/driver.hpp"

namespace provision {

// What /proc, /sys, /dev and the environment show about the GPU and its driver.
struct SystemState {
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

  // Reads the state of the system whose file tree starts at `root`.
  static SystemState read(const Path& root = "/");
};

struct Diagnosis {
  std::string cause;
  std::string hint;
};

// Both fields are empty if the driver works.
Diagnosis diagnose(const Driver& driver, const SystemState& system);

}  // namespace provision

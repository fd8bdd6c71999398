// Finds out which NVIDIA driver and GPUs this machine has, without needing a toolkit.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/os.hpp"
#include "base/version.hpp"

namespace provision {

struct Gpu {
  std::string name;
  int capability = 0;  // 86 for 8.6
  uint64_t memory = 0;
};

struct Driver {
  enum class State { ok, absent, hung, stub, no_device, mismatch, broken };

  State state = State::absent;
  int code = 0;  // from cuInit
  std::string detail{};
  Path library{};
  std::string version{};
  std::string module_version{};
  Version highest_cuda{};
  std::vector<Gpu> gpus{};
  bool windows = os::windows;
  // While a pin's compat is in use, `library`, `version` and `highest_cuda` describe compat.
  enum class Compat { untried, in_use, unusable };
  Compat compat = Compat::untried;

  [[nodiscard]] std::string state_name() const;
  // Whether the driver is broken, as opposed to a machine that simply has no GPU.
  [[nodiscard]] bool is_faulty() const {
    return state == State::hung || state == State::mismatch || state == State::broken;
  }
  [[nodiscard]] std::vector<int> capabilities() const;
  [[nodiscard]] Json json() const;
};

constexpr const char* probe_command = "probe-driver";

// LD_LIBRARY_PATH with that folder in front. Any other prefix's compat folder, which `exec` or
// `env` may have added, is removed.
std::string library_path_with(const Path& compat_folder);

// Loads the driver in a child process, because a broken driver hangs or crashes whoever loads it.
// Without a folder, it loads the machine's own driver.
Driver probe_driver(const Path& compat_folder = {});
// The main function of that child. It prints a line of JSON after each step, so that a crash loses
// only the later steps.
int run_probe_child();

// The limit allows for a cold server, where each GPU takes seconds to wake.
std::chrono::seconds driver_time_limit();

// Probes the driver on the first call only.
class LazyDriver {
 public:
  const Driver& get() {
    if (!driver_) driver_ = probe_driver();
    return *driver_;
  }

 private:
  std::optional<Driver> driver_;
};

}  // namespace provision

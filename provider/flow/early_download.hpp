#pragma once

#include <future>

#include "flow/supplies.hpp"
#include "prefix/installation.hpp"

namespace provision {

// Brings a pin's large archives into the store while its compilers are tried.
class EarlyDownload {
 public:
  EarlyDownload() = default;
  EarlyDownload(const EarlyDownload&) = delete;
  EarlyDownload& operator=(const EarlyDownload&) = delete;
  // Stops what is still running, as after a refusal. What has arrived is kept for the next run.
  ~EarlyDownload();

  // Returns once the few archives that make up nvcc are there. They get the link first.
  void start(Supplies supplies, const Installation& installation);
  // Waits for the rest, and throws what went wrong with it.
  void finish();

 private:
  std::future<void> rest_;
};

}  // namespace provision

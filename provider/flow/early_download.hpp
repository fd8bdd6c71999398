// Downloads a pin's large archives in the background while the host compilers are tried.

#pragma once

#include <future>

#include "flow/archive_services.hpp"
#include "prefix/installation.hpp"

namespace provision {

class EarlyDownload {
 public:
  EarlyDownload() = default;
  EarlyDownload(const EarlyDownload&) = delete;
  EarlyDownload& operator=(const EarlyDownload&) = delete;
  // Cancels what is still running, as after a rejected compiler. Downloaded data is kept for the
  // next run.
  ~EarlyDownload();

  // Downloads the archives that make up nvcc first, and returns once they are in the store. The
  // rest continues in the background.
  void start(ArchiveServices services, const Installation& installation);
  // Waits for the rest, and throws if any of it failed.
  void finish();

 private:
  std::future<void> rest_;
};

}  // namespace provision

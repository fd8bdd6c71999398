// Reads manifests and file sizes from NVIDIA's download server, or from the mirror that replaces
// it.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/os.hpp"
#include "source/pin.hpp"

namespace provision {

class Server {
 public:
  Server(const std::string& mirror, bool offline);

  [[nodiscard]] bool is_mirror() const { return is_mirror_; }
  [[nodiscard]] bool is_folder() const { return is_folder_; }

  [[nodiscard]] bool is_offline() const { return offline_; }

  // The full URL or file name for a path that is relative to the server's root.
  [[nodiscard]] std::string address(const std::string& path) const;
  // Reads a small file, stopping a little after `limit` bytes. Throws a `not_found` error if it
  // does not exist.
  [[nodiscard]] std::string read(const std::string& path, size_t limit) const;
  // Returns nothing if there is no such file, and 0 if the server does not give its size.
  [[nodiscard]] std::optional<uint64_t> size_of(const std::string& path) const;
  // A text that contains the file names in a folder, such as the server's HTML index.
  [[nodiscard]] std::string index(const std::string& path) const;

 private:
  // Calls `request` with the path's URL, unless we are offline or the server is known to be down.
  void ask(const std::string& path, const std::function<void(const std::string&)>& request) const;

  std::string root_;
  bool is_mirror_;
  bool offline_;
  bool is_folder_ = false;
  // remembered, so that a dead network costs only one timeout
  mutable std::optional<Error> unreachable_;
};

std::string redist_folder(const std::string& product);
// The archive's path in a mirror. For NVIDIA's archives it is the same as on NVIDIA's server.
std::string server_path(const Archive& archive);

}  // namespace provision

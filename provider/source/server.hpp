#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/os.hpp"
#include "source/pin.hpp"

namespace provision {

// NVIDIA's download server, or the URL or folder that stands for it.
class Server {
 public:
  Server(const std::string& mirror, bool offline);

  [[nodiscard]] bool is_mirror() const { return is_mirror_; }
  [[nodiscard]] bool is_folder() const { return is_folder_; }

  [[nodiscard]] bool is_offline() const { return offline_; }

  // The URL or file of a path from the server's root.
  [[nodiscard]] std::string address(const std::string& path) const;
  // At most a little over `limit` bytes. Throws a `lacking` error when there is no such file.
  [[nodiscard]] std::string read(const std::string& path, size_t limit) const;
  // Nothing if there is no such file, and 0 if the server does not tell.
  [[nodiscard]] std::optional<uint64_t> size_of(const std::string& path) const;
  // The names in a folder, as far as the server tells.
  [[nodiscard]] std::string index(const std::string& path) const;

 private:
  // `request` gets the URL.
  void ask(const std::string& path, const std::function<void(const std::string&)>& request) const;

  std::string root_;
  bool is_mirror_;
  bool offline_;
  bool is_folder_ = false;
  mutable std::optional<Error> unreachable_;  // so that a dead network is waited for once
};

std::string redist_folder(const std::string& product);
// Where a mirror keeps the archive. For NVIDIA's own it is their path on NVIDIA's server.
std::string server_path(const Archive& archive);

}  // namespace provision

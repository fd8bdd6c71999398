#include "source/server.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/files.hpp"
#include "base/http.hpp"
#include "base/json.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

std::string url_path(const std::string& path) {
  return replace_all(http::escape(path), "%2F", "/");
}

// People paste a password into a URL unescaped, which no URL parser accepts. This escapes the
// characters that would end it early.
std::string with_escaped_credentials(const std::string& url) {
  const size_t start = url.find("://") + 3;
  const size_t end = url.rfind('@');
  if (end == std::string::npos || end < start) return url;
  std::string credentials = url.substr(start, end - start);
  if (const size_t slash = credentials.find('/'); slash != std::string::npos) {
    const std::string before = credentials.substr(0, slash);
    const std::string host = before.substr(before.rfind('@') + 1);
    const std::string port = text_after(host, ":", "");
    if (!has_text(host, ":") ||
        (!port.empty() && port.find_first_not_of("0123456789") == std::string::npos)) {
      throw Error(Error::Kind::usage, "cannot use the mirror",
                  "its URL has an @ after a /, so it is unclear where the host's name is",
                  "in CUDA_PROVISION_MIRROR, write a password's / as %2F, and a path's @ as %40");
    }
  }
  // Unescape first, so that a password that is already escaped is not escaped twice.
  const auto escaped = [](const std::string& part) { return http::escape(http::unescape(part)); };
  const size_t colon = credentials.find(':');
  credentials = escaped(credentials.substr(0, colon)) +
                (colon == std::string::npos ? "" : ":" + escaped(credentials.substr(colon + 1)));
  return url.substr(0, start) + credentials + url.substr(end);
}

}  // namespace

Server::Server(const std::string& mirror, bool offline)
    : root_(mirror.empty() ? "https://developer.download.nvidia.com" : trim(mirror)),
      is_mirror_(!mirror.empty()),
      offline_(offline) {
  if (root_.starts_with("file://")) root_ = http::unescape(root_.substr(7));
  if (has_text(root_, "://")) root_ = with_escaped_credentials(root_);
  if (!has_text(root_, "://")) {
    if (glob_match("*:*@*", root_) && !provision::is_folder(root_)) {
      throw Error(Error::Kind::usage, "cannot use the mirror",
                  "it looks like a URL with a password, and has no https:// in front",
                  "correct CUDA_PROVISION_MIRROR");
    }
    is_folder_ = true;
    root_ = normal_path(root_).string();
  } else if (!glob_match_any({"http://*", "https://*"}, lower(root_))) {
    throw Error(Error::Kind::usage, "cannot use the mirror " + root_,
                "a mirror is an https:// or http:// URL, or a folder",
                "correct CUDA_PROVISION_MIRROR");
  }
  while (root_.ends_with('/')) root_.pop_back();
}

std::string Server::address(const std::string& path) const {
  const std::string on_portal = is_mirror_ ? "" : path_on_portal(path);
  if (!on_portal.empty()) return "https://developer.nvidia.com/" + url_path(on_portal);
  return root_ + "/" + (is_folder_ ? path : url_path(path));
}

void Server::ask(const std::string& path,
                 const std::function<void(const std::string&)>& request) const {
  if (offline_) {
    throw Error(Error::Kind::unavailable, "cannot read " + address(path),
                "CUDA_PROVISION_OFFLINE is set",
                "run once with the network, or set CUDA_PROVISION_MIRROR to a folder made by "
                "`cuda-provision mirror`");
  }
  static std::mutex noting;  // protects unreachable_
  if (const std::lock_guard held(noting); unreachable_) throw Error(*unreachable_);
  try {
    request(address(path));
  } catch (Error& problem) {
    const std::lock_guard held(noting);
    if (problem.reply == Error::Reply::none && problem.kind == Error::Kind::unavailable)
      unreachable_ = problem;
    // An object store that forbids listing answers 403 for a file that does not exist.
    if (is_mirror_ && problem.reply == Error::Reply::forbidden)
      problem.kind = Error::Kind::not_found;
    throw;
  }
}

std::string Server::read(const std::string& path, size_t limit) const {
  if (!is_folder_) {
    std::string text;
    ask(path, [&](const std::string& url) { text = http::get_text(url, limit); });
    return text;
  }
  if (!provision::is_folder(root_)) {
    throw Error(Error::Kind::unavailable, "cannot read the mirror " + root_,
                "there is no such folder",
                "correct CUDA_PROVISION_MIRROR; a URL starts with https://");
  }
  if (!is_file(address(path))) {
    throw Error(Error::Kind::not_found, "cannot read " + address(path),
                "the mirror has no such file", "add it to the mirror", Error::Reply::no_such_file);
  }
  return read_file(address(path), limit + 1);
}

std::optional<uint64_t> Server::size_of(const std::string& path) const try {
  if (is_folder_)
    return is_file(address(path)) ? std::optional<uint64_t>(fs::file_size(address(path)))
                                  : std::nullopt;
  uint64_t size = 0;
  ask(path, [&](const std::string& url) { size = http::get_size(url); });
  return size;
} catch (const Error& problem) {
  if (problem.kind != Error::Kind::not_found) throw;
  return std::nullopt;
}

std::string Server::index(const std::string& path) const {
  if (!is_folder_) return read(path + "/", max_json_bytes);
  std::string names;
  for (const Path& file : list_folder(address(path))) names += file.filename().string() + "\n";
  return names;
}

std::string redist_folder(const std::string& product) { return "compute/" + product + "/redist"; }

std::string server_path(const Archive& archive) {
  std::string given = archive.file;
  std::string path = "cuda-provision/archives/" + archive.sha256 + "/" + given;
  if (const auto* installer = archive.from<UnlistedFile>()) {
    path = given = installer->path;
  } else if (const auto* redist = archive.from<RedistArchive>()) {
    given = redist->relative_path;
    path = Path(redist_folder(archive.product) + "/" + given).lexically_normal().generic_string();
  }
  if (!is_safe_relative(path) || given.starts_with('/') || has_text(given, ":")) {
    throw Error("refusing the path '" + given + "' of " + archive.name,
                "it leads outside the server's folder",
                "the manifest or lock is damaged or forged; get a good copy");
  }
  return path;
}

}  // namespace provision

#include "store/store.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

Path default_store() {
  const Path home = os::cache_home();
  if (home.empty())
    throw Error("cannot find a place for the store", "this user has no home folder",
                "set CUDA_PROVISION_CACHE");
  return home / "cuda-provision";
}

}  // namespace

Store::Store(const Path& root) : root_(normal_path(root.empty() ? default_store() : root)) {}

bool Store::is_writable() {
  const std::lock_guard guard(mutex_);
  if (!writable_) {
    const Path folder = root_ / "v1";
    std::error_code refused;
    if (!is_folder(root_) || os::can_write(root_)) fs::create_directories(folder, refused);
    if (refused == std::errc::no_space_on_device)
      throw fs::filesystem_error("cannot create", folder, refused);
    writable_ = os::can_write(folder);
    // Inside v1/, because the root may be a folder that holds other things too.
    if (*writable_)
      write_file(folder / "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
  }
  return *writable_;
}

void Store::require_writable(const std::string& purpose) {
  if (is_writable()) return;
  throw Error("cannot write to the store " + root_.string(),
              "it is read-only, and lacks " + purpose,
              "set CUDA_PROVISION_CACHE to a folder that you can write to");
}

const Path& Store::scratch() {
  require_writable("what this request needs");
  const std::lock_guard guard(mutex_);
  if (!scratch_) {
    Scratch::sweep(area("tmp"));
    scratch_ = std::make_unique<Scratch>(area("tmp"));
    // The package clients' state may hold the credentials of the machine's sources.
    fs::create_directory(scratch_->path() / "private");
    fs::permissions(scratch_->path() / "private", fs::perms::owner_all);
  }
  return scratch_->path();
}

Path Store::make_folder() {
  Path folder = scratch() / "private" / random_id();
  fs::create_directory(folder);
  return folder;
}

std::optional<Tree> Store::find(const std::string& key, Scrutiny scrutiny) const {
  auto inventory = parse_inventory(read_if_present(tree_folder(key) / "inventory"));
  if (!inventory) return std::nullopt;
  Tree tree{key, tree_folder(key) / "files", std::move(*inventory)};
  for (const Record& record : tree.inventory) {
    if (record.is_file() && !file_matches(tree.files / record.name, record, scrutiny)) {
      report::detail("the store's " + (tree.files / record.name).string() + " has changed");
      return std::nullopt;
    }
  }
  return tree;
}

void Store::publish(const Path& staged, const std::string& key, const Inventory& inventory) {
  os::File(staged / "inventory", os::File::Mode::replace).write(inventory_text(inventory));
  os::flush_tree(staged);
  fs::create_directories(area("trees"));
  remove(key);
  fs::rename(staged, tree_folder(key));
}

void Store::remove(const std::string& key) { retire_tree(tree_folder(key), scratch()); }

void Store::claim(const std::string& sha256) {
  if (is_writable()) os::File(scratch() / sha256, os::File::Mode::replace).write("");
}

bool Store::is_claimed(const std::string& sha256) const {
  const std::vector<Path> running = Scratch::sweep(area("tmp"));
  return std::any_of(running.begin(), running.end(),
                     [&](const Path& folder) { return is_file(folder / sha256); });
}

void Store::register_project(const Path& prefix_folder) {
  if (is_writable())
    write_file(area("projects") / short_id({prefix_folder.string()}), prefix_folder.string());
}

std::vector<Path> Store::projects() const {
  std::vector<Path> folders;
  for (const Path& file : list_folder(area("projects"))) {
    if (const Path folder = read_if_present(file); is_folder(folder)) folders.push_back(folder);
  }
  return folders;
}

void Store::forget_vanished_projects() const {
  for (const Path& file : list_folder(area("projects"))) {
    if (!file.filename().string().starts_with('.') && !is_folder(read_if_present(file)))
      fs::remove(file);
  }
}

}  // namespace provision

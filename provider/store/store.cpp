#include "store/store.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

constexpr const char* removal_mark = ".removed-";

void remove_what_we_can(const Path& folder) {
  try {
    remove_tree(folder);
  } catch (const fs::filesystem_error& problem) {
    report::detail(std::string("left for a later gc: ") + problem.what());
  }
}

Path default_store() {
  const Path home = os::cache_home();
  if (home.empty())
    throw Error("cannot find a place for the store", "this user has no home folder",
                "set CUDA_PROVISION_CACHE");
  return home / "cuda-provision";
}

}  // namespace

Store::Store(const Path& root)
    : is_default_(root.empty()), root_(normal_path(root.empty() ? default_store() : root)) {}

bool Store::is_writable() {
  const std::lock_guard held(mutex_);
  if (!writable_) {
    const Path folder = root_ / "v1";
    try {
      if (!is_folder(root_) || os::can_write(root_)) make_folders(folder);
    } catch (const fs::filesystem_error& refusal) {
      if (refusal.code() == std::errc::no_space_on_device) throw;
    }
    share_with_owner();
    writable_ = os::can_write(folder);
    // The tag goes inside v1/, because the root folder may hold other things that should be backed
    // up.
    if (*writable_)
      write_file(folder / "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
  }
  return *writable_;
}

// The CMake module creates these folders when it builds the helper, and cannot set their owner.
void Store::share_with_owner() const {
  if (is_default_) {
    os::share_like_parent(root_.parent_path());
    os::share_like_parent(root_);
  }
  os::share_like_parent(root_ / "v1");
  os::share_like_parent(area("helpers"));
}

void Store::require_writable(const std::string& purpose) {
  if (is_writable()) return;
  throw Error("cannot write to the store " + root_.string(),
              "it is read-only, and lacks " + purpose,
              "set CUDA_PROVISION_CACHE to a folder that you can write to");
}

const Path& Store::scratch() {
  require_writable("what this request needs");
  const std::lock_guard held(mutex_);
  if (!scratch_) {
    TemporaryFolder::sweep(area("tmp"));
    scratch_ = std::make_unique<TemporaryFolder>(area("tmp"));
  }
  return scratch_->path();
}

Path Store::make_folder() {
  Path folder = scratch() / random_id();
  make_folders(folder);
  return folder;
}

Path Store::make_private_folder() {
  Path folder = scratch() / random_id();
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
  return folder;
}

std::optional<Tree> Store::find(const std::string& key, CheckDepth check_depth) const {
  const std::string listing = read_if_present(tree_folder(key) / "inventory");
  auto inventory = parse_inventory(listing);
  if (!inventory) return std::nullopt;
  Tree tree{key, tree_folder(key) / "files", std::move(*inventory), rules_of_inventory(listing)};
  for (const FileRecord& record : tree.inventory) {
    if (record.is_file() && !file_matches(tree.files / record.name, record, check_depth)) {
      report::detail("the store's " + (tree.files / record.name).string() + " has changed");
      return std::nullopt;
    }
  }
  return tree;
}

void Store::publish(const Path& staged, const std::string& key, const Inventory& inventory) const {
  os::File(staged / "inventory", os::File::Mode::replace)
      .write(inventory_text(inventory, layout_rules));
  os::flush_tree(staged);
  make_folders(area("trees"));
  remove(tree_folder(key));
  os::rename(staged, tree_folder(key));
}

void Store::remove(const Path& entry) {
  if (os::info(entry).kind == os::FileInfo::Kind::missing) return;
  // Renaming needs only the parent's permission, so it works on another user's entry too.
  const Path doomed = entry.parent_path() / (removal_mark + random_id());
  os::rename(entry, doomed);
  remove_what_we_can(doomed);
}

void Store::finish_removals(const Path& area) {
  for (const Path& path : list_folder(area)) {
    if (path.filename().string().starts_with(removal_mark)) remove_what_we_can(path);
  }
}

void Store::claim(const std::string& sha256) {
  if (is_writable()) os::File(scratch() / sha256, os::File::Mode::replace).write("");
}

bool Store::is_claimed(const std::string& sha256) const {
  const std::vector<Path> running = TemporaryFolder::sweep(area("tmp"));
  return std::ranges::any_of(running, [&](const Path& folder) { return is_file(folder / sha256); });
}

}  // namespace provision

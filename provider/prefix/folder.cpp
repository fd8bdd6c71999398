#include "prefix/folder.hpp"

#include "base/files.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

constexpr const char* inventory_file = ".inventory";

// Remembers what the file system refused, so that each way is tried once.
class FilePlacer {
 public:
  FilePlacer(const Path& folder, const Plan& plan) : folder_(folder), plan_(plan) {}

  void place(const Planned& item, const Path& to) {
    const Path from = os::long_path(item.origin);
    clones_ = clones_ && os::clone_file(from, to);
    if (!clones_) {
      std::error_code refused;
      fs::create_hard_link(from, to, refused);
      if (!refused) return;
      if (!copied_) require_room_for_copies();
      copied_ = true;
      fs::copy_file(from, to);
    }
    os::seal(to, item.record.kind == Record::Kind::program);
  }

  [[nodiscard]] bool wrote_data() const { return copied_ || clones_; }

 private:
  void require_room_for_copies() const {
    uint64_t bytes = 0;
    for (const auto& item : plan_) bytes += item.second.record.size;
    require_space(
        folder_, bytes,
        "free some, or put PREFIX and CUDA_PROVISION_CACHE on one disk, where files are shared");
  }

  const Path& folder_;
  const Plan& plan_;
  bool clones_ = true;
  bool copied_ = false;
};

bool link_matches(const Path& link, const std::string& target) {
  std::error_code not_a_link;
  return fs::read_symlink(link, not_a_link).generic_string() == target;
}

}  // namespace

bool fill_folder(const Path& folder, const Plan& plan) {
  fs::create_directories(folder);
  FilePlacer placer(folder, plan);
  Path last_parent;
  // Links come last, so that no file is written through one.
  for (const bool links : {false, true}) {
    for (const auto& [name, item] : plan) {
      if (item.record.is_file() == links) continue;
      const Path path = os::long_path(folder / name);
      if (path.parent_path() != last_parent)
        fs::create_directories(last_parent = path.parent_path());
      if (links) {
        fs::create_symlink(item.record.target, path);
      } else {
        placer.place(item, path);
      }
    }
  }
  return placer.wrote_data();
}

void publish_folder(const Path& folder, const Plan& plan,
                    const std::function<void(const Path&)>& finish) {
  const Path work = state_folder(folder.parent_path()) / "tmp";
  Scratch::sweep(work);
  const Scratch scratch(work);
  const Path staged = scratch.path() / "new";
  const bool wrote_data = fill_folder(staged, plan);
  finish(staged);
  Inventory inventory;
  for (const auto& item : plan) inventory.push_back(item.second.record);
  // Lost links are noticed and mended on the next run; lost data of the right size would not be.
  if (wrote_data) os::flush_tree(staged);
  refresh_file(staged / inventory_file, inventory_text(inventory));
  retire_tree(folder, scratch.path());
  fs::rename(staged, folder);
}

std::optional<Inventory> inventory_of(const Path& folder) {
  return parse_inventory(read_if_present(folder / inventory_file));
}

Strings damage_in(const Path& folder, const Inventory& inventory, Scrutiny scrutiny, bool mend) {
  Strings damaged;
  for (const Record& record : inventory) {
    const Path path = folder / record.name;
    if (record.is_file() ? file_matches(path, record, scrutiny) : link_matches(path, record.target))
      continue;
    if (record.is_file() || !mend) {
      damaged.push_back(record.name);
      continue;
    }
    report::detail("mending the link " + path.string());
    remove_tree(path);
    fs::create_directories(path.parent_path());
    fs::create_symlink(record.target, path);
  }
  return damaged;
}

std::optional<Inventory> sound_inventory(const Path& folder) {
  auto inventory = inventory_of(folder);
  if (!inventory) return std::nullopt;
  const Strings damaged = damage_in(folder, *inventory, Scrutiny::quick, true);
  if (damaged.empty()) return inventory;
  report::say((folder / damaged.front()).string() +
              " is missing or has changed; rebuilding the folder");
  return std::nullopt;
}

}  // namespace provision

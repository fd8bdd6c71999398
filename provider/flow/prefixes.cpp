#include "flow/prefixes.hpp"

#include "base/files.hpp"
#include "base/report.hpp"
#include "emit/files.hpp"
#include "prefix/folder.hpp"
#include "prefix/generated.hpp"
#include "prefix/whole_trees.hpp"
#include "source/layout.hpp"
#include "store/projects.hpp"

namespace provision {
namespace {

Path marks_folder(const Path& prefix_folder) { return state_folder(prefix_folder) / "running"; }

Path last_use_file(const Path& prefix_folder, const Pin& pin) {
  return state_folder(prefix_folder) / "last" / pin.id();
}

// A lock may have been edited to claim other product versions. The folder's name does not show
// that, and only plan_prefix checks it.
bool claims_other_versions(const Installation& installation) {
  const auto recorded = Installation::read(installation.folder);
  const ProductVersions& claimed = installation.pin().products;
  return recorded && std::ranges::any_of(claimed, [&](const auto& product) {
           return !recorded->pin().product_version(product.first).overlaps(product.second);
         });
}

Strings partial_downloads_in(const Path& folder) {
  return split(read_if_present(folder / partial_downloads_file), "\n");
}

// Projects may share a prefix, and one project's byte ranges must not decide the other's files. So
// an existing prefix is only refilled from the ranges that it already has, or from whole archives.
Archives archives_to_fill_from(const Installation& installation) {
  Archives archives = installation.pin().archives;
  if (!is_folder(installation.folder)) return archives;
  const Strings present = partial_downloads_in(installation.folder);
  for (Archive& archive : archives) {
    if (!contains(present, partial_key_of(archive))) archive.partial.reset();
  }
  return archives;
}

bool was_filled_from_other_ranges(const Installation& installation) {
  Strings keys = partial_downloads_in(installation.folder);
  for (const Archive& archive : installation.pin().archives)
    std::erase(keys, partial_key_of(archive));
  return !keys.empty();
}

void note_partial_downloads(const Strings& keys, const Path& folder) {
  if (keys.empty()) return remove_tree(folder / partial_downloads_file);
  refresh_file(folder / partial_downloads_file, join(keys, "\n") + "\n");
}

// Release 0.1.0 split such archives up, with the same revision of the layout rules.
bool lacks_a_whole_tree(const Installation& installation) {
  const Archives& archives = installation.pin().archives;
  return std::ranges::any_of(archives, [&](const Archive& archive) {
    const Component* component = component_kept_whole(archive);
    return component != nullptr && !is_folder(installation.folder / component->whole_in);
  });
}

void fill_prefix(Store& store, Fetcher& fetcher, Installation& installation,
                 CheckDepth check_depth) {
  const Pin& pin = installation.pin();
  const Archives archives = archives_to_fill_from(installation);
  Archives all = archives;
  append(all, installation.tools);
  announce_downloads(store, fetcher, all, pin.components);
  const std::vector<StoredArchive> stored = add_to_store(store, fetcher, archives, pin.components);
  const std::vector<StoredArchive> tools = add_to_store(store, fetcher, installation.tools, {});
  int rules = layout_rules;
  Strings partial_keys;
  for (const StoredArchive& archive : stored) {
    if (archive.rules() != layout_rules) rules = archive.rules();
    if (archive.is_from_partial_download()) partial_keys.push_back(archive.trees.front().key);
  }
  const Plan plan = installation.is_external()
                        ? Plan()
                        : plan_prefix(stored, tools, pin, installation.platform());
  const report::Task task("Linking the prefix");
  publish_folder(installation.folder, plan, rules, check_depth, [&](const Path& staged) {
    if (!installation.is_external())
      installation.toolkit = Toolkit::prefix(installation.folder, installation.platform(), staged);
    note_partial_downloads(partial_keys, staged);
    write_command_scripts(plan, installation.platform(), staged);
    write_generated_files(installation, staged);
  });
}

}  // namespace

PrefixFolderInUse::PrefixFolderInUse(const Path& prefix_folder)
    : mark_(marks_folder(prefix_folder)) {}

bool PrefixFolderInUse::unless_in_use(const Path& prefix_folder,
                                      const std::function<void()>& work) {
  return TemporaryFolder::while_none_is_alive(marks_folder(prefix_folder), work);
}

void announce_downloads_of(const Store& store, Fetcher& fetcher, const Installation& installation) {
  Archives archives = installation.pin().archives;
  append(archives, installation.tools);
  announce_downloads(store, fetcher, archives, installation.pin().components);
}

void ensure_prefix(Store& store, Fetcher& fetcher, Installation& installation,
                   CheckDepth check_depth) {
  const Path folder = installation.folder;
  register_prefix_folder(store, folder.parent_path());
  const FileLock lock(folder_lock_file(folder), folder.string());
  const bool is_whole = check_depth == CheckDepth::quick && repair_without_store(folder);
  if (!is_whole || claims_other_versions(installation) ||
      was_filled_from_other_ranges(installation))
    return fill_prefix(store, fetcher, installation, check_depth);
  if (rules_of_folder(folder) != layout_rules || lacks_a_whole_tree(installation)) {
    try {
      return fill_prefix(store, fetcher, installation, check_depth);
    } catch (const Error& problem) {
      report::warn("keeping " + folder.string() +
                   " as another release of cuda-provision made it, because refreshing it failed: " +
                   problem.with_cause());
    }
  }
  // List the libraries again, because the repair may have restored links.
  if (!installation.is_external())
    installation.toolkit = Toolkit::prefix(folder, installation.platform());
  write_generated_files(installation, folder);
}

std::optional<Installation> last_installation(const Path& prefix_folder, const Pin& pin) {
  const std::string name = read_if_present(last_use_file(prefix_folder, pin));
  return name.empty() ? std::nullopt : Installation::read(prefix_folder / name);
}

void record_last_prefix_of_pin(const Installation& installation) {
  refresh_file(last_use_file(installation.folder.parent_path(), installation.pin()),
               installation.folder.filename().string());
}

}  // namespace provision

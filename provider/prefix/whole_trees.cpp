#include "prefix/whole_trees.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "catalog/components.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

bool is_licence_entry(const std::string& name) {
  const std::optional<PrefixLocation> place = location_in_prefix(name);
  return place && place->path.starts_with("licenses/");
}

// The leading folder to strip from the entries' names, with its slash. May be empty.
std::string root_in_archive(const StoredArchive& stored, const Component* component) {
  const Inventory& inventory = stored.trees.front().inventory;
  if (component != nullptr && !component->only_folder_of.empty()) {
    for (const FileRecord& record : inventory) {
      std::string folder = record.name.substr(0, record.name.rfind('/') + 1);
      if (glob_match(component->only_folder_of, record.name.substr(folder.size()))) return folder;
    }
  }
  if (stored.archive.from<RedistArchive>() == nullptr || inventory.empty()) return {};
  const std::string top = inventory.front().name.substr(0, inventory.front().name.find('/') + 1);
  const auto is_below = [&](const FileRecord& record) { return record.name.starts_with(top); };
  return std::ranges::all_of(inventory, is_below) ? top : "";
}

bool link_stays_in_tree(const std::string& name, const std::string& target) {
  return !target.empty() &&
         is_safe_relative((Path(name).parent_path() / target).lexically_normal().generic_string());
}

// Finds the program to run for a command. The archive's own bin/ only has wrappers that look in
// /opt, and the tree has programs for other processors too. Of the others, the least deeply nested
// is the right one.
std::string find_command(const Plan& plan, const std::string& tree, const std::string& command,
                         const Platform& platform) {
  const Strings names =
      platform.windows() ? Strings{command + ".bat", command + ".exe"} : Strings{command};
  const auto depth = [](const std::string& path) { return std::ranges::count(path, '/'); };
  std::string best;
  for (const auto& [path, item] : plan) {
    if (!path.starts_with(tree + "/") || path.starts_with(tree + "/bin/") ||
        !item.record.is_file() || !contains(names, path.substr(path.rfind('/') + 1)))
      continue;
    const std::optional<ElfInfo> elf = read_elf(item.origin);
    if ((!elf || elf->machine == platform.elf_machine) &&
        (best.empty() || depth(path) < depth(best)))
      best = path;
  }
  return best;
}

void link_commands(Plan& plan, const Component& tool, const Platform& platform) {
  for (const std::string& command : tool.commands) {
    if (const std::string program = find_command(plan, tool.whole_in, command, platform);
        !program.empty())
      plan_link(plan, "bin/" + command, "../" + program);
  }
}

}  // namespace

bool is_placed_whole(const StoredArchive& stored) {
  const Tree& tree = stored.trees.front();
  if (!tree.key.ends_with(whole_part)) return false;
  if (const Component* component = find_component(stored.archive.components.front()))
    return !component->whole_in.empty();
  return std::ranges::none_of(tree.inventory, [](const FileRecord& record) {
    return location_in_prefix(record.name) && !is_licence_entry(record.name);
  });
}

Plan place_whole_tree(const StoredArchive& stored, const Platform& platform) {
  const Archive& archive = stored.archive;
  const Tree& tree = stored.trees.front();
  const Component* component = find_component(archive.components.front());
  const std::string folder = component == nullptr ? "extras/" + archive.name : component->whole_in;
  const std::string root = root_in_archive(stored, component);
  Plan plan;
  // Sorted in reverse, so that a link is dropped if anything is planned below its path.
  std::map<std::string, std::string, std::greater<>> links;
  for (const FileRecord& record : tree.inventory) {
    const PlannedFile file{record, tree.files / record.name};
    if (record.is_file() && is_licence_entry(record.name))
      plan_file(plan, "licenses/" + archive.name + "/" + Path(record.name).filename().string(),
                file);
    const bool is_condas_own = archive.from<CondaBuild>() != nullptr &&
                               glob_match_any({"info/*", "metadata.json"}, record.name);
    if (!record.name.starts_with(root) || is_condas_own) continue;
    const std::string name = record.name.substr(root.size());
    const std::string path = join({folder, name}, "/");
    if (record.is_file()) {
      plan_file(plan, path, file);
    } else if (!platform.windows() && link_stays_in_tree(name, record.target)) {
      links[path] = record.target;
    }
  }
  for (const auto& [path, target] : links) {
    if (!plan_has_folder(plan, path)) plan_link(plan, path, target);
  }
  if (component != nullptr && !platform.windows()) link_commands(plan, *component, platform);
  return plan;
}

bool is_in_tool_tree(const std::string& path) {
  return std::ranges::any_of(components(), [&](const Component& component) {
    return component.role == Component::Role::tool && path.starts_with(component.whole_in + "/");
  });
}

void write_command_scripts(const Plan& plan, const Platform& platform, const Path& into) {
  if (!platform.windows()) return;
  for (const Component& component : components()) {
    for (const std::string& command : component.commands) {
      const std::string program = find_command(plan, component.whole_in, command, platform);
      if (program.empty()) continue;
      refresh_file(
          into / "bin" / (command + ".cmd"),
          "@\"%~dp0..\\" + replace_all(replace_all(program, "%", "%%"), "/", "\\") + "\" %*\r\n");
    }
  }
}

}  // namespace provision

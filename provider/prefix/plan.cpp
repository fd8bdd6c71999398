#include "prefix/plan.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/components.hpp"
#include "prefix/sonames.hpp"
#include "prefix/version_check.hpp"
#include "prefix/whole_trees.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

// The file's path in the prefix if it is in its component's `extra_folder`, and otherwise empty.
std::string path_in_extra_folder(const std::string& name, const Archive& archive) {
  const Component* component = component_kept_whole(archive);
  if (component == nullptr || component->extra_folder.empty()) return {};
  return name.substr(std::min(name.find(component->extra_folder), name.size()));
}

// The file's path in the prefix. Empty if this pin does not need the file.
std::string prefix_path(const std::string& name, const Archive& archive, const Pin& pin,
                        const Platform& platform) {
  const std::optional<PrefixLocation> place = location_in_prefix(name);
  if (!place) return path_in_extra_folder(name, archive);
  if (place->cuda_major != 0 && place->cuda_major != pin.cuda.part(0)) return {};
  if (place->path.starts_with("licenses/"))
    return "licenses/" + archive.name + "/" + text_after(place->path, "/", "");
  const Component* owner = owner_of(place->path);
  if (archive.has_several_components() && owner != nullptr && !pin.has(owner->name)) return {};
  return platform.windows() ? windows_path(place->path) : place->path;
}

bool is_tool_path(const std::string& path) {
  return glob_match_any({"bin/*", "nvvm/*", "compute-sanitizer/*"}, path) || is_in_tool_tree(path);
}

// A link is kept if it leads to a file of the plan, possibly through other links.
void add_valid_links(Plan& plan, const StringMap& links) {
  for (const auto& [name, first_target] : links) {
    std::string target = first_target;
    for (int hops = 0; hops < 8 && !plan.contains(target) && links.contains(target); ++hops)
      target = links.at(target);
    const auto file = plan.find(target);
    if (plan.contains(name) || plan_has_folder(plan, name) || file == plan.end()) continue;
    plan_link(plan, name,
              Path(target).lexically_relative(Path(name).parent_path()).generic_string());
  }
}

// nvcc, CMake and Meson each expect the library folder under another name.
void add_folder_links(Plan& plan, const Platform& platform) {
  plan_link(plan, "lib", "lib64");
  for (const std::string& target : platform.target_folders) {
    plan_link(plan, "targets/" + target + "/include", "../../include");
    plan_link(plan, "targets/" + target + "/lib", "../../lib64");
  }
  // CUDA 13 moved these headers to a folder that only nvcc searches.
  for (const std::string library : {"thrust", "cub", "cuda"}) {
    if (plan_has_folder(plan, "include/cccl/" + library) &&
        !plan_has_folder(plan, "include/" + library)) {
      plan_link(plan, "include/" + library, "cccl/" + library);
    }
  }
}

void add_whole_trees(Plan& plan, const std::vector<StoredArchive>& stored,
                     const Platform& platform) {
  for (const StoredArchive& item : stored) {
    if (is_placed_whole(item)) plan.merge(place_whole_tree(item, platform));
  }
}

// nvlink loads libnvvm, so a cross build needs the build machine's. Wheels and Debian's packages
// have it in the library folder, which is the target's here, so a link to that folder won't do.
void copy_libnvvm_among_tools(Plan& plan) {
  Plan copies;
  for (const auto& [path, file] : plan) {
    if (path.starts_with("lib64/libnvvm.so")) plan_file(copies, "nvvm/" + path, file);
  }
  plan.merge(copies);
}

void require_files(const Plan& plan, const Pin& pin, const Platform& platform) {
  for (const std::string& component : pin.components) {
    const Strings missing = missing_files(plan, component, platform.windows());
    if (missing.empty()) continue;
    Strings origins;
    for (const Archive& archive : pin.archives) {
      if (contains(archive.components, component))
        add_once(origins, archive.file.empty() ? "ARCHIVES" : archive.file);
    }
    throw Error(fmt::format("{} is incomplete: it lacks {}", pin.title(), join(missing)),
                fmt::format("the component {} should have that in its bin, include or lib folder{}",
                            component, origins.empty() ? "" : ", from " + join(origins)),
                "choose another source or version; with a mirror or ARCHIVES, check that they have "
                "the right files");
  }
}

}  // namespace

void plan_file(Plan& plan, const std::string& name, PlannedFile file) {
  file.record.name = name;
  plan[name] = std::move(file);
}

void plan_link(Plan& plan, const std::string& name, const std::string& target) {
  plan[name] = {{FileRecord::Kind::link, name, 0, "", target}};
}

bool plan_has_folder(const Plan& plan, const std::string& folder) {
  const auto first = plan.lower_bound(folder + "/");
  return first != plan.end() && first->first.starts_with(folder + "/");
}

Strings missing_files(const Plan& plan, const std::string& component, bool windows) {
  const auto has_match = [&](const std::string& pattern) {
    return std::ranges::any_of(plan,
                               [&](const auto& item) { return glob_match(pattern, item.first); });
  };
  Strings missing;
  const bool wants_static = component.ends_with(static_suffix);
  const Component* known = find_component(without_static(component));
  if (known == nullptr) return missing;
  if (wants_static) {
    const std::string library = "lib64/lib" + known->library + "*_static*.a";
    return windows || known->library.empty() || has_match(library)
               ? missing
               : Strings{replace_all(library, "*", "")};
  }
  // On Windows a tool's commands are scripts that we generate, so they are not in the plan.
  if (windows && !known->commands.empty())
    return plan_has_folder(plan, known->whole_in) ? missing : Strings{known->whole_in};
  for (const std::string& file : known->required) {
    const std::string name = windows && has_text(file, "bin/") ? file + ".exe" : file;
    if (!plan.contains(name) && !plan.contains(replace_all(name, "include/", "include/cccl/")))
      missing.push_back(name);
  }
  const std::string library =
      windows ? "bin/" + known->library + "*.dll" : "lib64/lib" + known->library + ".so*";
  if (!known->library.empty() && !has_match(library))
    missing.push_back(replace_all(library, "*", ""));
  return missing;
}

Plan place_files(const std::vector<StoredArchive>& stored, const Pin& pin,
                 const Platform& platform) {
  Plan plan;
  StringMap links;
  for (const StoredArchive& item : stored) {
    if (is_placed_whole(item)) continue;
    const Archive& archive = item.archive;
    Plan own;
    for (const Tree& tree : item.trees) {
      for (const FileRecord& record : tree.inventory) {
        const std::string path = record.kind == FileRecord::Kind::left_out
                                     ? ""
                                     : prefix_path(record.name, archive, pin, platform);
        if (path.empty()) continue;
        if (record.is_file()) {
          plan_file(own, path, {record, tree.files / record.name});
          continue;
        }
        const Path target = (Path(record.name).parent_path() / record.target).lexically_normal();
        const std::string placed = prefix_path(target.generic_string(), archive, pin, platform);
        if (!placed.empty() && placed != path) links[path] = placed;
      }
    }
    drop_superseded_libraries(plan, own);
    own.merge(plan);
    plan = std::move(own);
  }
  if (!platform.windows()) add_valid_links(plan, links);
  return plan;
}

Plan plan_prefix(const std::vector<StoredArchive>& stored, const std::vector<StoredArchive>& tools,
                 const Pin& pin, const Platform& platform) {
  Plan plan = place_files(stored, pin, platform);
  if (!platform.windows()) {
    link_by_soname(plan, pin.products);
    add_folder_links(plan, platform);
  }
  add_whole_trees(plan, stored, platform);
  if (!tools.empty()) {
    Plan for_this_machine = place_files(tools, pin, Platform::host());
    if (!platform.windows()) link_by_soname(for_this_machine, {});
    add_whole_trees(for_this_machine, tools, Platform::host());
    copy_libnvvm_among_tools(for_this_machine);
    std::erase_if(plan, [](const auto& item) { return is_tool_path(item.first); });
    std::erase_if(for_this_machine, [](const auto& item) { return !is_tool_path(item.first); });
    plan.merge(for_this_machine);
  }
  require_pinned_versions(plan, pin);
  require_files(plan, pin, platform);
  return plan;
}

}  // namespace provision

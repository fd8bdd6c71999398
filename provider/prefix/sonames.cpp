#include "prefix/sonames.hpp"

#include <set>

#include "catalog/components.hpp"

namespace provision {
namespace {

std::string folder_part(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }
std::string file_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// The library's folder joined with its soname. Empty unless it is a shared library that programs
// load.
std::string soname_path(const FileRecord& record) {
  const bool loadable =
      record.is_file() && !record.target.empty() && !has_text(record.name, "/stubs/");
  return loadable ? folder_part(record.name) + record.target : std::string();
}

// A stub that had its soname as a file name could be loaded in place of the real driver.
void keep_only_link_names_in_stubs(Plan& plan) {
  Plan stubs;
  for (const auto& [path, item] : plan) {
    if (!has_text(path, "/stubs/") || link_name_of(path).empty() || !item.record.is_file())
      continue;
    plan_file(stubs, link_name_of(path), item);
  }
  std::erase_if(plan, [](const auto& item) {
    return has_text(item.first, "/stubs/") && !link_name_of(item.first).empty();
  });
  plan.merge(stubs);
}

}  // namespace

std::string link_name_of(const std::string& library) {
  const size_t at = library.rfind(".so");
  const bool is_library =
      at != std::string::npos && (at + 3 == library.size() || library[at + 3] == '.');
  return is_library ? library.substr(0, at + 3) : std::string();
}

Version version_in_name(const std::string& library) {
  return Version::leading(text_after(file_part(library), ".so.", ""));
}

void drop_superseded_libraries(Plan& plan, const Plan& newer) {
  std::set<std::string> replaced;
  for (const auto& item : newer) replaced.insert(soname_path(item.second.record));
  replaced.erase("");
  if (!replaced.empty())
    std::erase_if(
        plan, [&](const auto& item) { return replaced.contains(soname_path(item.second.record)); });
}

void link_by_soname(Plan& plan, const ProductVersions& versions) {
  keep_only_link_names_in_stubs(plan);
  std::map<std::string, Strings> by_soname;
  for (const auto& [path, item] : plan) {
    // Leave alone a library that has another's soname, such as libnvrtc.alt.so. Using it is the
    // user's choice.
    const std::string soname = soname_path(item.record);
    if (!soname.empty() && link_name_of(soname) == link_name_of(path))
      by_soname[soname].push_back(path);
  }

  for (auto& [soname, files] : by_soname) {
    std::ranges::sort(files, [](const auto& a, const auto& b) {
      return version_in_name(a) > version_in_name(b);
    });
    const std::string link_name = link_name_of(soname);
    std::string real = files.front();
    // Some libraries load their parts by full version first. Those names must exist here, or
    // another toolkit's would be found.
    const Component* owner = owner_of(soname);
    if (owner != nullptr && owner->loads_by_full_version && versions.contains(owner->name)) {
      const Version& version = versions.at(owner->name);
      if (version_in_name(real).size() < 3) real = link_name + "." + version.first(3).str();
      append(files,
             {link_name + "." + version.first(3).str(), link_name + "." + version.first(2).str()});
      plan_file(plan, real, plan.at(files.front()));
    }
    files.push_back(soname);
    for (const std::string& name : files) {
      if (name != real) plan_link(plan, name, file_part(real));
    }
    const auto taken = plan.find(link_name);
    if (link_name != soname && (taken == plan.end() || !taken->second.record.is_file()))
      plan_link(plan, link_name, file_part(soname));
  }
}

}  // namespace provision

#include "catalog/components.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

Component read_component(const std::string& name, const Json& row) {
  const auto list = [&](const char* key) { return row.value(key, Strings()); };
  const std::map<std::string, Component::Role> roles{{"", Component::Role::library},
                                                     {"core", Component::Role::core},
                                                     {"tool", Component::Role::tool},
                                                     {"product", Component::Role::product}};
  const Json dll = row.value("foreign_dll", Json::object());
  const Json retired = row.value("retired", Json::object());
  Component component{
      .name = name,
      .title = row.value("title", name),
      .role = roles.at(text_at(row, "role")),
      .since = Version::leading(text_at(row, "since")),
      .folded_before = Version::leading(text_at(row, "folded_before")),
      .linux_only = row.value("linux_only", false),
      .windows_only = row.value("windows_only", false),
      .only_static = row.value("only_static", false),
      .pip_has_parts = row.value("pip_has_parts", false),
      .may_be_users_own = row.value("may_be_users_own", false),
      .version_is_label = row.value("version_is_label", false),
      .only_by_name = row.value("only_by_name", false),
      .whole_in = text_at(row, "whole_in"),
      .only_folder_of = text_at(row, "only_folder_of"),
      .extra_folder = text_at(row, "extra_folder"),
      .commands = list("commands"),
      .needs = {},
      .static_needs = list("static_needs"),
      .loads = list("loads"),
      .brings = {},
      .other_names = list("other_names"),
      .stems = list("stems"),
      .required = list("required"),
      .library = text_at(row, "library"),
      .linked_too = list("linked_too"),
      .companions = list("companions"),
      .other_libraries = list("other_libraries"),
      .cmake = list("cmake"),
      .link_names = list("link_names"),
      .nvidia = list("nvidia"),
      .nvidia_extras = list("nvidia_extras"),
      .conda = list("conda"),
      .conda_split_from = Version::leading(text_at(row, "conda_split_from")),
      .conda_newest_gcc = row.value("conda_newest_gcc", 0),
      .conda_static = text_at(row, "conda_static"),
      .pip = list("pip"),
      .pip_since = Version::leading(text_at(row, "pip_since")),
      .apt = list("apt"),
      .licence = text_at(row, "licence"),
      .keyword = text_at(row, "keyword"),
      .version_headers = list("version_headers"),
      .version_macros = list("version_macros"),
      .cuda_version_function = text_at(row, "cuda_version_function"),
      .loads_by_full_version = row.value("loads_by_full_version", false),
      .loads_plain_nvrtc_before = Version::leading(text_at(row, "loads_plain_nvrtc_before")),
      .has_smoke_check = row.value("has_smoke_check", false),
      .root_variables = list("root_variables"),
      .part_variables = list("part_variables"),
      .foreign_dll = {text_at(dll, "file"), Version::leading(text_at(dll, "from")),
                      Version::leading(text_at(dll, "before"))},
      .retired = {text_at(retired, "library"), Version::leading(text_at(retired, "from")),
                  text_at(retired, "advice")},
  };
  for (const auto& [needed, since] : row.value("needs", StringMap())) {
    component.needs[needed] = Version::leading(since);
  }
  for (const auto& [other, ends] : row.value("brings", std::map<std::string, Strings>()))
    component.brings[other] = {Version::leading(ends.at(0)), Version::leading(ends.at(1))};
  return component;
}

}  // namespace

std::string Component::how_to_ask() const {
  return keyword.empty() ? "add " + name + " to COMPONENTS"
                         : "add " + keyword + " and a version to the request";
}

bool Component::exists_in(const Version& cuda, const Platform& platform) const {
  return cuda >= since && !(platform.windows() ? linux_only : windows_only);
}

std::string without_static(const std::string& name) {
  return name.substr(0, name.size() - (name.ends_with(static_suffix) ? static_suffix.size() : 0));
}

const std::vector<Component>& components() {
  static const std::vector<Component> all = [] {
    std::vector<Component> rows;
    const Json data = Json::parse(resource("provider/catalog/data/components.json"));
    for (const auto& [name, row] : data.items()) rows.push_back(read_component(name, row));
    return rows;
  }();
  return all;
}

std::vector<const Component*> products() {
  std::vector<const Component*> found;
  for (const Component& component : components()) {
    if (component.is_product()) found.push_back(&component);
  }
  return found;
}

std::vector<const Component*> keyword_products() {
  std::vector<const Component*> found = products();
  std::erase_if(found, [](const Component* product) { return product->keyword.empty(); });
  return found;
}

bool is_product(const std::string& name) {
  const Component* component = find_component(without_static(name));
  return component != nullptr && component->is_product();
}

std::string product_title(const std::string& product) {
  return product == "cuda" ? "CUDA" : find_component(product)->title;
}

Strings toolkit_marker_files() {
  std::vector<const Component*> marker_components = keyword_products();
  marker_components.push_back(find_component("cudart"));
  Strings markers;
  for (const Component* component : marker_components) {
    markers.push_back(text_after(component->required.front(), "include/", ""));
    markers.push_back("lib" + component->library + ".so");
  }
  return markers;
}

const Strings& nvidia_name_prefixes() {
  static const Strings all = [] {
    Strings prefixes{"cu", "nv", "npp", "nccl"};
    for (const Component* product : products()) {
      for (const std::string& stem : product->stems) {
        // Its other stems, such as TensorRT's onnx_proto, are names that anyone may use.
        if (lower(product->library).starts_with(stem) && !starts_with_any(stem, prefixes))
          prefixes.push_back(stem);
      }
    }
    return prefixes;
  }();
  return all;
}

bool has_nvidia_name_prefix(std::string_view name) {
  return starts_with_any(lower(name), nvidia_name_prefixes());
}

const Component* find_component(std::string_view name) {
  for (const Component& component : components()) {
    if (component.name == name || contains(component.nvidia, name)) return &component;
  }
  return nullptr;
}

const Component* owner_of(std::string_view prefix_path) {
  const Strings parts = split(prefix_path, "/");
  if (parts.size() < 2 || parts[0] == "nvvm" || parts[0] == "licenses") return nullptr;
  // A folder of headers has one owner; libraries sit in subfolders such as stubs/ and x64/.
  const bool by_folder = parts[0] == "include" || parts[1] == "cmake";
  std::string name = lower(parts[0] == "include"           ? parts[1]
                           : by_folder && parts.size() > 2 ? parts[2]
                                                           : parts.back());
  if (parts[0] == "compute-sanitizer") name = parts[0];
  if (name.starts_with("lib")) name.erase(0, 3);

  const Component* owner = nullptr;
  size_t longest = 0;
  for (const Component& component : components()) {
    for (const std::string& stem : component.stems) {
      if (stem.size() > longest && name.starts_with(stem)) {
        owner = &component;
        longest = stem.size();
      }
    }
  }
  return owner;
}

Strings products_brought_by(const std::string& product, const Version& version) {
  Strings names;
  for (const auto& [other, range] : find_component(product)->brings) {
    if (range.has(version)) names.push_back(other);
  }
  return names;
}

Strings loaded_by(const Strings& names) {
  Strings loaded;
  for (const Component& component : components()) {
    if (contains(names, component.name)) append(loaded, component.loads);
  }
  return loaded;
}

Strings optional_components(const Strings& names, bool wants_all, const Version& cuda,
                            const Platform& platform) {
  const Strings loaded = loaded_by(names);
  Strings optional;
  for (const Component& component : components()) {
    const bool comes_along = wants_all ? !component.is_product() && !component.only_by_name
                                       : component.windows_only || contains(loaded, component.name);
    if (comes_along && component.exists_in(cuda, platform)) optional.push_back(component.name);
  }
  return optional;
}

Strings with_dependencies(const Strings& names, const Version& cuda, const Platform& platform) {
  Strings all;
  for (const Component& component : components()) {
    if (component.role == Component::Role::core) all.push_back(component.name);
  }
  for (const std::string& name : names) add_once(all, name);
  for (size_t i = 0; i < all.size(); ++i) {
    const bool wants_static = all[i].ends_with(static_suffix);
    const std::string base = without_static(all[i]);
    const Component* component = find_component(base);
    add_once(all, base);
    if (component == nullptr) continue;
    if (component->only_static) add_once(all, base + std::string(static_suffix));
    if (wants_static && !component->only_static && !platform.windows()) add_once(all, "culibos");
    for (const std::string& needed : wants_static ? component->static_needs : Strings()) {
      if (find_component(needed)->exists_in(cuda, platform)) add_once(all, needed);
    }
    for (const auto& [needed, since] : component->needs) {
      if (cuda >= since) add_once(all, needed + std::string(wants_static ? static_suffix : ""));
    }
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace provision

#include "emit/guard.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/resource.hpp"
#include "emit/template.hpp"
#include "guard/command_line.hpp"
#include "guard/environment.hpp"
#include "host/candidates.hpp"
#include "prefix/folder.hpp"

namespace provision {
namespace {

KnownComponent known_component(const Component& component, bool is_present) {
  KnownComponent part{component.name, is_present ? "" : component.how_to_ask(),
                      component.is_product(), component.stems};
  for (const std::string& file : component.required) {
    if (file.starts_with("include/")) part.marker_headers.push_back(text_after(file, "/", ""));
  }
  for (const std::string& header : component.version_headers) add_once(part.marker_headers, header);
  if (component.library.empty()) return part;
  part.libraries = {component.library, component.library + "_static*"};
  for (const Strings* names : {&component.companions, &component.other_libraries, &component.cmake})
    append(part.libraries, *names);
  // Drop wildcard patterns, which could also match a project's own libraries.
  for (const std::string& pattern : component.companions) {
    if (has_text(pattern, "*")) std::erase(part.libraries, pattern);
  }
  return part;
}

PinRules rules_with(const Toolkit& toolkit,
                    const std::function<bool(const Component&)>& is_present) {
  PinRules rules;
  rules.root = toolkit.root;
  rules.include = toolkit.include;
  rules.libraries = toolkit.libraries;
  rules.runtime = toolkit.runtime;
  rules.nvcc = toolkit.nvcc;
  rules.name_prefixes = nvidia_name_prefixes();
  const Component& runtime = *find_component("cudart");
  rules.parts.push_back(known_component(runtime, true));
  for (const Component& component : components()) {
    const bool present = is_present(component);
    if (!present && component.may_be_users_own) continue;
    if (component.role != Component::Role::core && component.role != Component::Role::tool)
      rules.parts.push_back(known_component(component, present));
    append(present || &component == &runtime ? rules.root_variables : rules.cleared_variables,
           component.root_variables);
    append(rules.cleared_variables, component.part_variables);
  }
  return rules;
}

// Maps each Clang's name on PATH to its full path.
std::map<Path, Path> clangs_on_path() {
  std::map<Path, Path> compilers;
  for (const std::string& folder : split(os::env("PATH"), ":")) {
    for (const Path& name : is_hook_folder(folder) ? std::vector<Path>() : os::names_in(folder)) {
      if (is_gcc_or_clang(name) && is_file(folder / name))
        compilers.emplace(name, fs::absolute(folder / name));
    }
  }
  std::erase_if(compilers, [](const auto& item) {
    return !has_text(item.first.string() + real_path(item.second).filename().string(), "clang");
  });
  return compilers;
}

void write_header_view(const PinRules& rules, const Path& headers) {
  make_folders(rules.header_view);
  const Path target =
      rules.is_external() ? rules.include : rules.include.lexically_relative(rules.header_view);
  for (const Path& name : os::names_in(headers))
    refresh_link(rules.header_view / name, target / name);
}

// These links are outside the prefix, so that no run path or LD_LIBRARY_PATH can lead to a stub.
void write_driver_stubs(const PinRules& rules, const Path& libraries) {
  make_folders(rules.driver_stubs);
  for (const Path& stub : list_folder(libraries / "stubs")) {
    if (!is_driver_library(stub.filename().string()) || !is_file(stub)) continue;
    const std::string soname = read_elf(stub).value_or(ElfInfo()).soname;
    const Path target = rules.libraries / "stubs" / stub.filename();
    if (!soname.empty())
      refresh_link(rules.driver_stubs / soname,
                   rules.is_external() ? target : target.lexically_relative(rules.driver_stubs));
  }
}

}  // namespace

PinRules pin_rules_of(const Toolkit& toolkit) {
  PinRules rules = rules_with(toolkit, [&](const Component& component) {
    return !component.library.empty() && !toolkit.shared_libraries(component.library).empty();
  });
  rules.cuda = toolkit.cuda_version();
  rules.title = "CUDA " + rules.cuda.str();
  return rules;
}

PinRules pin_rules_of(const Installation& installation, const Path& blocking_headers) {
  const Pin& pin = installation.pin();
  PinRules rules = installation.is_external()
                       ? pin_rules_of(installation.toolkit)
                       : rules_with(installation.toolkit, [&](const Component& component) {
                           return pin.has(component.name);
                         });
  const HostCompiler& compiler = installation.compiler;
  const bool has_host_scripts =
      !installation.is_external() && compiler.family == CompilerFamily::gcc;
  rules.title = pin.title();
  rules.cuda = pin.cuda;
  rules.folder = installation.folder;
  rules.host_compiler = compiler.path;
  rules.nvcc_host = has_host_scripts ? installation.folder / "host" / "g++" : compiler.path;
  rules.msvc_environment = compiler.environment;
  rules.blocking_headers = blocking_headers;
  rules.is_cross = !installation.runs_here();
  if (os::windows) return rules;
  const Path state = state_folder(installation.folder.parent_path());
  rules.header_view = state / "views" / installation.folder.filename();
  rules.driver_stubs = driver_stubs_folder(installation);
  rules.gcc_hooks = state / "hooks" / "gcc";
  // The folder is named after the Clangs that it wraps. A build may remember a shim's path, and
  // ccache identifies the compiler by it, so one path must always mean the same Clang.
  Strings identities;
  for (const auto& clang : clangs_on_path())
    identities.push_back(compiler_fingerprint(clang.second));
  if (!identities.empty()) rules.clang_shims = state / "hooks" / short_id(identities);
  return rules;
}

void write_guard(const PinRules& rules, const Path& into) {
  refresh_file(guard_program(into), guard_bytes(), true);
  refresh_file(into / guard_rules_file, rules.text());
  if (os::windows) return;
  for (const char* part : {"cc1", "cc1plus", "collect2"})
    refresh_file(rules.gcc_hooks / part, fill_template("gcc-hook.sh", {}), true);
  for (const auto& [name, clang] :
       rules.clang_shims.empty() ? std::map<Path, Path>() : clangs_on_path())
    refresh_file(rules.clang_shims / name,
                 fill_template("clang-shim.sh", {{"CLANG", shell_quote(clang.string())}}), true);
  write_driver_stubs(rules, rules.is_external() ? rules.libraries : into / "lib64");
  if (!rules.is_in_usr())
    write_header_view(rules, rules.is_external() ? rules.include : into / "include");
}

}  // namespace provision

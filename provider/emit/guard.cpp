#include "emit/guard.hpp"

#include <set>

#include "base/files.hpp"
#include "base/resource.hpp"
#include "emit/template.hpp"
#include "emit/usage.hpp"
#include "guard/command_line.hpp"
#include "prefix/folder.hpp"

namespace provision {
namespace {

KnownPart known_part(const Component& component, bool is_present) {
  KnownPart part{component.name, is_present ? "" : component.how_to_ask(), component.is_product(),
                 component.stems};
  for (const std::string& file : component.required) {
    if (file.starts_with("include/")) part.sign_headers.push_back(text_after(file, "/", ""));
  }
  for (const std::string& header : component.version_headers) add_once(part.sign_headers, header);
  if (component.library.empty()) return part;
  part.libraries = {component.library, component.library + "_static*"};
  for (const Strings* names : {&component.companions, &component.other_libraries, &component.cmake})
    append(part.libraries, *names);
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
  const Component& runtime = *find_component("cudart");
  rules.parts.push_back(known_part(runtime, true));
  for (const Component& component : components()) {
    const bool present = is_present(component);
    if (component.role != Component::Role::core && component.role != Component::Role::tool)
      rules.parts.push_back(known_part(component, present));
    append(present || &component == &runtime ? rules.root_variables : rules.cleared_variables,
           component.root_variables);
    append(rules.cleared_variables, component.part_variables);
  }
  return rules;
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

PinRules pin_rules_of(const Installation& installation, const Path& header_guards) {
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
  rules.header_guards = header_guards;
  rules.is_cross = !installation.runs_here();
  rules.compile_definitions = definitions_against_absent_headers(installation);
  if (!os::windows) rules.shims = state_folder(installation.folder.parent_path()) / "shims";
  return rules;
}

void write_guard(const PinRules& rules, const Path& into) {
  refresh_file(guard_program(into), guard_bytes(), true);
  refresh_file(into / guard_rules_file, rules.text());
  refresh_file(state_folder(rules.folder.parent_path()) / "sub-build.cmake",
               fill_template("sub-build.cmake", {}));
  write_compiler_shims(rules.shims);
}

void write_compiler_shims(const Path& folder) {
  if (folder.empty()) return;
  const std::string script = fill_template("shim.sh", {});
  std::set<Path> names;
  for (const std::string& searched : split(os::env("PATH"), ":")) {
    if (searched.ends_with("/.state/shims")) continue;
    for (const Path& name : os::names_in(searched)) {
      if (is_gcc_or_clang(name)) names.insert(name);
    }
  }
  for (const Path& name : names) refresh_file(folder / name, script, true);
}

}  // namespace provision

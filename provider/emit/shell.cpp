#include "emit/shell.hpp"

#include <fmt/format.h>

#include "guard/environment.hpp"

namespace provision {
namespace {

// What is needed to undo a selection is stored in the environment, in variables with these
// prefixes.
const std::string saved_mark = "_CUDA_PROVISION_SAVED_";
const std::string added_mark = "_CUDA_PROVISION_ADDED_";

// Removes only our own entry, and keeps what the user has added since.
std::string without_entry(const std::string& list, const std::string& entry) {
  const std::string separator = os::path_separator;
  std::string padded = separator + list + separator;
  const size_t at = padded.find(separator + entry + separator);
  if (at != std::string::npos) padded.erase(at, entry.size() + 1);
  return padded.size() < 2 ? "" : padded.substr(1, padded.size() - 2);
}

StringMap undone(const StringMap& current) {
  StringMap variables = current;
  for (const auto& [name, value] : current) {
    if (name.starts_with(saved_mark)) {
      variables[name.substr(saved_mark.size())] = text_after(value, "was:", "");
    } else if (name.starts_with(added_mark)) {
      std::string& list = variables[name.substr(added_mark.size())];
      list = without_entry(list, value);
    } else {
      continue;
    }
    variables[name] = "";
  }
  return variables;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Writes only ASCII, because PowerShell reads a program's output in the console's code page.
std::string powershell_string(const std::string& value) {
  std::string quoted = "'" + replace_all(value, "'", "''") + "'";
  if (is_ascii(value)) return quoted;
  std::string escaped;
  for (const unsigned char c : quoted)
    escaped +=
        c < 0x80 && c != '%' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  return "[Uri]::UnescapeDataString(" + escaped + ")";
}

// cmd reads a batch file in the console's code page, so switch to UTF-8 for the length of the
// script.
std::string read_by_cmd_as_utf8(const std::string& script) {
  return "@for /f \"tokens=2 delims=:.\" %%c in ('chcp') do @set _CUDA_PROVISION_CODE_PAGE=%%c\n"
         "@chcp 65001 >nul\n" +
         script + "@chcp %_CUDA_PROVISION_CODE_PAGE% >nul\n@set _CUDA_PROVISION_CODE_PAGE=\n";
}

std::string assignment(const std::string& name, const std::string& value,
                       const std::string& shell) {
  if (shell == "fish") {
    const std::string quoted = replace_all(replace_all(value, "\\", "\\\\"), "'", "\\'");
    return value.empty() ? fmt::format("set -e {};", name)
                         : fmt::format("set -gx {} '{}';", name, quoted);
  }
  if (shell == "powershell") {
    return fmt::format("$env:{} = {}", name, value.empty() ? "$null" : powershell_string(value));
  }
  if (shell == "cmd") {
    std::string escaped = replace_all(value, "%", "%%");
    for (const std::string special : {"^", "&", "|", "<", ">", "(", ")", "\""})
      escaped = replace_all(escaped, special, fmt::format("^{}", special));
    return fmt::format("@set {}={}", name, escaped);
  }
  return value.empty() ? fmt::format("unset {};", name)
                       : fmt::format("export {}={};", name, shell_quote(value));
}

}  // namespace

StringMap environment_changes(const StringMap& current, const std::optional<PinRules>& rules,
                              const StringMap& further) {
  StringMap wanted = undone(current);
  std::vector<EnvironmentEdit> edits =
      rules
          ? environment_edits(FileClassifier(*rules, allowed_paths()), wanted, BuildPhase::commands)
          : std::vector<EnvironmentEdit>();
  for (const auto& [name, value] : further) edits.push_back({name, value});
  for (const auto& [name, value, prepends] : edits) {
    std::string& present = wanted[name];
    if (prepends) {
      wanted[added_mark + name] = value;
      present = present.empty() ? value : join({value, present}, os::path_separator);
    } else if (value != present) {
      wanted[saved_mark + name] = "was:" + present;
      present = value;
    }
  }
  std::erase_if(wanted, [&](const auto& item) {
    return item.second == (current.contains(item.first) ? current.at(item.first) : "");
  });
  return wanted;
}

const Strings& shell_names() {
  static const Strings names{"bash", "zsh", "sh", "fish", "powershell", "cmd"};
  return names;
}

std::string shell_script(const StringMap& changes, const std::string& shell) {
  std::string script;
  for (const auto& [name, value] : changes) script += assignment(name, value, shell) + "\n";
  return shell == "cmd" && !is_ascii(script) ? read_by_cmd_as_utf8(script) : script;
}

}  // namespace provision

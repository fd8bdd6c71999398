#include "guard/rules.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

const std::map<std::string_view, Path PinRules::*> path_fields{
    {"root", &PinRules::root},
    {"include", &PinRules::include},
    {"libraries", &PinRules::libraries},
    {"runtime", &PinRules::runtime},
    {"nvcc", &PinRules::nvcc},
    {"host_compiler", &PinRules::host_compiler},
    {"nvcc_host", &PinRules::nvcc_host},
    {"header_guards", &PinRules::blocking_headers},
    {"header_view", &PinRules::header_view},
    {"driver_stubs", &PinRules::driver_stubs},
    {"gcc_hooks", &PinRules::gcc_hooks},
    {"clang_shims", &PinRules::clang_shims}};
const std::map<std::string_view, Strings PinRules::*> list_fields{
    {"name_prefixes", &PinRules::name_prefixes},
    {"root_variables", &PinRules::root_variables},
    {"cleared_variables", &PinRules::cleared_variables}};

std::string rule_line(std::string_view key, const std::string& value) {
  return value.empty() ? "" : std::string(key) + "\t" + value + "\n";
}

KnownComponent parse_part(std::string_view line) {
  const auto next_field = [&] {
    const std::string_view field = line.substr(0, line.find('|'));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
    return std::string(field);
  };
  return {next_field(),
          next_field(),
          !next_field().empty(),
          split(next_field(), " "),
          split(next_field(), " "),
          split(next_field(), " ")};
}

}  // namespace

std::string PinRules::text() const {
  std::string lines = rule_line("title", title) + rule_line("cuda", cuda.str()) +
                      rule_line("cross", is_cross ? "yes" : "");
  for (const auto& [key, field] : path_fields) {
    const Path& path = this->*field;
    const bool is_ours = is_inside(path, folder) ||
                         is_inside(path, folder.parent_path() / ".state") ||
                         (key == "host_compiler" &&
                          path.parent_path().parent_path().parent_path() == folder.parent_path());
    lines += rule_line(key, (is_ours ? path.lexically_relative(folder) : path).generic_string());
  }
  for (const auto& [key, field] : list_fields) lines += rule_line(key, join(this->*field, " "));
  for (const auto& [name, value] : msvc_environment)
    lines += rule_line("msvc", join({name, value}, "="));
  for (const KnownComponent& part : parts) {
    lines += rule_line("part", join({part.name, part.how_to_add, part.is_product ? "product" : "",
                                     join(part.header_stems, " "), join(part.marker_headers, " "),
                                     join(part.libraries, " ")},
                                    "|"));
  }
  return lines;
}

PinRules PinRules::parse(std::string_view text, const Path& folder) {
  PinRules rules;
  rules.folder = folder;
  for (const std::string& line : split(text, "\n")) {
    const std::string key = line.substr(0, line.find('\t'));
    const std::string value = text_after(line, "\t", "");
    if (key == "title") rules.title = value;
    if (key == "cuda") rules.cuda = Version::leading(value);
    if (key == "cross") rules.is_cross = true;
    if (key == "msvc")
      rules.msvc_environment[value.substr(0, value.find('='))] = text_after(value, "=", "");
    if (key == "part") rules.parts.push_back(parse_part(value));
    if (path_fields.contains(key)) rules.*path_fields.at(key) = normal_path(folder / value);
    if (list_fields.contains(key)) rules.*list_fields.at(key) = split(value, " ");
  }
  return rules;
}

}  // namespace provision

#include "prefix/installation.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "prefix/folder.hpp"

namespace provision {

Json to_json(const HostCompiler& compiler, const Path& prefix_folder) {
  const bool supplied = !compiler.supplied_folder.empty();
  return {{"path", (supplied ? compiler.path.lexically_relative(prefix_folder) : compiler.path)
                       .generic_string()},
          {"family", name_of(compiler.family)},
          {"version", compiler.version.str()},
          {"supplied_folder", compiler.supplied_folder.filename().string()},
          {"archives", to_json(compiler.archives)},
          {"environment", compiler.environment}};
}

HostCompiler compiler_from_json(const Json& json, const Path& prefix_folder) {
  const std::string supplied = text_at(json, "supplied_folder");
  const Path path = text_at(json, "path");
  return {supplied.empty() ? path : prefix_folder / path,
          compiler_family_named(text_at(json, "family")),
          Version::leading(text_at(json, "version")),
          supplied.empty() ? Path() : prefix_folder / supplied,
          archives_from_json(json.value("archives", Json::array())),
          json.value("environment", StringMap())};
}

std::string Installation::folder_name() const {
  Strings parts{pin().id(), pin().title(), platform().name, compiler.identity(),
                join(architecture_names(architectures))};
  for (const Archive& archive : tools) parts.push_back(archive.sha256);
  if (uses_clang()) parts.push_back(cuda_compiler.identity());
  if (pin().archives.empty()) parts.push_back(toolkit.root.string());
  return pin().cuda.str() + "-" + short_id(parts);
}

std::string Installation::record_text() const {
  return dump_json({{"entry", to_json(entry)},
                    {"tools", to_json(tools)},
                    {"host_compiler", to_json(compiler, folder.parent_path())},
                    {"cuda_compiler", uses_clang() ? to_json(cuda_compiler, {}) : Json()},
                    {"architectures", architecture_names(architectures)},
                    {"external_root", text_or_null(is_external() ? toolkit.root.string() : "")}});
}

std::optional<Installation> Installation::read(const Path& folder) {
  if (!is_our_prefix(folder)) return std::nullopt;
  try {
    const Json json = Json::parse(read_file(folder / "provision.json"));
    Installation found{entry_from_json(json.at("entry")),
                       archives_from_json(json.at("tools")),
                       compiler_from_json(json.at("host_compiler"), folder.parent_path()),
                       {},
                       folder,
                       {}};
    found.architectures =
        resolve_architectures(json.at("architectures").get<Strings>(), found.pin().cuda, {});
    if (const Json clang = json.value("cuda_compiler", Json()); clang.is_object())
      found.cuda_compiler = compiler_from_json(clang, {});
    const std::string external = text_at(json, "external_root");
    const auto toolkit =
        external.empty() ? Toolkit::prefix(folder, found.platform()) : Toolkit::inspect(external);
    if (!toolkit) return std::nullopt;
    found.toolkit = *toolkit;
    return found;
  } catch (const std::exception& problem) {
    report::detail("passing over " + folder.string() + ": " + problem.what());
    return std::nullopt;
  }
}

std::vector<Installation> installations_in(const Path& prefix_folder) {
  std::vector<Installation> all;
  for (const Path& folder : list_folder(prefix_folder)) {
    auto installation = Installation::read(folder);
    if (installation && installation->folder_name() == folder.filename() &&
        os::info(folder).kind == os::FileInfo::Kind::folder)
      all.push_back(std::move(*installation));
  }
  return all;
}

Path driver_stubs_folder(const Installation& installation) {
  return state_folder(installation.folder.parent_path()) / "stubs" / installation.folder.filename();
}

std::vector<Path> supplied_folders_in(const Path& prefix_folder) {
  std::vector<Path> folders = list_folder(prefix_folder);
  std::erase_if(folders, [](const Path& folder) {
    const Strings words = split(folder.filename().string(), "-");
    const bool has_our_name =
        words.size() == 3 && (words[0] == "gcc" || words[0] == "glibc") && is_short_id(words[2]);
    return !has_our_name || os::info(folder).kind != os::FileInfo::Kind::folder ||
           !inventory_of(folder);
  });
  return folders;
}

}  // namespace provision

#include "store/inventory.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "base/version.hpp"

namespace provision {
namespace {

constexpr std::string_view inventory_head = "cuda-provision inventory ";
constexpr std::string_view inventory_tail = "end\n";

std::optional<FileRecord> parse_record(std::string_view line) {
  std::array<std::string_view, 5> fields;
  for (std::string_view& field : fields) {
    const size_t tab = std::min(line.find('\t'), line.size());
    field = line.substr(0, tab);
    line.remove_prefix(std::min(tab + 1, line.size()));
  }
  const auto& [kind, size, sha256, name, target] = fields;
  if (kind.size() != 1 || !has_text("fxls", kind) || !is_safe_relative(name)) return std::nullopt;
  FileRecord record{static_cast<FileRecord::Kind>(kind[0]), std::string(name), 0,
                    std::string(sha256), std::string(target)};
  std::from_chars(size.data(), size.data() + size.size(), record.size);
  return record;
}

}  // namespace

int rules_of_inventory(std::string_view text) {
  return Version::leading(text.substr(std::min(inventory_head.size(), text.size()))).part(0);
}

std::string inventory_text(const Inventory& inventory, int rules) {
  std::string text = fmt::format("{}{}\n", inventory_head, rules);
  for (const FileRecord& record : inventory) {
    text += fmt::format("{}\t{}\t{}\t{}\t{}\n", static_cast<char>(record.kind), record.size,
                        record.sha256, record.name, record.target);
  }
  return text.append(inventory_tail);
}

std::optional<Inventory> parse_inventory(std::string_view text) {
  if (!text.starts_with(inventory_head)) return std::nullopt;
  text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  Inventory inventory;
  while (text != inventory_tail) {
    const size_t end = text.find('\n');
    auto record = end == std::string_view::npos ? std::nullopt : parse_record(text.substr(0, end));
    if (!record) return std::nullopt;
    inventory.push_back(std::move(*record));
    text.remove_prefix(end + 1);
  }
  return inventory;
}

bool file_matches(const Path& file, const FileRecord& record, CheckDepth check_depth) {
  const os::FileInfo info = os::info(file);
  if (info.kind != os::FileInfo::Kind::file || info.size != record.size) return false;
  if ((check_depth == CheckDepth::thorough || !info.sealed) &&
      sha256_of_file(file) != record.sha256)
    return false;
  const bool executable = record.kind == FileRecord::Kind::program;
  const bool lost_mode = !os::windows && executable && !info.executable;
  try {
    if (!info.sealed || lost_mode) os::seal(file, executable);
  } catch (const fs::filesystem_error& read_only) {
    report::detail(read_only.what());
    return !lost_mode;
  }
  return true;
}

}  // namespace provision

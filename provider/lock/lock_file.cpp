#include "lock/lock_file.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "lock/coverage.hpp"

namespace provision {
namespace {

constexpr const char* restore_hint =
    "restore it from version control, or delete it to resolve the versions anew";

std::string order_key(const Request& request) {
  Strings words{request.cuda.str()};
  for (const WantedComponent& component : request.components) words.push_back(component.str());
  append(words, {std::to_string(request.archives), request.platform});
  return join(words, " ");
}

// All the archive lists in an entry's JSON: its own, and those of its tools.
std::vector<Json*> archive_lists(Json& entry) {
  std::vector<Json*> lists{&entry.at("archives")};
  if (entry.contains("tools")) {
    for (Json& list : entry.at("tools")) lists.push_back(&list);
  }
  return lists;
}

// Moves an archive into the table that all entries share, and returns its key there. The table
// lists the components of all entries together. A toolkit archive's release is dropped, because
// each entry has its own.
std::string share_archive(Json archive, Json& table) {
  auto serves = archive.at("components").get<std::set<std::string>>();
  if (archive.at("product") == "cuda") archive.erase("release");
  Strings identity;
  for (const char* key :
       {"source", "product", "sha256", "file", "relative_path", "build", "distribution"})
    identity.push_back(text_at(archive, key));
  std::string key = fmt::format("{} {} {}", text_at(archive, "name"), text_at(archive, "version"),
                                short_id(identity));
  Json& shared = table.emplace(key, archive).first.value();
  serves.merge(shared.at("components").get<std::set<std::string>>());
  shared["components"] = serves;
  return key;
}

// Undoes share_archive for every archive of an entry.
Json with_own_archives(Json entry, const Json& table) {
  const auto components = entry.at("components").get<std::set<std::string>>();
  for (Json* list : archive_lists(entry)) {
    if (list->get<std::set<std::string>>().size() != list->size())
      throw_damaged("an entry names an archive twice");
    for (Json& item : *list) {
      const auto key = item.get<std::string>();
      if (!table.contains(key))
        throw_damaged("it does not have the archive '" + key.substr(0, 80) + "'");
      item = table.at(key);
      Strings serves = item.value("components", Strings());
      std::erase_if(serves, [&](const std::string& name) { return !components.contains(name); });
      item["components"] = serves;
      if (item.value("product", "") == "cuda") item["release"] = text_at(entry, "cuda_version");
    }
  }
  return entry;
}

}  // namespace

std::vector<LockEntry> Lock::entries() const {
  std::vector<LockEntry> all;
  all.reserve(entries_.size());
  for (const auto& keyed : entries_) all.push_back(keyed.second);
  return all;
}

const LockEntry* Lock::find(const Request& request) const {
  const auto found = entries_.find(order_key(request));
  return found == entries_.end() ? nullptr : &found->second;
}

const LockEntry* Lock::find_covering(const Request& request,
                                     const std::function<bool(const Pin&)>& usable) const {
  // Requests with the same version text must keep the same release, even if another entry has a
  // newer one.
  std::map<std::string, std::set<Version>> settled;
  for (const auto& [key, entry] : entries_) {
    if (entry.request.cuda != request.cuda) continue;
    settled["cuda"].insert(entry.pin.cuda);
    for (const auto& [product, version] : entry.pin.products) {
      if (request.names(product) &&
          entry.request.version_of(product) == request.version_of(product))
        settled[product].insert(version);
    }
  }
  const auto agrees = [&](const Pin& pin) {
    return std::ranges::all_of(settled, [&](const auto& item) {
      return item.second.contains(pin.version_of(item.first));
    });
  };
  const LockEntry* best = nullptr;
  for (const auto& [key, entry] : entries_) {
    if (!covers(entry, request) || !agrees(entry.pin) || !usable(entry.pin)) continue;
    if (best == nullptr ||
        std::tie(best->pin.cuda, best->pin.products) < std::tie(entry.pin.cuda, entry.pin.products))
      best = &entry;
  }
  return best;
}

void Lock::put(const LockEntry& entry) {
  entries_.insert_or_assign(order_key(entry.request), entry);
  for (const Archive& archive : entry.pin.archives) {
    if (const PartialDownload* partial = usable_partial(archive))
      partial_downloads_[archive.sha256] = to_json(*partial);
  }
}

void Lock::remove(const Request& request) { entries_.erase(order_key(request)); }

std::string Lock::text() const {
  Json table = Json::object();
  Json list = Json::array();
  for (const auto& keyed : entries_) {
    Json entry = to_json(keyed.second);
    for (Json* archives : archive_lists(entry)) {
      for (Json& archive : *archives) archive = share_archive(archive, table);
    }
    list.push_back(std::move(entry));
  }
  for (Json& archive : table) {
    archive.erase("partial");
    const auto partial = partial_downloads_.find(text_at(archive, "sha256"));
    if (partial != partial_downloads_.end()) archive["partial"] = partial->second;
  }
  return dump_json_in_few_lines({{"format", format}, {"archives", table}, {"entries", list}});
}

void Lock::read_entries(const Json& json) {
  const bool shares_archives = json.at("format") != 1;
  has_current_format_ = json.at("format") == format;
  const Json table = shares_archives ? json.at("archives") : Json::object();
  for (const Json& archive : table) {
    if (archive.contains("partial"))
      partial_downloads_[text_at(archive, "sha256")] = archive.at("partial");
  }
  for (const Json& item : json.at("entries")) {
    const LockEntry entry =
        entry_from_json(shares_archives ? with_own_archives(item, table) : item);
    if (find(entry.request) != nullptr)
      throw_damaged("it has two entries for " + entry.request.flags());
    put(entry);
  }
}

Lock Lock::parse(std::string_view text, const std::string& name) {
  if (has_text(text, "<<<<<<<") && has_text(text, ">>>>>>>")) {
    throw Error(
        "cannot read " + name, "it has merge-conflict marks",
        "take either side (git checkout --ours), and configure again to add what is missing");
  }
  const Json json = parse_json(text, name, restore_hint);
  const Json written_as = json.value("format", Json());
  if (written_as.is_number_integer() && written_as > format) {
    throw Error("cannot read " + name,
                fmt::format("it has the newer format {}, and this release reads up to {}",
                            written_as.dump(), format),
                "upgrade cuda-provision");
  }
  if (!written_as.is_number_integer() || written_as < 1)
    throw Error("cannot read " + name, "it has no valid format number", restore_hint);
  try {
    Lock lock;
    lock.read_entries(json);
    return lock;
  } catch (const Json::exception& problem) {
    throw Error("cannot read " + name, "it is damaged: " + text_after(problem.what(), "] ", "\n"),
                restore_hint);
  } catch (const Error& problem) {
    throw Error("cannot read " + name, problem.with_cause(), restore_hint);
  }
}

Lock Lock::read(const Path& file) {
  if (!fs::exists(file)) return {};
  return parse(read_file(file, max_json_bytes + 1), file.string());
}

void Lock::edit(const Path& file, const std::function<void(Lock&)>& change) {
  // Lock a separate file: the lock file itself is replaced by a rename, and the user may be locking
  // the folder.
  const FileLock held(fs::weakly_canonical(file).parent_path() / ".cuda-provision-busy",
                      file.string(), FileLock::Afterwards::remove_file);
  for (const Path& left_by_a_kill : list_folder(file.parent_path())) {
    const bool is_draft = left_by_a_kill.filename().string().starts_with(draft_prefix);
    if (is_draft && has_text(read_if_present(left_by_a_kill), "\"entries\""))
      fs::remove(left_by_a_kill);
  }
  Lock lock = read(file);
  const std::string before = lock.text();
  change(lock);
  // Write through a symbolic link, rather than replace it.
  if (const std::string after = lock.text(); after != before)
    write_file(fs::weakly_canonical(file), after);
}

}  // namespace provision

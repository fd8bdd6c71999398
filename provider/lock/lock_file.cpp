#include "lock/lock_file.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "source/server.hpp"

namespace provision {
namespace {

constexpr const char* restore_hint =
    "restore it from version control, or delete it to resolve the versions anew";

// These go into file names and onto package clients' command lines.
std::string plain_word(const Json& object, const std::string& key, bool required,
                       std::string_view also = "") {
  std::string word = text_at(object, key);
  const bool plain = std::all_of(word.begin(), word.end(), [&](unsigned char c) {
    return std::isalnum(c) != 0 || has_text("_.+-~", std::string(1, static_cast<char>(c))) ||
           also.find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (!plain || word.starts_with('-') || word.starts_with('.') || (required && word.empty())) {
    throw Error("", fmt::format("'{}' is not a valid {} for an archive", word.substr(0, 80), key),
                "");
  }
  return word;
}

Archive archive_from_json(const Json& item) {
  Archive archive{.source = text_at(item, "source"),
                  .name = plain_word(item, "name", true),
                  .version = plain_word(item, "version", false, ":"),
                  .product = plain_word(item, "product", true),
                  .release = plain_word(item, "release", false),
                  .file = plain_word(item, "file", false, "%"),
                  .sha256 = text_at(item, "sha256"),
                  .components = item.value("components", Strings()),
                  .relative_path = text_at(item, "relative_path"),
                  .installer = item.value("installer", false),
                  .build = plain_word(item, "build", false, "/"),
                  .distribution = plain_word(item, "distribution", false)};
  if (const Json size = item.value("size", Json()); !size.is_null())
    archive.size = size.get<uint64_t>();
  if (!contains(Strings{"nvidia", "conda", "pip", "apt", "files"}, archive.source)) {
    throw Error("", "'" + archive.source + "' is not a source", "");
  }
  if (!is_sha256(archive.sha256)) throw Error("", archive.name + " has no valid sha256", "");
  if (archive.source != "files") server_path(archive);
  return archive;
}

Json request_json(const Request& request) {
  Json json{{"cuda", request.cuda},
            {"cudnn", text_or_null(request.cudnn)},
            {"components", request.components}};
  if (request.archives != 0) json["archives"] = request.archives;
  return json;
}

std::string order_key(const Request& request) {
  return join({request.cuda, request.cudnn, join(request.components),
               std::to_string(request.archives), request.platform},
              " ");
}

Json archive_json(const Archive& archive) {
  Json json{
      {"source", archive.source},        {"name", archive.name},
      {"version", archive.version},      {"product", archive.product},
      {"sha256", archive.sha256},        {"size", archive.size ? Json(*archive.size) : Json()},
      {"components", archive.components}};
  for (const auto& [key, value] : StringMap{{"release", archive.release},
                                            {"file", archive.file},
                                            {"relative_path", archive.relative_path},
                                            {"build", archive.build},
                                            {"distribution", archive.distribution}}) {
    if (!value.empty()) json[key] = value;
  }
  if (archive.installer) json["installer"] = true;
  return json;
}

}  // namespace

Json to_json(const Archives& archives) {
  Json list = Json::array();
  for (const Archive& archive : archives) list.push_back(archive_json(archive));
  return list;
}

Json to_json(const LockEntry& entry) {
  return {{"request", request_json(entry.request)},
          {"platform", entry.request.platform},
          {"cuda_version", entry.pin.cuda.str()},
          {"cudnn_version", text_or_null(entry.pin.cudnn.str())},
          {"components", entry.pin.components},
          {"archives", to_json(entry.pin.archives)}};
}

Archives archives_from_json(const Json& list) {
  Archives archives;
  for (const Json& item : list) archives.push_back(archive_from_json(item));
  return archives;
}

LockEntry entry_from_json(const Json& entry) {
  const Json& asked = entry.at("request");
  LockEntry result{
      {asked.at("cuda").get<std::string>(), text_at(asked, "cudnn"),
       asked.at("components").get<Strings>(), Platform::named(text_at(entry, "platform")).name,
       asked.value("archives", size_t{0})},
      {Version::leading(text_at(entry, "cuda_version")),
       Version::leading(text_at(entry, "cudnn_version")), entry.at("components").get<Strings>(),
       archives_from_json(entry.at("archives"))}};
  const Request& request = result.request;
  if (result.pin.cuda.empty() || !request.cuda_version().overlaps(result.pin.cuda) ||
      (!request.cudnn.empty() && result.pin.cudnn.empty()) ||
      !request.product_version("cudnn").overlaps(result.pin.cudnn)) {
    throw Error("", fmt::format("its entry for {} pins {}", request.flags(), result.pin.title()),
                "");
  }
  return result;
}

const LockEntry* Lock::find(const Request& request) const {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const LockEntry& e) { return e.request == request; });
  return found == entries.end() ? nullptr : &*found;
}

void Lock::put(const LockEntry& entry) {
  std::erase_if(entries, [&](const LockEntry& other) { return other.request == entry.request; });
  entries.push_back(entry);
}

std::string Lock::text() const {
  std::map<std::string, Json> ordered;
  for (const LockEntry& entry : entries) ordered[order_key(entry.request)] = to_json(entry);
  Json list = Json::array();
  for (const auto& entry : ordered) list.push_back(entry.second);
  return dump_json({{"format", format}, {"entries", list}});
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
  if (written_as != format)
    throw Error("cannot read " + name, "it has no valid format number", restore_hint);
  try {
    Lock lock;
    std::set<std::string> seen;
    for (const Json& item : json.at("entries")) {
      lock.entries.push_back(entry_from_json(item));
      const Request& request = lock.entries.back().request;
      if (!seen.insert(order_key(request)).second)
        throw Error("", "it has two entries for " + request.flags(), "");
    }
    return lock;
  } catch (const Json::exception& problem) {
    throw Error("cannot read " + name, "it is damaged: " + text_after(problem.what(), "] ", "\n"),
                restore_hint);
  } catch (const Error& problem) {
    const std::string what = problem.what();
    throw Error("cannot read " + name, what.empty() ? problem.cause : what + ": " + problem.cause,
                restore_hint);
  }
}

Lock Lock::read(const Path& file) {
  if (!fs::exists(file)) return {};
  return parse(read_file(file, max_json_bytes + 1), file.string());
}

void Lock::edit(const Path& file, const std::function<void(Lock&)>& change) {
  // The file itself is replaced by rename, and the folder is the user's to lock.
  const FileLock guard(fs::weakly_canonical(file).parent_path() / ".cuda-provision-busy",
                       file.string(), FileLock::Afterwards::remove_file);
  for (const Path& left_by_a_kill : list_folder(file.parent_path())) {
    const bool is_draft = left_by_a_kill.filename().string().starts_with(draft_mark);
    if (is_draft && has_text(read_if_present(left_by_a_kill), "\"entries\""))
      fs::remove(left_by_a_kill);
  }
  Lock lock = read(file);
  const std::string before = lock.text();
  change(lock);
  // A lock that is a link stays one.
  if (lock.text() != before) write_file(fs::weakly_canonical(file), lock.text());
}

Strings describe_changes(const Pin& before, const Pin& after) {
  Strings lines;
  if (before.title() != after.title()) lines.push_back(before.title() + " -> " + after.title());
  const auto label = [](const Archive& a) {
    return fmt::format("{} ({}, sha256 {})", a.version, a.source, a.sha256);
  };
  const auto twin = [](const Archives& archives, const Archive& archive) {
    const auto same_bytes = std::find_if(archives.begin(), archives.end(), [&](const Archive& a) {
      return a.sha256 == archive.sha256;
    });
    return same_bytes != archives.end()
               ? same_bytes
               : std::find_if(archives.begin(), archives.end(),
                              [&](const Archive& a) { return a.name == archive.name; });
  };
  for (const Archive& old : before.archives) {
    const auto now = twin(after.archives, old);
    if (now == after.archives.end()) {
      lines.push_back(fmt::format("removed {} {}", old.name, label(old)));
    } else if (now->sha256 != old.sha256) {
      lines.push_back(fmt::format("changed {} {} -> {}", old.name, label(old), label(*now)));
    }
  }
  for (const Archive& now : after.archives) {
    if (twin(before.archives, now) == before.archives.end())
      lines.push_back(fmt::format("added {} {}", now.name, label(now)));
  }
  return lines;
}

}  // namespace provision

#include "source/partial_download.hpp"

#include "base/hash.hpp"
#include "catalog/components.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

// One more HTTP request costs about as much time as this many bytes.
constexpr uint64_t smallest_gap = uint64_t{32} << 10;
constexpr uint64_t least_percent_saved = 2;

}  // namespace

std::vector<Gap> PartialDownload::gaps() const {
  std::vector<Gap> all;
  for (size_t i = 1; i < ranges.size(); ++i)
    all.push_back({{ranges[i - 1].until, ranges[i].from}, decoded_between.at(i - 1)});
  return all;
}

std::string PartialDownload::id() const { return sha256_of(to_json(*this).dump()).substr(0, 32); }

Json to_json(const PartialDownload& partial) {
  Json ranges = Json::array();
  for (const ByteRange& range : partial.ranges) ranges.push_back({range.from, range.until});
  return {{"rules", partial.rules},
          {"ranges", ranges},
          {"decoded_between", partial.decoded_between},
          {"sha256", partial.sha256}};
}

PartialDownload partial_from_json(const Json& json) try {
  if (json.at("ranges").size() > max_partial_ranges) return {};
  PartialDownload partial{json.at("rules").get<int>(),
                          {},
                          json.at("decoded_between").get<std::vector<uint64_t>>(),
                          text_at(json, "sha256")};
  for (const Json& range : json.at("ranges"))
    partial.ranges.push_back({range.at(0).get<uint64_t>(), range.at(1).get<uint64_t>()});
  return to_json(partial) == json ? partial : PartialDownload();
} catch (const Json::exception&) {
  return {};
}

bool may_be_partial(const Archive& archive) {
  // The saved result of a trial compile is keyed by the hashes of nvcc's archives, so those
  // archives must always be verified whole.
  const auto is_core = [](const std::string& name) {
    const Component* component = find_component(name);
    return component != nullptr && component->role == Component::Role::core;
  };
  return (archive.from<RedistArchive>() != nullptr || archive.from<Wheel>() != nullptr) &&
         archive.size && !is_kept_whole(archive) &&
         std::ranges::none_of(archive.components, is_core);
}

bool has_valid_ranges(const Archive& archive) {
  if (!archive.partial) return false;
  const auto& [rules, ranges, decoded_between, sha256] = *archive.partial;
  const auto is_empty = [](const ByteRange& range) { return range.until <= range.from; };
  const auto touch = [](const ByteRange& first, const ByteRange& next) {
    return next.from <= first.until;
  };
  return ranges.size() == decoded_between.size() + 1 && is_sha256(sha256) &&
         ranges.front().from == 0 && ranges.back().until == archive.size &&
         std::ranges::none_of(ranges, is_empty) &&
         std::ranges::adjacent_find(ranges, touch) == ranges.end();
}

const PartialDownload* usable_partial(const Archive& archive) {
  return archive.partial && archive.partial->rules == layout_rules && has_valid_ranges(archive) &&
                 may_be_partial(archive)
             ? &*archive.partial
             : nullptr;
}

std::optional<PartialDownload> plan_partial_download(Blob& file, std::vector<Gap> gaps) {
  std::erase_if(gaps, [](const Gap& gap) { return gap.bytes.size() < smallest_gap; });
  std::ranges::stable_sort(
      gaps, [](const Gap& a, const Gap& b) { return a.bytes.size() > b.bytes.size(); });
  gaps.resize(std::min(gaps.size(), max_partial_ranges - 1));
  std::ranges::sort(gaps, [](const Gap& a, const Gap& b) { return a.bytes.from < b.bytes.from; });

  PartialDownload partial{layout_rules, {{0, file.size()}}, {}, ""};
  for (const Gap& gap : gaps) {
    partial.ranges.back().until = gap.bytes.from;
    partial.ranges.push_back({gap.bytes.until, file.size()});
    partial.decoded_between.push_back(gap.decoded_size);
  }
  if (bytes_in_all(partial.ranges) * 100 > file.size() * (100 - least_percent_saved))
    return std::nullopt;
  JoinedBlob joined(file, partial.ranges);
  partial.sha256 = digest_of(joined);
  return partial;
}

}  // namespace provision

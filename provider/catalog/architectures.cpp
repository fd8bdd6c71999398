#include "catalog/architectures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "catalog/series.hpp"

namespace provision {
namespace {

bool is_architecture_keyword(const Strings& words) {
  return words.size() == 1 && contains(Strings{"all", "all-major", "native"}, words[0]);
}

Architecture parse_architecture(const std::string& word) {
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const size_t dash = std::min(word.find('-'), word.size());
  const std::string suffix = word.substr(digits, dash - digits);
  const std::string kind = word.substr(dash);
  if (digits < 2 || digits > 3 || !contains(Strings{"", "a", "f"}, suffix) ||
      !contains(Strings{"", "-real", "-virtual"}, kind)) {
    throw Error(Error::Kind::usage, "'" + word + "' is not an architecture",
                "architectures are written as in CMAKE_CUDA_ARCHITECTURES",
                "write a list such as 75;86-real;90a (86 for sm_86 or 8.6), or one of native, all, "
                "all-major");
  }
  return {std::stoi(word), suffix, kind != "-virtual", kind != "-real"};
}

// Machine code for each number, plus PTX of the newest for future GPUs.
Architectures with_newest_ptx(const std::vector<int>& numbers) {
  Architectures list;
  for (const int number : numbers) list.push_back({number, "", true, number == numbers.back()});
  return list;
}

// Machine code also runs on later minor versions, so the lowest of each major covers that major.
std::vector<int> lowest_of_each_major(const std::vector<int>& numbers, int from) {
  std::vector<int> lowest;
  for (const int number : numbers) {
    if (number >= from && (lowest.empty() || lowest.back() / 10 != number / 10))
      lowest.push_back(number);
  }
  return lowest;
}

Architectures native_architectures(std::vector<int> gpus, const Series& series) {
  if (gpus.empty()) {
    throw Error(
        "cannot build for ARCHITECTURES native", "no GPU is visible on this machine",
        "name the architectures, as in ARCHITECTURES 80 90, or leave them out for the default");
  }
  std::ranges::sort(gpus);
  Architectures list;
  for (const int gpu : gpus) {
    Architecture best{gpu, "", true, false};
    for (const int number : series.architectures) {
      if (number <= gpu) best = {number, "", number / 10 == gpu / 10, number / 10 != gpu / 10};
    }
    if (list.empty() || list.back().number != best.number) list.push_back(best);
    list.back().ptx |= best.ptx;
  }
  return list;
}

void require_supported(const Architecture& architecture, const Version& cuda) {
  const Series& series = series_of(cuda);
  const auto offers = [&](const Series& candidate) {
    const Version suffix_since = architecture.suffix == "f" ? Version({12, 9}) : Version({12, 0});
    return contains(candidate.architectures, architecture.number) &&
           (architecture.suffix.empty() ||
            (architecture.number >= (architecture.suffix == "f" ? 100 : 90) &&
             candidate.version >= suffix_since));
  };
  // For a release newer than the catalog, let nvcc decide.
  if (offers(series) ||
      (!is_known_series(cuda) && architecture.number >= series.architectures.front()))
    return;

  Versions able;
  for (const Series& candidate : all_series()) {
    if (offers(candidate)) able.push_back(candidate.version);
  }
  throw Error(
      fmt::format("CUDA {} cannot build for sm_{}{}", cuda.first(2).str(), architecture.number,
                  architecture.suffix),
      fmt::format("it builds for {}", fmt::join(series.architectures, ", ")),
      "choose among those" + (able.empty() ? ""
                                           : fmt::format(", or use a VERSION from {} to {}",
                                                         able.front().str(), able.back().str())));
}

}  // namespace

std::string Architecture::str() const {
  return fmt::format("{}{}{}", number, suffix, !ptx ? "-real" : !machine_code ? "-virtual" : "");
}

std::string Architecture::nvcc_flag() const {
  const std::string name = std::to_string(number) + suffix;
  Strings code;
  if (machine_code) code.push_back("sm_" + name);
  if (ptx) code.push_back("compute_" + name);
  return fmt::format("--generate-code=arch=compute_{},code=[{}]", name, join(code, ","));
}

bool Architecture::runs_natively_on(int capability) const {
  return machine_code && (suffix == "a" ? number == capability
                                        : number / 10 == capability / 10 && number <= capability);
}

bool Architecture::compiles_at_load_on(int capability) const {
  return ptx && (suffix.empty() ? number <= capability
                                : Architecture{number, suffix}.runs_natively_on(capability));
}

void check_architecture_words(const Strings& words) {
  if (is_architecture_keyword(words)) return;
  for (const std::string& word : words) parse_architecture(word);
}

Architectures resolve_architectures(const Strings& words, const Version& cuda,
                                    const std::vector<int>& gpus) {
  const Series& series = series_of(cuda);
  constexpr int oldest_default = 60;
  if (words.empty())
    return with_newest_ptx(lowest_of_each_major(series.architectures, oldest_default));
  if (words == Strings{"all"}) return with_newest_ptx(series.architectures);
  if (words == Strings{"all-major"})
    return with_newest_ptx(lowest_of_each_major(series.architectures, 0));

  Architectures list;
  if (words == Strings{"native"}) {
    list = native_architectures(gpus, series);
  } else {
    for (const std::string& word : words) list.push_back(parse_architecture(word));
  }
  for (const Architecture& architecture : list) require_supported(architecture, cuda);
  return list;
}

Strings architecture_names(const Architectures& architectures) {
  Strings names;
  for (const Architecture& architecture : architectures) add_once(names, architecture.str());
  return names;
}

Strings architecture_flags(const Architectures& architectures) {
  Strings flags;
  for (const Architecture& architecture : architectures) add_once(flags, architecture.nvcc_flag());
  return flags;
}

Strings quick_architecture_flags(const Architectures& architectures) {
  int oldest = architectures.front().number;
  for (const Architecture& architecture : architectures)
    oldest = std::min(oldest, architecture.number);
  Strings flags;
  for (Architecture architecture : architectures) {
    // Machine code such as 90a can only be made from PTX with the same suffix.
    if (architecture.machine_code && architecture.suffix.empty()) {
      add_once(flags, fmt::format("--generate-code=arch=compute_{},code=sm_{}", oldest,
                                  architecture.number));
      architecture.machine_code = false;
    }
    if (architecture.machine_code || architecture.ptx) add_once(flags, architecture.nvcc_flag());
  }
  return flags;
}

}  // namespace provision

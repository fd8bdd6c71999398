#include "scan/cmake_variables.hpp"

#include <set>

#include "base/os.hpp"

namespace provision {
namespace {

// Without a limit, a loop that we cannot follow exactly could double a value forever.
constexpr size_t longest_cmake_value = size_t{1} << 20;

}  // namespace

CMakeVariables::Value CMakeVariables::find_in(Storage storage, const std::string& name) const {
  const std::pair key{storage, name};
  const auto layer = std::find_if(layers_.rbegin(), layers_.rend(),
                                  [&](const Layer& candidate) { return candidate.contains(key); });
  return layer == layers_.rend() ? Value() : layer->at(key);
}

CMakeVariables::Value CMakeVariables::find(const std::string& name) const {
  if (!is_known_value(name)) return unknown_text;
  for (const Storage storage : {Storage::scope, Storage::cache}) {
    if (Value value = find_in(storage, name)) return value;
  }
  return assumed_(name);
}

void CMakeVariables::set(const std::string& name, Value value, Storage storage) {
  if (value && value->size() > longest_cmake_value) value = unknown_text;
  layers_.back()[{storage, without_maybe_mark(name)}] = std::move(value);
}

std::string CMakeVariables::take_expanded(std::string_view& rest, int depth) const {
  std::string text;
  while (!rest.empty() && !(depth > 0 && rest.front() == '}')) {
    const bool is_reference =
        rest.starts_with("${") || rest.starts_with("$ENV{") || rest.starts_with("$CACHE{");
    if (is_reference && depth < max_scan_depth && text.size() <= longest_cmake_value) {
      const bool is_environments = rest.starts_with("$ENV");
      rest.remove_prefix(rest.find('{') + 1);
      const std::string name = take_expanded(rest, depth + 1);
      text += is_environments ? os::env(name) : get(name);
    } else if (rest.front() == '\\' && rest.size() > 1) {
      rest.remove_prefix(1);
      text += has_text("\n\rnt", rest.substr(0, 1)) ? ' ' : rest.front();
    } else {
      text += rest.front();
    }
    if (!rest.empty()) rest.remove_prefix(1);
  }
  return text;
}

std::string CMakeVariables::expand(std::string_view text) const { return take_expanded(text, 0); }

std::vector<CMakeWord> CMakeVariables::words_of(const CMakeCommand& command) const {
  using Quoting = CMakeArgument::Quoting;
  std::vector<CMakeWord> words;
  for (const auto& [text, quoting] : command.arguments) {
    if (quoting != Quoting::none) {
      words.push_back({quoting == Quoting::brackets ? text : expand(text), true});
      continue;
    }
    for (std::string& element : list_elements(expand(text))) words.push_back({std::move(element)});
  }
  return words;
}

CMakeVariables::Layer CMakeVariables::try_out(const std::function<void()>& work) {
  layers_.emplace_back();
  work();
  Layer layer = std::move(layers_.back());
  layers_.pop_back();
  return layer;
}

void CMakeVariables::in_new_scope(const std::function<void()>& work) {
  for (const auto& [key, value] : try_out(work)) {
    const auto& [storage, name] = key;
    if (storage != Storage::scope)
      set(name, value, storage == Storage::cache ? storage : Storage::scope);
  }
}

void CMakeVariables::merge(const std::vector<Layer>& branches) {
  std::set<Layer::key_type> keys;
  for (const Layer& branch : branches) {
    for (const auto& entry : branch) keys.insert(entry.first);
  }
  for (const auto& key : keys) {
    const auto& [storage, name] = key;
    Value before = find_in(storage, name);
    if (!before && storage != Storage::cache) before = find(name);
    std::vector<Value> outcomes;
    outcomes.reserve(branches.size());
    for (const Layer& branch : branches)
      outcomes.push_back(branch.contains(key) ? branch.at(key) : before);
    set(name, merged_value(outcomes), storage);
  }
}

}  // namespace provision

#pragma once

#include <functional>
#include <vector>

#include "base/json.hpp"
#include "base/os.hpp"
#include "source/pin.hpp"
#include "source/request.hpp"

namespace provision {

struct LockEntry {
  Request request;
  Pin pin;
};

// cuda-provision.lock. docs/formats.md describes it.
struct Lock {
  static constexpr int format = 1;

  std::vector<LockEntry> entries;

  [[nodiscard]] const LockEntry* find(const Request& request) const;
  void put(const LockEntry& entry);

  [[nodiscard]] std::string text() const;
  static Lock parse(std::string_view text, const std::string& name);

  // Empty when there is no file.
  static Lock read(const Path& file);
  // Reads, changes and writes it while other writers wait. An unchanged lock is not rewritten.
  static void edit(const Path& file, const std::function<void(Lock&)>& change);
};

Json to_json(const Archives& archives);
Json to_json(const LockEntry& entry);
// These throw Json::exception or Error on what is not well formed.
Archives archives_from_json(const Json& list);
LockEntry entry_from_json(const Json& entry);

// What differs, a line for each change.
Strings describe_changes(const Pin& before, const Pin& after);

}  // namespace provision

#pragma once

// A request with its pin, and their JSON. Here each entry carries its own archives, as in a
// prefix's record, in the store, and in a lock of format 1.

#include "base/json.hpp"
#include "source/pin.hpp"
#include "source/request.hpp"

namespace provision {

struct LockEntry {
  Request request;
  Pin pin;
};

// Of the components or the archives of one entry.
constexpr size_t max_entry_items = 1000;

Json to_json(const Archive& archive);
Json to_json(const Archives& archives);
Json to_json(const Request& request);
Json to_json(const LockEntry& entry);

// These throw Json::exception or Error on what is not well formed.
Archive archive_from_json(const Json& item);
Archives archives_from_json(const Json& list);
Request request_from_json(const Json& asked, const std::string& platform);
LockEntry entry_from_json(const Json& entry);

[[noreturn]] void throw_damaged(const std::string& cause);

// cuda_version, and the like for each product that has a keyword, as the commands print them.
Json version_keys(const Pin& pin);

}  // namespace provision

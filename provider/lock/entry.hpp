// A lock entry is a request with its pin. This file converts entries to and from JSON in which each
// lists its archives in full, as provision.json, the store and lock format 1 do.

#pragma once

#include "base/json.hpp"
#include "source/pin.hpp"
#include "source/request.hpp"

namespace provision {

struct LockEntry {
  Request request;
  Pin pin;
};

// The most components or archives that one entry may have.
constexpr size_t max_entry_items = 1000;

Json to_json(const Archive& archive);
Json to_json(const Archives& archives);
Json to_json(const Request& request);
Json to_json(const LockEntry& entry);

// These throw Json::exception or Error on malformed input.
Archive archive_from_json(const Json& item);
Archives archives_from_json(const Json& list);
Request request_from_json(const Json& asked, const std::string& platform);
LockEntry entry_from_json(const Json& entry);

[[noreturn]] void throw_damaged(const std::string& cause);

// The keys cuda_version, cudnn_version and so on, for the commands' JSON output.
Json version_keys(const Pin& pin);

}  // namespace provision

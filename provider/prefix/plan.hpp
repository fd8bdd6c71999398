// Works out which files and links a prefix should hold, without touching the disk.

#pragma once

#include <map>

#include "store/add_archives.hpp"

namespace provision {

// A plan maps each path in a folder to one of these. `origin` is the file in the store.
struct PlannedFile {
  FileRecord record;
  Path origin{};
};

using Plan = std::map<std::string, PlannedFile>;

void plan_file(Plan& plan, const std::string& name, PlannedFile file);
void plan_link(Plan& plan, const std::string& name, const std::string& target);
bool plan_has_folder(const Plan& plan, const std::string& folder);

// Puts the archives' files at their paths in a prefix, with those links whose targets are kept.
// Archives that are placed whole are left out.
Plan place_files(const std::vector<StoredArchive>& stored, const Pin& pin,
                 const Platform& platform);

// Plans the whole prefix. In a cross build, `tools` are the build machine's archives, whose
// programs replace the target's. Throws if a required file is missing, or has another version than
// the pin.
Plan plan_prefix(const std::vector<StoredArchive>& stored, const std::vector<StoredArchive>& tools,
                 const Pin& pin, const Platform& platform);

// The component's required files that the plan lacks.
Strings missing_files(const Plan& plan, const std::string& component, bool windows);

}  // namespace provision

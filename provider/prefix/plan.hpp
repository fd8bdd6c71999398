#pragma once

#include <map>

#include "store/intake.hpp"

namespace provision {

// What a folder is to hold, by path. A file comes from `origin` in the store.
struct Planned {
  Record record;
  Path origin{};
};

using Plan = std::map<std::string, Planned>;

void plan_file(Plan& plan, const std::string& name, Planned file);
void plan_link(Plan& plan, const std::string& name, const std::string& target);
bool plan_has_folder(const Plan& plan, const std::string& folder);

// The archives' files at their places in a prefix, with the links between them that still hold.
// It leaves out the trees that are placed whole.
Plan place_files(const std::vector<Stored>& stored, const Pin& pin, const Platform& platform);

// The whole prefix. For a cross build, `tools` are the build machine's archives, whose programs
// replace the target's. Throws if a required file is missing, or of another version than the pin.
Plan plan_prefix(const std::vector<Stored>& stored, const std::vector<Stored>& tools,
                 const Pin& pin, const Platform& platform);

// The component's required files that the plan lacks.
Strings missing_files(const Plan& plan, const std::string& component, bool windows);

}  // namespace provision

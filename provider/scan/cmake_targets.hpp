// The targets of a CMake project: what each links to, and which sources it compiles with which
// flags.

#pragma once

#include <deque>

#include "scan/cmake_variables.hpp"
#include "scan/includes.hpp"

namespace provision {

class CMakeTargets {
 public:
  // Where a command is called from, and whether that place is reached.
  struct CallSite {
    Path file;
    Path source_folder;
    Tristate is_reached;
  };

  explicit CMakeTargets(bool for_windows) : for_windows_(for_windows) {}

  // Returns false if the command is not about targets.
  bool run(const std::string& name, const Strings& arguments, const CallSite& site);
  // Handles a command that we do not know, such as pybind11_add_module(). If it seems to compile
  // something, its sources and libraries count.
  void run_unknown(const std::string& name, const Strings& arguments, const CallSite& site);
  // After this call, any target name may exist.
  void note_unread_dependency() { has_unread_dependency_ = true; }

  // Runs `work` for a subdirectory, whose settings apply to its own targets and subdirectories.
  void in_new_folder(const std::function<void()>& work);
  void add_folder_flags(const std::string& flags, const CallSite& site);

  [[nodiscard]] Tristate has(const std::string& name) const;

  void report(IncludeScanner& includes, Uses& uses) const;

 private:
  enum class Kind { source, header, library, definition, include_folder, flag };
  struct Item {
    Kind kind;
    std::string text;
    Tristate certainty;
    Path file;
    Path source_folder;
  };
  using Items = std::vector<Item>;
  struct Target {
    Tristate exists = Tristate::no;
    bool is_built = false;  // false for imported, alias and interface targets
    const Items* folder_items = nullptr;
    Items own;
    Items passed_on;
  };

  [[nodiscard]] Items items_of(Kind kind, const std::string& list, const CallSite& site) const;
  Target& add_target(const std::string& name, bool is_built, const CallSite& site);
  void add_to_target(const std::string& name, Kind kind, const std::string& list,
                     const CallSite& site);
  void set_property(const std::string& target, const std::string& property,
                    const std::string& value, const CallSite& site);
  void set_properties(const std::string& command, const Strings& arguments, const CallSite& site);
  void gather(const Items& items, Tristate certainty, std::map<std::string, Tristate>& visited,
              Compilation& compilation, Uses& uses, int depth) const;

  bool for_windows_;
  bool has_unread_dependency_ = false;
  std::map<std::string, Target> targets_;
  std::deque<Items> folders_{1};
  Items* folder_ = &folders_.front();
};

}  // namespace provision

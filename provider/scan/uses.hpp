#pragma once

// The components that a project has been seen to use, and the names by which a project means them.

#include <map>

#include "base/os.hpp"
#include "catalog/components.hpp"
#include "scan/truth.hpp"

namespace provision {

struct Use {
  Truth certainty = Truth::no;  // `no` for one that the project looks for and can do without
  Path file{};                  // where it was seen
};

class Uses {
 public:
  // `component` is as a pin lists it, and may be empty. The most certain use is kept.
  void add(const std::string& component, Truth certainty, const Path& file);
  [[nodiscard]] const std::map<std::string, Use>& all() const { return uses_; }

 private:
  std::map<std::string, Use> uses_;
};

// What a reader of build files is told.
struct ScanSettings {
  Path project;
  Path build_folder{};
  StringMap options{};  // the build system's, as after -D
  bool for_windows = false;
  Version cuda{};   // as far as the request says
  Strings named{};  // the components that the request names itself

  // Whether a lookup finds the component. One that the project can do without finds it where a
  // source has it. But NCCL and the like serve only some machines, so they must be required or
  // named.
  [[nodiscard]] Truth lookup_finds(const std::string& component, bool is_required) const;
};

// These give a component as a pin lists it, or nothing for a name that is no component's.
// For CUDA::cublas_static, -lcudnn, libnccl.so and the like.
std::string component_of_library(const std::string& spelling);
// For the name in an #include.
std::string component_of_header(const std::string& name);
// For a package's name, as in find_package(cuDNN).
std::string component_of_package(const std::string& name);
std::string component_of_program(const std::string& name);

bool is_compiled_source(const Path& file);
// Empty if it is absent, or too large to have been written by hand.
std::string read_project_file(const Path& file);

}  // namespace provision

// The components that a scan found in a project, and the mapping from library, header and package
// names to components.

#pragma once

#include <map>

#include "base/os.hpp"
#include "catalog/components.hpp"
#include "scan/tristate.hpp"

namespace provision {

struct Use {
  Tristate certainty = Tristate::no;  // `no` for an optional lookup that we leave unsatisfied
  Path file{};                        // where it was seen
};

class Uses {
 public:
  // `component` is the name in a pin. An empty one is ignored. The most certain use of each
  // component is kept.
  void add(const std::string& component, Tristate certainty, const Path& file);
  [[nodiscard]] const std::map<std::string, Use>& all() const { return uses_; }

 private:
  std::map<std::string, Use> uses_;
};

// The inputs of a scan.
struct ScanSettings {
  Path project;
  Path build_folder{};
  StringMap options{};  // the build system's, as after -D
  bool for_windows = false;
  Version cuda{};   // as precise as the request has it
  Strings named{};  // the components that the request names itself

  // Whether a lookup finds the component. An optional lookup finds it if a source has it. NCCL and
  // the like are only useful on some machines, so they are found only if required or named in the
  // request.
  [[nodiscard]] Tristate lookup_finds(const std::string& component, bool is_required) const;
};

// These return the component's name in a pin, or an empty string if the name belongs to no
// component.
// The first is for CUDA::cublas_static, -lcudnn, libnccl.so and the like.
std::string component_of_library(const std::string& spelling);
// For the name in an #include.
std::string component_of_header(const std::string& name);
// For a package's name, as in find_package(cuDNN).
std::string component_of_package(const std::string& name);
std::string component_of_program(const std::string& name);

bool is_compiled_source(const Path& file);
// Returns an empty string if the file is absent, or too large to be hand-written.
std::string read_project_file(const Path& file);

}  // namespace provision

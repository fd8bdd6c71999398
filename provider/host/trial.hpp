// The trial compile: nvcc compiles a small file to show whether it really accepts a host compiler.

#pragma once

#include <functional>

#include "base/process.hpp"
#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

// Runs the toolkit's nvcc in `folder` with that host compiler, ignoring toolkit settings in the
// environment.
ProcessResult run_nvcc(const Toolkit& toolkit, const HostCompiler& compiler,
                       const Strings& arguments, const Path& folder);

// The most informative line of a failed compile.
std::string first_compile_error(const ProcessResult& outcome);

// Why nvcc does not accept a compiler.
struct Rejection {
  std::string message;
  bool in_c_library = false;  // the error is in the C library's headers, so older ones may work
};

// Whether an error in nvcc's output is in a C library header, or conflicts with one.
bool fails_in_c_library(const std::string& output, const Path& toolkit_root);

// An id that is the same for all pins with the same nvcc.
std::string toolkit_id_of(const Installation& installation);
// The part of a pin that nvcc needs to compile: the core components and their archives.
Pin core_pin(const Pin& pin, const Platform& platform);

// prepare_kernel_compile writes the smoke test's kernel source into `folder`, and returns the nvcc
// arguments that compile it to `kernel_object`.
constexpr const char* kernel_object = os::windows ? "trial.obj" : "trial.o";
Strings prepare_kernel_compile(const Version& cuda, const Architectures& architectures,
                               const Path& folder);
// The name under which a trial compile saves that object, for the smoke test to reuse.
std::string saved_kernel_name(const Installation& installation, const HostCompiler& compiler);

// Runs trial compiles, and saves their results.
class TrialCompile {
 public:
  // `toolkit` is only called when a compile is needed.
  TrialCompile(std::function<Toolkit()> toolkit, const Installation& installation, Path work_folder,
               SavedResults& saved_results)
      : toolkit_(std::move(toolkit)),
        installation_(installation),
        work_folder_(std::move(work_folder)),
        saved_results_(saved_results) {}

  // Returns nothing if nvcc accepts the compiler. Throws if the toolkit itself is broken.
  std::optional<Rejection> rejection_of(const HostCompiler& compiler);
  [[nodiscard]] const Path& work_folder() const { return work_folder_; }

 private:
  std::function<Toolkit()> toolkit_;
  const Installation& installation_;
  Path work_folder_;
  SavedResults& saved_results_;
};

}  // namespace provision

#include "guard/step.hpp"

#include "base/elf.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "guard/binaries.hpp"
#include "guard/dependencies.hpp"
#include "guard/environment.hpp"
#include "guard/redirect.hpp"

namespace provision {
namespace {

void refuse_findings(const PinRules& rules, const std::string& step, const Findings& findings) {
  if (findings.empty()) return;
  const Finding& first = findings.front();
  const char* verb = first.kind == Finding::Kind::header    ? "it reads "
                     : first.kind == Finding::Kind::library ? "it takes in "
                                                            : "";
  throw Error(
      step + " uses another toolkit than the pinned " + rules.title,
      verb + first.what +
          (findings.size() > 1 ? ", and " + std::to_string(findings.size() - 1) + " more" : ""),
      first.hint);
}

void add_finding(Findings& findings, const std::optional<Finding>& finding) {
  if (finding) findings.push_back(*finding);
}

// Detects a host compiler that was started by another toolkit's nvcc, which sets _HERE_ to its own
// folder.
Findings check_calling_nvcc(const FileClassifier& classifier, const Strings& words) {
  const Path nvcc = Path(os::env("_HERE_")) / "nvcc";
  if (!(contains(words, "-D__NVCC__") || contains(words, "__NVCC__")) ||
      !classifier.is_foreign_nvcc(nvcc))
    return {};
  return {{Finding::Kind::compiler, "it was started by " + nvcc.string(),
           "have the build run plain `nvcc` or $CUDACXX, or give it the pin's folder, which is in "
           "$CUDA_HOME, "
           "as in `make NVCC=nvcc CUDA_PATH=$CUDA_HOME`. If a sub-build remembers that nvcc, "
           "delete its folder"}};
}

Findings check_inputs(const FileClassifier& classifier, const std::vector<Path>& files) {
  Findings findings;
  for (const Path& file : files) {
    if (classifier.component_of_library_file(file.filename().string()) != nullptr) {
      auto finding = classifier.check_library(file);
      if (finding && !is_file(file))
        finding->what = file.filename().string() + ", which the pin does not have";
      add_finding(findings, finding);
    } else if (!has_text(file.filename().string(), ".so")) {
      append(findings, check_device_code(classifier, file));
    }
  }
  return findings;
}

Findings check_headers(const FileClassifier& classifier, const Path& dependency_file) {
  Findings findings;
  for (const auto& [output, inputs] :
       parse_dependency_file(is_file(dependency_file) ? read_file(dependency_file) : "")) {
    for (const std::string& input : inputs) add_finding(findings, classifier.check_header(input));
  }
  return findings;
}

// An indirectly needed library is only reported if it would be loaded alongside another version
// from the pin.
Findings check_loading(const FileClassifier& classifier, const Path& output) {
  Findings findings;
  for (const NeededLibrary& library : toolkit_libraries_needed_by(classifier, output)) {
    const bool is_second_of_its_kind = !classifier.pins_counterpart(library.soname).empty() &&
                                       !is_file(classifier.rules().runtime / library.soname);
    if (library.needed_by == output || is_second_of_its_kind)
      add_finding(findings, check_needed_library(classifier, library));
  }
  return findings;
}

bool lacks_pins_run_path(const FileClassifier& classifier, const Path& output) {
  const PinRules& rules = classifier.rules();
  if (rules.is_in_usr()) return false;
  const std::vector<NeededLibrary> libraries = toolkit_libraries_needed_by(classifier, output);
  return std::ranges::any_of(libraries, [&](const NeededLibrary& library) {
    if (library.needed_by != output || !is_file(rules.runtime / library.soname)) return false;
    const bool is_pins = classifier.is_pins_library(library.found);
    // An external toolkit's libraries may be left for the system's loader to find.
    return rules.is_external() ? !library.found.empty() && !is_pins
                               : !is_pins || !library.is_certain;
  });
}

bool run_path_names_pin(const PinRules& rules, const Path& output) {
  FileBlob blob(output);
  return has_text(read_elf_needs(blob).run_path, (rules.folder / "preload").string());
}

class GuardedStep {
 public:
  GuardedStep(const FileClassifier& classifier, const Command& given)
      : classifier_(classifier),
        command_(given),
        expanded_(with_response_files(given.words)),
        shape_(shape_of(expanded_)) {
    const Strings changed =
        with_paths_as_separate_words(classifier.rules(), redirected(classifier, expanded_, shape_));
    if (changed != expanded_) command_.words = expanded_ = changed;
  }
  GuardedStep(const GuardedStep&) = delete;
  GuardedStep& operator=(const GuardedStep&) = delete;
  ~GuardedStep() {
    std::error_code never_written;
    if (!own_dependency_file_.empty()) fs::remove(own_dependency_file_, never_written);
  }

  int run() {
    refuse(check_calling_nvcc(classifier_, expanded_));
    if (shape_.links || shape_.tool == StepShape::Tool::archiver) prepare_inputs();
    ask_for_dependencies();
    // The input comes from stdin, so the link could not be repeated. Add the run path now.
    if (shape_.links && contains(expanded_, "-"))
      command_.words = with_pins_run_path(classifier_.rules(), command_.words, shape_);
    if (shape_.dependency_file.empty() && !shape_.links) return exec_process(command_);
    if (const int status = run_attached(command_); status != 0) return status;
    discard_and_refuse(check_headers(classifier_, shape_.dependency_file));
    if (!shape_.links || !is_file(shape_.output)) return 0;
    // Only now do we know whether the output needs a toolkit library at all.
    if (const int status = link_again_for_run_path(); status != 0) return status;
    discard_and_refuse(check_loading(classifier_, shape_.output));
    return 0;
  }

 private:
  void prepare_inputs() {
    const std::vector<Path> inputs = linked_files(classifier_, expanded_);
    refuse(check_inputs(classifier_, inputs));
    if (shape_.links && any_needs_cuda(classifier_, inputs))
      command_.words = with_pins_indirect_libraries(classifier_.rules(), command_.words, shape_);
  }

  int link_again_for_run_path() {
    if (!lacks_pins_run_path(classifier_, shape_.output)) return 0;
    // A run path entry that we add would stay in the installed program, so first try with the
    // build's own entry.
    if (run_path_names_pin(classifier_.rules(), shape_.output)) {
      command_.words = with_dt_rpath(command_.words, shape_);
      if (const int status = run_attached(command_); status != 0) return status;
      if (!lacks_pins_run_path(classifier_, shape_.output)) return 0;
    }
    command_.words = with_pins_run_path(classifier_.rules(), command_.words, shape_);
    return run_attached(command_);
  }

  // Adds -MD to a compile that writes no dependency file, as is usual in a hand-written Makefile.
  void ask_for_dependencies() {
    std::error_code none;
    const bool is_proper = shape_.tool == StepShape::Tool::compiler_proper;
    if (shape_.sources == 0 || shape_.asks_for_dependencies ||
        !(is_proper || shape_.tool == StepShape::Tool::gcc_or_clang))
      return;
    const Path folder = fs::temp_directory_path(none);
    if (none || !os::can_write(folder)) return;
    shape_.dependency_file = own_dependency_file_ =
        folder / ("cuda-provision-" + random_id() + ".d");
    append(command_.words, is_proper ? Strings{"-MD"} : Strings{"-MD", "-MF"});
    command_.words.push_back(own_dependency_file_.string());
  }

  void refuse(const Findings& findings) const {
    if (findings.empty()) return;
    const bool has_named_output =
        !shape_.output.empty() && shape_.tool != StepShape::Tool::compiler_proper;
    const auto source = std::ranges::find_if(expanded_, is_source_file);
    const std::string subject = has_named_output            ? shape_.output.string()
                                : source != expanded_.end() ? *source
                                                            : "";
    const std::string what = subject.empty()
                                 ? "a run of " + Path(command_.words.front()).filename().string()
                                 : (shape_.links ? "the link of " : "the compile of ") + subject;
    refuse_findings(classifier_.rules(), what, findings);
  }

  // The output is deleted, because Make would treat it as up to date.
  void discard_and_refuse(const Findings& findings) const {
    if (!findings.empty() && os::info(shape_.output).kind == os::FileInfo::Kind::file)
      fs::remove(shape_.output);
    refuse(findings);
  }

  const FileClassifier& classifier_;
  Command command_;
  Strings expanded_;
  StepShape shape_;
  Path own_dependency_file_;
};

}  // namespace

int run_guarded(const FileClassifier& classifier, Strings words) {
  // CMake learns the compiler's built-in folders from this compile, and later omits them from
  // commands.
  const bool is_cmakes_probe = std::ranges::any_of(
      words, [](const std::string& word) { return has_text(word, "CompilerABI."); });
  const StringMap changes = pinned_environment(
      classifier, os::environment(), is_cmakes_probe ? BuildPhase::probe : BuildPhase::step);
  // By itself, Clang searches /usr/local/include before the toolkit.
  if (is_cmakes_probe && !classifier.rules().is_in_usr() &&
      std::ranges::any_of(words, [](const auto& word) { return word.starts_with("--cuda-path="); }))
    append(words, {"-isystem", classifier.rules().include.string()});
  const Command command{std::move(words), changes};
  // The checks understand only GCC-style command lines and ELF files, so Windows gets just the
  // environment.
  return is_cmakes_probe || os::windows ? exec_process(command)
                                        : GuardedStep(classifier, command).run();
}

void check_output(const FileClassifier& classifier, const Path& output) {
  if (!is_file(output)) return;
  const std::string start = read_file(output, 512);
  const bool is_compiled = start.starts_with(elf::magic) || start.starts_with("!<arch>") ||
                           glob_match_any({"*.ptx", "*.fatbin"}, output.string());
  if (!is_compiled || classifier.is_allowed(output) || classifier.is_pins_library(output)) return;
  Findings findings = check_device_code(classifier, output);
  append(findings, check_loading(classifier, output));
  // Delete it, or a second build would find it up to date and skip the check.
  if (!findings.empty()) fs::remove(output);
  refuse_findings(classifier.rules(), "the command that makes " + output.string(), findings);
}

}  // namespace provision

// The guard is a small program in each prefix. The build runs it before each step, to keep other
// toolkits out.
//
//   guard run [NAME=VALUE]... COMMAND...   runs one compile, link or archiver
//   guard meson VARIABLE DEFAULT WORDS...  the same, with the compiler Meson would have chosen
//   guard environment                      prints CMake code that sets up a configure
//   guard commands [OUTPUT]                prints shell code that sets up a custom command
//   guard check DATE OUTPUT                checks that command's output, unless it has that date
//   guard dlls FOLDER...                   puts the pin's DLLs there; @FILE lists folders

#include <cstdio>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "guard/command_line.hpp"
#include "guard/dlls.hpp"
#include "guard/environment.hpp"
#include "guard/step.hpp"

namespace provision {
namespace {

// Applies leading NAME=VALUE words, which a launcher that was written for a shell may have.
void take_assignments(Strings& words) {
  const auto is_assignment = [](const std::string& word) {
    const size_t equals = word.find('=');
    return equals != std::string::npos && equals > 0 && word.find_first_of("/-.") > equals;
  };
  for (; words.size() > 1 && is_assignment(words.front()); words.erase(words.begin()))
    os::set_env(words.front().substr(0, words.front().find('=')),
                text_after(words.front(), "=", ""));
}

// Our machine file overrides CC and CXX, so the guard must honour them itself. Meson reads them
// only at setup, so the first compile, which runs in meson-private, saves their value for the
// build.
Strings with_mesons_compiler(const Strings& words) {
  const std::string& variable = words.at(0);
  const std::string note = "cuda-provision-" + variable;
  const Path folder = fs::current_path();
  std::string compiler = os::env(variable);
  if (folder.filename() == "meson-private") {
    if (!is_file(note) || !is_file("coredata.dat")) refresh_file(folder / note, compiler);
    compiler = read_file(note);
  }
  for (const Path& noted : {folder / "meson-private" / note, folder.parent_path() / note}) {
    if (is_file(noted)) compiler = read_file(noted);
  }
  Strings command = compiler.empty() ? Strings{words.at(1)} : split_arguments(compiler);
  if (compiler.empty() && !find_program("ccache").empty())
    command.insert(command.begin(), "ccache");
  command.insert(command.end(), words.begin() + 2, words.end());
  return command;
}

std::string cmake_code(const FileClassifier& classifier) {
  std::string code;
  for (const auto& [name, value] :
       pinned_environment(classifier, os::environment(), BuildPhase::configure))
    code += value.empty() ? "unset(ENV{" + name + "})\n"
                          : "set(ENV{" + name + "} " + cmake_quote(value) + ")\n";
  return code;
}

std::string shell_code(const FileClassifier& classifier, const Strings& outputs) {
  const PinRules& rules = classifier.rules();
  const StringMap changes = pinned_environment(classifier, os::environment(), BuildPhase::commands);
  std::string code;
  for (const auto& [name, value] : changes)
    code +=
        value.empty() ? "unset " + name + "\n" : "export " + name + "=" + shell_quote(value) + "\n";
  if (outputs.empty()) return code;
  const Path output = normal_path(outputs.front());
  const std::string check =
      join({shell_quote(guard_program(rules.folder).string()), "check",
            std::to_string(os::info(output).modified_ns), shell_quote(output.string())},
           " ");
  return code + "trap " + shell_quote(check + " || exit 1") + " EXIT\n";
}

int guard_main(const Path& program, const std::string& job, Strings words) {
  const Path folder = normal_path(program).parent_path().parent_path().parent_path();
  const PinRules rules = PinRules::parse(read_file(folder / guard_rules_file), folder);
  if (job == "run") take_assignments(words);
  const FileClassifier classifier(rules, allowed_paths());
  if (job == "run" && !words.empty()) return run_guarded(classifier, words);
  if (job == "meson") return run_guarded(classifier, with_mesons_compiler(words));
  if (job == "check") {
    if (std::to_string(os::info(words.at(1)).modified_ns) != words.at(0))
      check_output(classifier, words.at(1));
    return 0;
  }
  if (job == "dlls") {
    for (const std::string& target : with_response_files(words)) place_dlls(rules, target);
    return 0;
  }
  if (job != "environment" && job != "commands")
    throw Error("wrong use of the guard", "only the files of its own prefix run it",
                "run `cuda-provision --help`");
  return std::fputs(
             (job == "commands" ? shell_code(classifier, words) : cmake_code(classifier)).c_str(),
             stdout) < 0
             ? 1
             : 0;
}

}  // namespace
}  // namespace provision

int main(int argc, char** argv) try {
  return provision::guard_main(argv[0], argc > 1 ? argv[1] : "",
                               {argv + std::min(argc, 2), argv + argc});
} catch (const provision::Error& error) {
  std::fprintf(stderr, "cuda-provision: error: %s\n  cause: %s\n  hint: %s\n", error.what(),
               error.cause.c_str(), error.hint.c_str());
  return 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "cuda-provision: error: %s\n", problem.what());
  return 1;
}

// Defines the commands and their flags. This is the only file that uses CLI11.

#include "cli/parse.hpp"

#include <CLI/CLI.hpp>

#include "base/files.hpp"
#include "catalog/components.hpp"
#include "emit/shell.hpp"

namespace provision {
namespace {

// Accepts the same words as a CMake boolean.
bool switch_is_on(const char* variable) {
  const std::string word = lower(trim(os::env(variable)));
  if (contains(Strings{"", "0", "off", "no", "false", "n"}, word)) return false;
  if (contains(Strings{"1", "on", "yes", "true", "y"}, word)) return true;
  throw Error(Error::Kind::usage, std::string("cannot read ") + variable,
              "'" + word + "' is neither on nor off", "set it to 1 or 0");
}

void read_environment(Arguments& arguments) {
  Settings& settings = arguments.settings;
  settings.cache = os::env("CUDA_PROVISION_CACHE");
  settings.mirror = os::env("CUDA_PROVISION_MIRROR");
  settings.sources = split(os::env("CUDA_PROVISION_SOURCES"), ",;");
  settings.offline = switch_is_on("CUDA_PROVISION_OFFLINE");
  settings.locked = switch_is_on("CUDA_PROVISION_LOCKED");
  arguments.smoke = os::env("CUDA_PROVISION_SMOKE");
  arguments.use = os::env("CUDA_PROVISION_USE");
}

// A shell does not expand the ~ in --cache=~/store, and neither do the settings of CI services and
// IDEs.
template <typename Text>
void expand_home(Text& path) {
  const std::string text = Path(path).string();
  const std::string home = os::env(os::windows ? "USERPROFILE" : "HOME");
  if (!home.empty() && (text == "~" || text.starts_with("~/"))) path = home + text.substr(1);
}

void expand_home_in_paths(Arguments& arguments) {
  Settings& settings = arguments.settings;
  for (Path* path : {&settings.paths.project, &settings.paths.prefix_folder,
                     &settings.paths.lock_file, &settings.cache, &arguments.folder})
    expand_home(*path);
  for (std::string* path :
       {&settings.mirror, &arguments.use, &arguments.host_compiler, &arguments.cuda_compiler})
    expand_home(*path);
  for (std::string& path : arguments.archives) expand_home(path);
}

// Collects the build's options from -D flags, and from the file in which a module passes them.
void describe_build(Arguments& arguments) {
  BuildDescription& build = arguments.settings.build;
  build.folder = arguments.settings.paths.build_folder;
  const std::string& system = arguments.caller.empty() ? arguments.build_system : arguments.caller;
  if (!system.empty()) build.system = system == "meson" ? BuildSystem::meson : BuildSystem::cmake;
  append(arguments.definitions, split(read_if_present(arguments.definitions_file), "\n"));
  for (const std::string& definition : arguments.definitions) {
    if (!has_text(definition, "=")) {
      throw Error(Error::Kind::usage, "cannot read the option " + definition, "it has no value",
                  "write it as in -D USE_CUDNN=ON");
    }
    const std::string name = definition.substr(0, definition.find('='));
    // Strip a CMake type such as :BOOL. Any other colon separates a Meson subproject from its
    // option.
    const bool has_type = glob_match_any({"*:BOOL", "*:STRING", "*:PATH", "*:FILEPATH"}, name);
    build.options[name.substr(0, has_type ? name.rfind(':') : name.size())] =
        text_after(definition, "=", "");
  }
}

ProjectPaths::Lookup project_lookup(const Arguments& arguments, bool starts_a_project) {
  if (!arguments.caller.empty()) return ProjectPaths::Lookup::as_given;
  const bool is_bare = arguments.cuda.empty() && arguments.archives.empty() &&
                       arguments.settings.paths.project.empty();
  return is_bare && !starts_a_project ? ProjectPaths::Lookup::enclosing
                                      : ProjectPaths::Lookup::remembered;
}

// Wraps CLI11. Using only a few option types keeps its templates small, which speeds up the
// helper's first build.
class CommandLine {
 public:
  explicit CommandLine(Arguments& arguments) : arguments_(arguments) {
    app.set_version_flag("--version", "cuda-provision " PROVISION_VERSION);
    app.footer("Run `cuda-provision COMMAND --help` for its flags and examples.");
    add_output_flags(app);
  }

  CLI::App& add(const char* name, const char* summary, const char* examples,
                std::function<CommandOutput(const Arguments&)> action) {
    command_ = app.add_subcommand(name, summary);
    command_->footer("Examples:\n  cuda-provision " +
                     replace_all(examples, "\n", "\n  cuda-provision "));
    command_->callback([this, action = std::move(action)] {
      chosen = [action, &arguments = arguments_] { return action(arguments); };
    });
    add_output_flags(*command_);
    return *command_;
  }

  template <typename Text>
  CLI::Option* text(const std::string& name, Text& value, const char* shape,
                    const std::string& help) {
    return command_
        ->add_option_function<std::string>(
            name, [&value](const std::string& word) { value = word; }, help)
        ->type_name(shape);
  }

  // A flag that may be repeated. Its values replace those from the environment.
  CLI::Option* list(const char* name, Strings& values, const char* shape, const char* help) {
    return command_->add_option(name, values, help)->type_name(shape)->allow_extra_args(false);
  }

  CLI::Option* flag(const char* name, bool& value, const char* help) {
    return command_->add_flag(name, value, help);
  }

  void add_project_flags() {
    Settings& settings = arguments_.settings;
    text("--project", settings.paths.project, "DIR",
         "The project's folder (default: the current one; with no --cuda, also one above it)");
    text("--prefix", settings.paths.prefix_folder, "DIR",
         "The folder for the prefixes (default: as last used, else .cuda)");
    text("--lock-file", settings.paths.lock_file, "FILE",
         "Default: as last used, else cuda-provision.lock");
    text("--cache", settings.cache, "DIR", "The store [CUDA_PROVISION_CACHE]");
    text("--mirror", settings.mirror, "URL|DIR",
         "Stands for NVIDIA's server [CUDA_PROVISION_MIRROR]");
    list("--sources", settings.sources, "LIST",
         "Of nvidia, conda, pip, apt, in order [CUDA_PROVISION_SOURCES]");
    flag("--offline", settings.offline, "Use no network [CUDA_PROVISION_OFFLINE]");
    flag("--locked", settings.locked,
         "Fail rather than create or change the lock [CUDA_PROVISION_LOCKED]");
  }

  void add_request_flags() {
    text("--cuda", arguments_.cuda, "VERSION",
         "11.8, 11.8.0, 12, latest, auto or torch (default: the pin last used)");
    for (const Component* product : keyword_products()) {
      text("--" + product->name, arguments_.product_versions[product->name], "VERSION",
           "Short for --components " + product->name + "=VERSION: numbers, latest, auto or torch");
    }
    list("--components", arguments_.components, "LIST",
         "Such as cublas,cufft,nccl=2.27; all; or auto: those that the project uses");
    list("-D,--define", arguments_.definitions, "NAME=VALUE",
         "An option of the project's build, for auto and torch");
    list("--archive", arguments_.archives, "FILE",
         "An installer, archive or folder that you have; may be repeated");
    list("--platform", arguments_.platforms, "NAME",
         "The target, such as linux-sbsa or windows-x86_64");
    list("--architectures", arguments_.architectures, "LIST",
         "As CMAKE_CUDA_ARCHITECTURES, or native");
    text("--host-compiler", arguments_.host_compiler, "PATH",
         "The C++ compiler for nvcc (default: auto)");
    text("--cuda-compiler", arguments_.cuda_compiler, "PATH",
         "A Clang that compiles CUDA code (default: nvcc)");
    text("--smoke", arguments_.smoke, "MODE", "auto, required or off [CUDA_PROVISION_SMOKE]");
    text("--use", arguments_.use, "DIR",
         "Use this installed toolkit, and fetch nothing [CUDA_PROVISION_USE]");
    add_project_flags();
  }

  void add_selection_flags() {
    text("--root", arguments_.root, "DIR", "A prefix, as `list` shows it");
    add_request_flags();
  }

  [[nodiscard]] CommandFlags flags() const {
    CommandFlags all;
    for (const CLI::App* command : app.get_subcommands({})) {
      for (const CLI::Option* option : command->get_options()) {
        if (!option->get_lnames().empty() && !option->get_group().empty())
          all[command->get_name()].push_back("--" + option->get_lnames().front());
      }
    }
    return all;
  }

  CLI::App app{"Gives a project exactly the CUDA and cuDNN that it names, with no root.",
               "cuda-provision"};
  std::function<CommandOutput()> chosen;

 private:
  void add_output_flags(CLI::App& command) {
    command.add_flag("--json", arguments_.json, "Print the result as JSON");
    command.add_flag("-q,--quiet", arguments_.quiet, "Print only results, warnings and errors");
    command.add_flag("-v,--verbose", arguments_.verbose, "Say what is run, read and passed over");
    command.add_flag("--timings", arguments_.timings, "Say how long each step took");
  }

  Arguments& arguments_;
  CLI::App* command_ = nullptr;
};

CLI::Validator one_of(const Strings& words) {
  return {[words](const std::string& word) {
            return contains(words, word) ? "" : "'" + word + "' is none of " + join(words);
          },
          ""};
}

// Only our CMake and Meson modules pass these, so --help hides them.
void add_flags_for_modules(CommandLine& line, Arguments& arguments) {
  line.text("--caller", arguments.caller, "", "")->group("");
  line.text("--definitions", arguments.definitions_file, "", "")->group("");
  line.list("--seen", arguments.settings.build.components_seen, "", "")->group("");
  line.flag("--tell-unpinned", arguments.reports_unpinned, "")->group("");
  line.text("--target", arguments.target, "", "")->group("");
  line.text("--vs-version", arguments.msvc_limits.visual_studio, "", "")->group("");
  line.text("--vs-instance", arguments.msvc_limits.instance, "", "")->group("");
  line.text("--vs-toolset", arguments.msvc_limits.toolset, "", "")->group("");
}

void define_pinning_commands(CommandLine& line, Arguments& arguments) {
  line.add("install", "Fetch, check and install a toolkit, and write its toolchain files",
           "install --cuda 11.8 --cudnn 8.9\ninstall --cuda auto --components "
           "cublas,cufft\ninstall --archive cuda_10.2.89_440.33.01_linux.run",
           install_command);
  line.add_request_flags();
  line.text("--cxx", arguments.project_compiler, "PATH",
            "The project's C++ compiler, tried first (default: CXX)");
  line.text("--build-dir", arguments.settings.paths.build_folder, "DIR",
            "Takes the prefixes if the project is read-only");
  add_flags_for_modules(line, arguments);

  line.add("lock", "Resolve the request and write the lock; install nothing",
           "lock --cuda 12.9 --platform linux-x86_64,linux-sbsa,windows-x86_64\nlock --update",
           lock_command);
  line.flag("--update", arguments.update, "Resolve anew, and print what changed");
  line.flag("--prune", arguments.prune,
            "Drop the entries of all other requests than this, or the one last used");
  line.add_request_flags();

  line.add("init", "Write a first lock, and print the lines for the project",
           "init --cuda 12.9 --cudnn 9\ninit --build-system meson", init_command);
  line.text("--build-system", arguments.build_system, "NAME",
            "cmake or meson (default: what the project has)")
      ->check(one_of({"cmake", "meson"}));
  line.flag("--clangd", arguments.clangd, "Also write .clangd, so that editors read the pin");
  line.add_request_flags();
}

void define_reporting_commands(CommandLine& line, Arguments& arguments) {
  line.add("smoke", "Run the smoke test on every GPU",
           "smoke\nsmoke --cuda 12.9 --smoke required --json", smoke_command)
      .add_option("--skip-status", arguments.skip_status,
                  "The exit status when there is no GPU (default: 0)");
  line.add_selection_flags();

  line.add("doctor", "Say what this machine has, what it can run, and what is wrong", "doctor",
           doctor_command);
  line.add_project_flags();

  line.add("list", "Show the project's, the store's and the system's toolkits",
           "list\nlist --available --cuda 12", list_command);
  line.flag("--available", arguments.available, "Show those on offer instead");
  line.add_request_flags();
}

void define_shell_commands(CommandLine& line, Arguments& arguments) {
  line.add("env", "Print the commands that select a toolkit in a shell; eval them",
           "env --cuda 12.9\nenv --shell fish --use /usr/local/cuda\nenv --unset", env_command);
  line.text("--shell", arguments.shell, "NAME", "bash, zsh, sh, fish, powershell or cmd")
      ->check(one_of(shell_names()));
  line.flag("--unset", arguments.unset, "Restore the shell");
  line.add_selection_flags();

  line.add("exec", "Run one command with a toolkit selected",
           "exec -- nvcc --version\nexec --cuda 11.8 -- make", exec_command)
      .positionals_at_end();
  line.list("command", arguments.command, "", "The command and its arguments")
      ->required()
      ->allow_extra_args(true);
  line.add_selection_flags();
}

void define_maintenance_commands(CommandLine& line, Arguments& arguments) {
  line.add("verify", "Check the store and the prefixes against their hashes", "verify --repair",
           verify_command);
  line.flag("--repair", arguments.repair, "Fetch and link again what is damaged");
  line.add_project_flags();

  line.add("audit", "Say whether build folders or binaries were made with the pin alone",
           "audit build\naudit --cuda 12.9 ./app libkernels.a", audit_command);
  line.list("path", arguments.paths, "", "A build folder, an object, a library or a program")
      ->required()
      ->allow_extra_args(true);
  line.add_selection_flags();

  line.add("repair", "Repair the library links of a toolkit that was installed by hand",
           "repair /usr/local/cuda --dry-run", repair_command);
  line.text("folder", arguments.folder, "DIR", "The toolkit")->required();
  line.flag("--dry-run", arguments.dry_run, "Only print the changes");

  line.add("mirror", "Copy what the lock needs into a folder that works as a mirror",
           "mirror /media/disk/cuda-mirror", mirror_command);
  line.text("folder", arguments.folder, "DIR", "The mirror")->required();
  line.flag("--micromamba", arguments.micromamba,
            "Also micromamba, for machines with no conda client");
  line.add_request_flags();

  line.add("gc", "Free the store entries that no project uses",
           "gc --dry-run\ngc --prefixes --archives", gc_command);
  line.flag("--dry-run", arguments.dry_run, "Only print what would go");
  line.flag("--prefixes", arguments.prefixes,
            "Also this project's prefixes that its lock no longer pins");
  line.flag("--archives", arguments.user_files, "Also unused copies of ARCHIVES");
  line.add_project_flags();
}

Error usage_error(const CommandLine& line, const Strings& words, const std::string& error_text) {
  const CommandFlags commands = line.flags();
  const auto named =
      std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  Strings names;
  for (const auto& command : commands) names.push_back(command.first);
  if (named == words.end())
    return {Error::Kind::usage, "no command was given", "the commands are " + join(names),
            "run `cuda-provision --help`"};
  if (!commands.contains(*named)) {
    return {Error::Kind::usage, "unknown command '" + *named + "'",
            "the commands are " + join(names), "did you mean " + nearest(*named, names) + "?"};
  }
  for (const std::string& word : words) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.size() > 2 && flag.starts_with("--") && has_text(error_text, "not expected") &&
        has_text(error_text, flag)) {
      return {Error::Kind::usage, "unknown flag " + flag, *named + " does not take it",
              "did you mean " + nearest(flag, commands.at(*named)) + "?"};
    }
  }
  return {Error::Kind::usage, "wrong use of " + *named, error_text,
          "run `cuda-provision " + *named + " --help`"};
}

}  // namespace

std::function<CommandOutput()> parse_command_line(const Strings& words, Arguments& arguments) {
  read_environment(arguments);
  CommandLine line(arguments);
  define_pinning_commands(line, arguments);
  define_reporting_commands(line, arguments);
  define_shell_commands(line, arguments);
  define_maintenance_commands(line, arguments);
  line.add("completions", "Print the completion script for a shell",
           "completions bash > ~/.local/share/bash-completion/completions/cuda-provision", {});
  line.text("shell", arguments.shell, "NAME", "bash, zsh, fish or powershell")
      ->required()
      ->check(one_of({"bash", "zsh", "fish", "powershell"}));
  line.app.require_subcommand(1);

  const auto printer = [](const std::string& text) {
    return [text] { return CommandOutput{{{"text", text}}, text}; };
  };
  try {
    Strings reversed(words.rbegin(), words.rend());
    line.app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    return printer(line.app.help());
  } catch (const CLI::CallForVersion& version) {
    return printer(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& problem) {
    throw usage_error(line, words, problem.what());
  }
  expand_home_in_paths(arguments);
  describe_build(arguments);
  arguments.settings.paths.lookup = project_lookup(arguments, line.app.got_subcommand("init"));
  arguments.settings.paths.names_version = !arguments.cuda.empty();
  if (line.app.got_subcommand("completions"))
    return [shell = arguments.shell, flags = line.flags()] {
      return completions_command(shell, flags);
    };
  return line.chosen;
}

}  // namespace provision

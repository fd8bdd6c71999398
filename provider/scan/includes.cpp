#include "scan/includes.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

using SourceFile = IncludeScanner::File;

// The value of a macro that neither the flags nor the project's own files define.
Macro compilers_macro(const std::string& name, bool for_windows) {
  if (contains(Strings{"_WIN32", "_WIN64", "WIN32", "_MSC_VER"}, name))
    return {tristate_of(for_windows)};
  if (name == "__linux__") return {tristate_of(!for_windows), 1};
  if (name == "__cplusplus") return {Tristate::yes};
  if (glob_match_any(
          {"__HIP*", "__APPLE__", "__CUDACC__", "__NVCC__", "__CUDACC_RTC__", "__ANDROID__"}, name))
    return {};
  const bool may_be_given =
      name.starts_with("__") || glob_match_any({"CU*_VERSION", "CUDNN_M*OR", "NCCL_M*OR"}, name);
  return {may_be_given ? Tristate::maybe : Tristate::no};
}

// The #if blocks that are open in one file.
class ConditionStack {
 public:
  explicit ConditionStack(Tristate reached) : blocks_{{reached, Tristate::no}} {}

  [[nodiscard]] Tristate active() const { return blocks_.back().active; }
  void open(Tristate condition) {
    blocks_.push_back({Tristate::no, Tristate::no});
    start_branch(condition);
  }
  void start_branch(Tristate condition) {
    if (blocks_.size() < 2) return;
    Block& block = blocks_.back();
    block.active = both(blocks_[blocks_.size() - 2].active, both(opposite(block.taken), condition));
    block.taken = either(block.taken, condition);
  }
  void close() {
    if (blocks_.size() > 1) blocks_.pop_back();
  }

 private:
  struct Block {
    Tristate active;
    Tristate taken;  // whether an earlier branch was taken
  };
  std::vector<Block> blocks_;
};

// One simulated run of the preprocessor. It may cover several sources, and reads each header once.
class IncludeWalk {
 public:
  IncludeWalk(IncludeScanner& scanner, const Compilation& compilation, bool for_windows, Uses& uses)
      : scanner_(scanner),
        compilation_(compilation),
        for_windows_(for_windows),
        uses_(uses),
        macros_(compilation.macros.begin(), compilation.macros.end()) {}

  void read(const SourceFile& file, Tristate reached, int depth = 0) {
    Tristate& reached_before = visited_[&file];
    if (reached <= reached_before || depth > max_scan_depth) return;
    reached_before = reached;
    ConditionStack conditions(reached);
    for (size_t at = 0; at < file.directives.size(); ++at) {
      const auto& [name, rest] = file.directives[at];
      if (name.starts_with("if")) {
        conditions.open(conditions.active() == Tristate::no ? Tristate::no
                                                            : opening_condition(file, at));
      } else if (name == "elif" || name == "else") {
        conditions.start_branch(name == "else" ? Tristate::yes : evaluate(rest));
      } else if (name == "endif") {
        conditions.close();
      } else if (conditions.active() == Tristate::no) {
        continue;
      } else if (name == "include") {
        include(file, rest, conditions.active(), depth);
      } else if (name == "define" || name == "undef") {
        // A file's macros are recorded regardless of how certain it is that the file is included.
        change_macro(file.directives[at],
                     conditions.active() == reached ? Tristate::yes : Tristate::maybe);
      }
    }
  }

 private:
  [[nodiscard]] Macro macro(const std::string& name) const {
    if (const auto known = macros_.find(name); known != macros_.end()) return known->second;
    const Macro given = compilers_macro(name, for_windows_);
    const bool may_be_a_flag = !compilation_.flags_are_known && !name.starts_with('_');
    return may_be_a_flag ? Macro{either(given.is_defined, Tristate::maybe)} : given;
  }

  [[nodiscard]] Tristate evaluate(const std::string& condition) const {
    return evaluate_c_condition(condition, [this](const std::string& name) { return macro(name); });
  }

  [[nodiscard]] Tristate opening_condition(const SourceFile& file, size_t at) const {
    const auto& [name, rest] = file.directives[at];
    if (name == "if") return evaluate(rest);
    const Tristate is_defined = macro(leading_identifier(rest)).is_defined;
    const bool is_include_guard =
        at + 1 < file.directives.size() && file.directives[at + 1] == Directive{"define", rest};
    return name == "ifdef" ? is_defined : is_include_guard ? Tristate::yes : opposite(is_defined);
  }

  void change_macro(const Directive& directive, Tristate certainty) {
    const std::string name = leading_identifier(directive.rest);
    const Tristate before = macro(name).is_defined;
    if (directive.name == "undef") {
      macros_[name] = {both(before, opposite(certainty))};
    } else {
      macros_[name] = certainty == Tristate::yes
                          ? macro_with_value(directive.rest.substr(name.size()), certainty)
                          : Macro{either(before, certainty)};
    }
  }

  const SourceFile* find_in_include_folders(const std::string& name) {
    const auto [known, is_new] = in_include_folders_.try_emplace(name, nullptr);
    for (size_t at = 0;
         is_new && known->second == nullptr && at < compilation_.include_folders.size(); ++at)
      known->second = scanner_.file_at(compilation_.include_folders[at].string() + "/" + name);
    return known->second;
  }

  void include(const SourceFile& from, const std::string& spelling, Tristate reached, int depth) {
    const bool is_quoted = spelling.starts_with('"');
    const std::string name = text_after(spelling, is_quoted ? "\"" : "<", "\">");
    if (name.empty()) return;
    const SourceFile* header = is_quoted ? scanner_.file_at(from.folder + "/" + name) : nullptr;
    if (header == nullptr) header = find_in_include_folders(name);
    if (header != nullptr) return read(*header, reached, depth + 1);
    uses_.add(component_of_header(name), reached, from.path);
  }

  IncludeScanner& scanner_;
  const Compilation& compilation_;
  bool for_windows_;
  Uses& uses_;
  std::unordered_map<std::string, Macro> macros_;
  std::unordered_map<const SourceFile*, Tristate> visited_;
  std::unordered_map<std::string, const SourceFile*> in_include_folders_;
};

bool defines_before_an_include(const SourceFile& source) {
  const auto named = [](const char* name) {
    return [name](const Directive& directive) { return directive.name == name; };
  };
  const auto end = source.directives.end();
  return std::any_of(std::find_if(source.directives.begin(), end, named("define")), end,
                     named("include"));
}

}  // namespace

void Compilation::add_flag(const std::string& flag, Tristate certainty, const Path& base) {
  if (flag.starts_with("-I")) {
    const Path folder = (base / flag.substr(2)).lexically_normal();
    // Do not read into a toolkit's own headers. Including one is what we are looking for.
    if (!contains(include_folders, folder) && !is_file(folder / "cuda_runtime.h"))
      include_folders.push_back(folder);
  } else if (flag.starts_with("-D") || flag.starts_with("/D")) {
    Macro& macro = macros[leading_identifier(flag.substr(2))];
    if (certainty > macro.is_defined)
      macro = macro_with_value(has_text(flag, "=") ? text_after(flag, "=", "") : "1", certainty);
  }
}

void IncludeScanner::add_generated_file(const Path& path, const std::string& text) {
  const Path normal = path.lexically_normal();
  files_[normal] = {normal, normal.parent_path().string(), directives_in(text)};
}

const IncludeScanner::File* IncludeScanner::file_at(const std::string& path) {
  const auto [known, is_new] = by_spelling_.try_emplace(path, nullptr);
  if (!is_new) return known->second;
  const Path normal = Path(path).lexically_normal();
  if (!files_.contains(normal)) {
    if (!is_file(normal)) return nullptr;
    add_generated_file(normal, read_project_file(normal));
  }
  return known->second = &files_.at(normal);
}

void IncludeScanner::scan(const Compilation& compilation) {
  Compilation as_cuda = compilation;
  for (const char* flag : {"-D__CUDACC__", "-D__NVCC__"}) as_cuda.add_flag(flag, Tristate::yes, {});
  IncludeWalk of_cuda(*this, as_cuda, for_windows_, uses_);
  IncludeWalk of_others(*this, compilation, for_windows_, uses_);
  for (const auto& [path, certainty] : compilation.sources) {
    const File* source = file_at(path.string());
    if (source == nullptr) continue;
    const bool is_cuda = path.extension() == ".cu";
    // This source's macros may change what a header includes, even one that was already read for
    // another source.
    if (defines_before_an_include(*source)) {
      IncludeWalk(*this, is_cuda ? as_cuda : compilation, for_windows_, uses_)
          .read(*source, certainty);
    } else {
      (is_cuda ? of_cuda : of_others).read(*source, certainty);
    }
  }
}

}  // namespace provision

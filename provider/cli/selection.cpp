#include "cli/selection.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

Strings platforms_of(const Arguments& arguments) {
  return split(join(arguments.platforms, ","), ",; ");
}

SmokeMode smoke_mode(const std::string& typed) {
  const std::string word = lower(trim(typed));
  if (word.empty() || word == "auto") return SmokeMode::automatic;
  if (word == "required") return SmokeMode::required;
  if (word == "off") return SmokeMode::off;
  throw Error(Error::Kind::usage, "unknown smoke mode '" + typed + "'",
              "the modes are auto, required and off",
              "did you mean " + nearest(word, Strings{"auto", "required", "off"}) + "?");
}

}  // namespace

std::vector<Request> selected_requests(const Arguments& arguments, const Workspace& workspace) {
  Strings platforms = platforms_of(arguments);
  std::vector<Request> requests;
  if (arguments.cuda.empty()) {
    const Request narrowing = make_request("latest", arguments.cudnn, arguments.components, "");
    for (const LockEntry& entry : locked_entries(workspace)) {
      Request request = entry.request;
      if ((!narrowing.cudnn.empty() && narrowing.cudnn != request.cudnn) ||
          (!narrowing.components.empty() && narrowing.components != request.components) ||
          (!arguments.archives.empty() && arguments.archives.size() != request.archives)) {
        continue;
      }
      for (const std::string& platform :
           platforms.empty() ? Strings{request.platform} : platforms) {
        request.platform = Platform::named(platform).name;
        if (!contains(requests, request)) requests.push_back(request);
      }
    }
    if (!requests.empty()) return requests;
    if (arguments.archives.empty() && arguments.use.empty()) {
      throw Error(Error::Kind::usage, "no CUDA version was given",
                  workspace.lock_file.string() + " has no request that fits",
                  "add one, as in --cuda 12.9, or run the command in the project's folder");
    }
  }
  if (platforms.empty()) platforms.emplace_back();
  for (const std::string& platform : platforms) {
    // The user's own files say which version they are.
    requests.push_back(make_request(arguments.cuda.empty() ? "latest" : arguments.cuda,
                                    arguments.cudnn, arguments.components, platform,
                                    arguments.archives.size()));
  }
  return requests;
}

InstallOptions install_options(const Arguments& arguments, const Workspace& workspace) {
  const SmokeMode smoke = smoke_mode(arguments.smoke);
  Arguments for_one_platform = arguments;
  if (platforms_of(arguments).empty()) for_one_platform.platforms = {Platform::host().name};
  const std::vector<Request> requests = selected_requests(for_one_platform, workspace);
  if (requests.size() > 1) {
    Strings choices;
    for (const Request& request : requests) choices.push_back(request.flags());
    throw Error(Error::Kind::usage, "which toolkit?",
                "there are several requests:\n" + join(choices, "\n"),
                "add the flags of one of them");
  }
  return {.request = requests.front(),
          .user_files = {arguments.archives.begin(), arguments.archives.end()},
          .architectures = split(lower(join(arguments.architectures, ",")), ",; "),
          .host_compiler = arguments.host_compiler == "auto" ? "" : arguments.host_compiler,
          .project_compiler = arguments.project_compiler,
          .smoke = smoke,
          .use = arguments.use};
}

Installation selected_installation(const Arguments& arguments, Workspace& workspace) {
  if (!arguments.root.empty()) {
    if (auto installation = Installation::read(normal_path(arguments.root))) return *installation;
    throw Error("cannot use " + arguments.root, "it is not a prefix of cuda-provision",
                "configure the project again; for another toolkit, use --use");
  }
  InstallOptions options = install_options(arguments, workspace);
  options.smoke = SmokeMode::off;
  options.pinning = Pinning::outside_lock;

  // A bare version means the lock's one request for it, whatever else that request holds.
  const std::vector<LockEntry> entries = locked_entries(workspace);
  std::vector<LockEntry> fitting;
  for (const LockEntry& entry : entries) {
    const Request& asked = options.request;
    const bool is_bare =
        asked.cudnn.empty() && asked.components.empty() && !asked.cuda_version().empty();
    if (entry.request == asked) {
      fitting = {entry};
      break;
    }
    if (is_bare && entry.request.platform == asked.platform &&
        asked.cuda_version().covers(entry.pin.cuda))
      fitting.push_back(entry);
  }
  if (fitting.size() == 1 && options.use.empty()) {
    options.request = fitting.front().request;
    if (const auto last = last_installation(workspace, fitting.front().pin)) {
      if (options.architectures.empty())
        options.architectures = architecture_names(last->architectures);
      if (options.host_compiler.empty() && last->compiler.supplied_folder.empty() &&
          is_file(last->compiler.path)) {
        options.project_compiler = last->compiler.path.string();
      }
    }
  }
  return install(workspace, options).installation;
}

}  // namespace provision

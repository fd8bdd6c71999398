#include "cli/selection.hpp"

#include <set>

#include "base/files.hpp"

namespace provision {
namespace {

Strings platforms_of(const Arguments& arguments) {
  Strings platforms;
  for (const std::string& name : split(join(arguments.platforms, ","), ",; "))
    add_once(platforms, Platform::named(name).name);
  const std::string& target = arguments.target;
  if (platforms.empty() && !target.empty())
    platforms.push_back(
        Platform::of_target(target.substr(0, target.find('/')), text_after(target, "/", "")).name);
  return platforms;
}

// Without --cuda, the version is left open, and the user's own files or toolkit decide it.
Request typed_request(const Arguments& arguments, const std::string& platform) {
  Strings components = arguments.components;
  for (const auto& [product, version] : arguments.product_versions) {
    if (!version.empty())
      components.push_back(product + "=" +
                           WantedVersion::parse(version, product_title(product)).str());
  }
  return make_request(arguments.cuda.empty() ? "latest" : arguments.cuda, components, platform,
                      arguments.archives.size());
}

// Without --cuda, the other flags select among the project's requests.
bool fits_flags(const Request& request, const Request& flags) {
  const StringMap versions = request.keyword_versions();
  const StringMap wanted_versions = flags.keyword_versions();
  const Strings listed = flags.listed_components();
  return std::includes(versions.begin(), versions.end(), wanted_versions.begin(),
                       wanted_versions.end()) &&
         (listed.empty() || listed == request.listed_components()) &&
         (flags.archives == 0 || flags.archives == request.archives);
}

// Returns each matching request once for each platform. Without platforms, each keeps its own.
std::vector<Request> fitting_requests(const Arguments& arguments,
                                      const std::vector<Request>& candidates,
                                      const Strings& platforms) {
  Request flags = typed_request(arguments, "");
  // `auto` does not select requests. It is added to those that the other flags select.
  const bool wants_auto = std::erase(flags.components, WantedComponent{"auto"}) != 0;
  std::vector<Request> requests;
  std::set<std::string> seen;
  for (Request request : candidates) {
    if (!fits_flags(request, flags)) continue;
    if (wants_auto) request.add({"auto"});
    for (const std::string& platform : platforms.empty() ? Strings{request.platform} : platforms) {
      request.platform = platform;
      if (seen.insert(request.flags()).second) requests.push_back(request);
    }
  }
  return requests;
}

std::vector<Request> requests_for(const Arguments& arguments, ProjectPins& pins,
                                  Requester requester, const Strings& platforms) {
  std::vector<Request> requests;
  if (arguments.cuda.empty()) {
    requests = fitting_requests(arguments, pins.default_requests(requester), platforms);
    if (!requests.empty()) return requests;
    if (arguments.archives.empty() && arguments.use.empty()) {
      const Path lock = pins.file_of(PinOrigin::project);
      throw Error(Error::Kind::usage, "no CUDA version was given",
                  lock.string() + (is_file(lock) ? " has no request that fits" : " does not exist"),
                  "add one, as in --cuda 12.9, or run the command in the project's folder");
    }
  }
  for (const std::string& platform : platforms.empty() ? Strings{""} : platforms)
    requests.push_back(typed_request(arguments, platform));
  return requests;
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

std::vector<Request> all_requests(const Arguments& arguments, ProjectPins& pins) {
  return requests_for(arguments, pins, Requester::project, platforms_of(arguments));
}

Request one_request(const Arguments& arguments, ProjectPins& pins, Requester requester) {
  const Strings platforms = platforms_of(arguments);
  std::vector<Request> requests;
  // A module's result must not depend on which command ran last.
  if (const auto last =
          arguments.cuda.empty() && arguments.caller.empty() ? pins.last_used() : std::nullopt)
    requests = fitting_requests(arguments, {*last}, platforms);
  if (requests.empty())
    requests = requests_for(arguments, pins, requester,
                            platforms.empty() ? Strings{Platform::host().name} : platforms);
  if (requests.size() == 1) return requests.front();
  Strings choices;
  for (const Request& request : requests) choices.push_back(request.flags());
  throw Error(Error::Kind::usage, "which toolkit?",
              "there are several requests:\n" + join(choices, "\n"),
              "add the flags of one of them");
}

InstallOptions install_options(const Arguments& arguments, const Request& request) {
  const SmokeMode smoke = smoke_mode(arguments.smoke);
  return {.request = request,
          .user_files = {arguments.archives.begin(), arguments.archives.end()},
          .architectures = split(lower(join(arguments.architectures, ",")), ",; "),
          .compiler = {.named = arguments.host_compiler == "auto" ? "" : arguments.host_compiler,
                       .project_compiler = arguments.project_compiler,
                       .for_cuda = arguments.cuda_compiler,
                       .only_unpacks = smoke == SmokeMode::off,
                       .msvc_limits = arguments.msvc_limits},
          .smoke = smoke,
          .external_toolkit = arguments.use,
          .build_folder = arguments.settings.paths.build_folder,
          .reuses_last_choices =
              arguments.cuda.empty() && arguments.caller.empty() && arguments.host_compiler.empty(),
          .moves_stable_names = arguments.caller.empty()};
}

Installation selected_installation(const Arguments& arguments, Workspace& workspace) {
  if (!arguments.root.empty()) {
    if (auto installation = Installation::read(normal_path(arguments.root))) return *installation;
    throw Error("cannot use " + arguments.root, "it is not a prefix of cuda-provision",
                "configure the project again; for another toolkit, use --use");
  }
  Request request = one_request(arguments, workspace.pins, Requester::shell);
  if (!arguments.cuda.empty() && arguments.use.empty())
    request = workspace.pins.request_for_version(request);
  InstallOptions options = install_options(arguments, request);
  options.reuses_last_choices = arguments.use.empty();
  options.compiler.only_unpacks = true;
  return provide_for_shell(workspace, options);
}

}  // namespace provision

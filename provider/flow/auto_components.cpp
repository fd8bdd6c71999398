#include "flow/auto_components.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

Request request_with(Request request, const Strings& components) {
  for (const std::string& name : components) {
    if (!contains(request.component_names(), name)) request.add(WantedComponent::parse(name));
  }
  return request;
}

bool is_available(const Request& request, const std::string& component,
                  const Availability& availability) {
  const Request larger = request_with(request, {component});
  if (availability.is_locked(larger)) return true;
  const Path absence = availability.absences_folder / component;
  if (availability.trusts_saved_absences && is_file(absence)) return false;
  if (!availability.resolve) {
    report::say(
        fmt::format("Going without {}, which the project may use and the lock does not have. To "
                    "add it, run `cuda-provision lock {}`",
                    component, larger.flags()));
    return false;
  }
  try {
    availability.resolve(larger);
    remove_tree(absence);
    return true;
  } catch (const Error& problem) {
    if (!problem.allows_next_source()) throw;
    // If the request fails without this component too, report that error.
    if (!availability.is_locked(request)) availability.resolve(request);
    report::say(fmt::format("Going without {}, which the project may use: {}", component,
                            split(problem.with_cause(), "\n").front()));
    if (problem.kind == Error::Kind::not_found && can_create(absence)) refresh_file(absence, "");
    return false;
  }
}

}  // namespace

Request expand_auto_components(Request request, const Uses& uses,
                               const Availability& availability) {
  std::erase(request.components, WantedComponent{"auto"});
  const Platform& platform = Platform::named(request.platform);
  Strings possible;
  for (const auto& [name, use] : uses.all()) {
    report::detail(fmt::format("{} {} {}", use.file.string(),
                               use.certainty == Tristate::yes     ? "uses"
                               : use.certainty == Tristate::maybe ? "may use"
                                                                  : "can do without",
                               name));
    if (use.certainty == Tristate::yes) request = request_with(request, {name});
    const Component* component = find_component(without_static(name));
    const bool exists = request.cuda.numbers.size() < 2 || component == nullptr ||
                        component->exists_in(request.cuda.numbers, platform);
    if (use.certainty == Tristate::maybe && exists) possible.push_back(name);
  }
  if (Request whole = request_with(request, possible);
      whole == request || availability.is_locked(whole))
    return whole;
  for (const std::string& name : possible) {
    if (is_available(request, name, availability)) request = request_with(request, {name});
  }
  return request;
}

}  // namespace provision

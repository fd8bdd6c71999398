#include "source/sources.hpp"

namespace provision {
namespace {

const Strings& source_names() {
  static const Strings names{"nvidia", "conda", "pip", "apt"};
  return names;
}

}  // namespace

Sources::Sources(const Strings& listed, const Server& server, const FolderMaker& make_folder,
                 const ClientFetcher& fetch_client)
    : server_(server),
      nvidia_(server),
      conda_(make_folder,
             [this, fetch_client] {
               if (allows("conda")) return fetch_client();
               throw Error(Error::Kind::unavailable, "micromamba is not fetched",
                           "SOURCES leaves out conda", "add conda to SOURCES");
             }),
      pip_(make_folder),
      apt_(make_folder) {
  for (const std::string& name : split(lower(join(listed, ",")), ",; ")) {
    if (!contains(source_names(), name)) {
      throw Error(Error::Kind::usage, "unknown source '" + name + "'",
                  "the sources are " + join(source_names()),
                  "did you mean " + nearest(name, source_names()) + "?");
    }
    add_once(listed_, name);
  }
}

bool Sources::allows(const std::string& name) const {
  return listed_.empty() || name == "files" || contains(listed_, name);
}

std::vector<Source*> Sources::in_order() {
  if (server_.is_offline() && !allows("nvidia")) {
    throw Error("cannot ask " + join(listed_) + " for packages", "CUDA_PROVISION_OFFLINE is set",
                "run once with the network");
  }
  if (server_.is_offline() || (listed_.empty() && server_.is_mirror())) return {&nvidia_};
  std::vector<Source*> order;
  for (const std::string& name : listed_.empty() ? source_names() : listed_) {
    order.push_back(name == "nvidia" ? static_cast<Source*>(&nvidia_) : &client(name));
  }
  return order;
}

std::vector<PackageSource*> Sources::compiler_order() {
  Strings names = listed_;
  add_once(names, "apt");
  add_once(names, "conda");
  std::vector<PackageSource*> order;
  for (const std::string& name : names) {
    if (name == "apt" || name == "conda") order.push_back(&client(name));
  }
  return order;
}

PackageSource& Sources::client(const std::string& name) {
  if (name == "conda") return conda_;
  if (name == "pip") return pip_;
  return apt_;
}

}  // namespace provision

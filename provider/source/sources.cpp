#include "source/sources.hpp"

namespace provision {
namespace {

const std::vector<SourceKind> default_source_order{SourceKind::nvidia, SourceKind::conda,
                                                   SourceKind::pip, SourceKind::apt};

Strings names_of(const std::vector<SourceKind>& sources) {
  Strings names;
  for (const SourceKind source : sources) names.push_back(name_of(source));
  return names;
}

SourceKind listed_source(const std::string& name) {
  const auto source = source_named(name);
  if (source && contains(default_source_order, *source)) return *source;
  const Strings known = names_of(default_source_order);
  throw Error(Error::Kind::usage, "unknown source '" + name + "'", "the sources are " + join(known),
              "did you mean " + nearest(name, known) + "?");
}

}  // namespace

Sources::Sources(const Strings& listed, const Server& server, const FolderMaker& make_folder,
                 const ClientFetcher& fetch_client)
    : server_(server),
      nvidia_(server),
      conda_(make_folder,
             [this, fetch_client] {
               if (allows(SourceKind::conda)) return fetch_client();
               throw Error(Error::Kind::unavailable, "micromamba is not fetched",
                           "SOURCES leaves out conda", "add conda to SOURCES");
             }),
      pip_(make_folder),
      apt_(make_folder) {
  for (const std::string& name : split(lower(join(listed, ",")), ",; ")) {
    if (!lists(listed_source(name))) listed_.push_back(listed_source(name));
  }
}

Strings Sources::listed_names() const { return names_of(listed_); }

bool Sources::allows(SourceKind source) const {
  return listed_.empty() || source == SourceKind::files || lists(source);
}

bool Sources::allows_all(const Archives& archives) const {
  return std::ranges::all_of(archives,
                             [&](const Archive& archive) { return allows(archive.source()); });
}

std::vector<Source*> Sources::in_order() {
  if (server_.is_offline() && !allows(SourceKind::nvidia)) {
    throw Error("cannot ask " + join(listed_names()) + " for packages",
                "CUDA_PROVISION_OFFLINE is set", "run once with the network");
  }
  if (server_.is_offline() || (listed_.empty() && server_.is_mirror())) return {&nvidia_};
  std::vector<Source*> order;
  for (const SourceKind source : listed_.empty() ? default_source_order : listed_) {
    order.push_back(source == SourceKind::nvidia ? static_cast<Source*>(&nvidia_)
                                                 : &client(source));
  }
  return order;
}

std::vector<PackageSource*> Sources::compiler_order() {
  std::vector<SourceKind> sources = listed_;
  append(sources, {SourceKind::apt, SourceKind::conda});
  std::vector<PackageSource*> order;
  for (const SourceKind source : sources) {
    const bool has_compilers = source == SourceKind::apt || source == SourceKind::conda;
    if (has_compilers && !contains(order, &client(source))) order.push_back(&client(source));
  }
  return order;
}

PackageSource& Sources::client(SourceKind source) {
  if (source == SourceKind::conda) return conda_;
  if (source == SourceKind::pip) return pip_;
  return apt_;
}

}  // namespace provision

#include "source/pin.hpp"

#include "base/hash.hpp"
#include "catalog/components.hpp"

namespace provision {

Version Pin::product_version(const std::string& product) const {
  const auto found = products.find(product);
  return found == products.end() ? Version() : found->second;
}

Version Pin::version_of(const std::string& component) const {
  return products.contains(component) ? products.at(component) : cuda;
}

std::string Pin::title() const {
  std::string text = "CUDA " + cuda.str();
  for (const Component* product : keyword_products()) {
    if (products.contains(product->name))
      text += " + " + product->title + " " + products.at(product->name).str();
  }
  return text;
}

Archives Pin::all_archives() const {
  Archives all = archives;
  for (const auto& for_platform : tools) append(all, for_platform.second);
  return all;
}

Strings Pin::source_names() const {
  Strings names;
  for (const Archive& archive : all_archives()) {
    if (!archive.is_users_file()) add_once(names, name_of(archive.source()));
  }
  return names;
}

std::string Pin::id() const {
  Strings parts = components;
  for (const Archive& archive : archives) parts.push_back(archive.sha256);
  return short_id(parts);
}

}  // namespace provision

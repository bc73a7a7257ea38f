#include "engine/policy.hpp"

#include <tuple>

namespace seatbelt {
namespace {

/// A file's own settings beat those of the packs that it uses.
bool outranks(const Policy::Part& a, const Policy::Part& b) {
  const auto rank = [](const Policy::Part& part) {
    return std::tuple(part.layer == Layer::administrator, part.layer, part.nearness, !part.is_shipped());
  };
  return rank(a) >= rank(b);
}

}  // namespace

std::optional<std::string_view> Policy::setting(std::string_view name, Layer nearest) const {
  const Part* winner = nullptr;
  std::optional<std::string_view> value;
  for (const Part& part : parts) {
    if (part.layer > nearest || (winner != nullptr && !outranks(part, *winner))) continue;
    for (const Setting& setting : part.unit->settings) {
      if (setting.name.view() != name) continue;
      winner = &part;
      value = setting.value.view();
      break;
    }
  }
  return value;
}

std::span<const Policy::Part> Policy::parts_defining(std::string_view set, const Part& user) const {
  const Part* first = parts.data();
  for (const Part& part : parts) {
    if (part.is_shipped()) continue;
    const auto items = part.unit->sets_named(set);
    if (items.empty() || items.front().extends) continue;
    if (&part > &user) return {first, &part};
    first = &part;
  }
  return {first, parts.data() + parts.size()};
}

std::vector<const Declaration*> Policy::declarations_of(std::string_view program) const {
  std::vector<const Declaration*> all;
  for (const Part& part : parts) {
    for (const Declaration* declaration : part.unit->declarations.find(program)) all.push_back(declaration);
  }
  return all;
}

}  // namespace seatbelt

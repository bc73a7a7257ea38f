#include "effect/value.hpp"

#include <algorithm>

#include "effect/limits.hpp"

namespace seatbelt {

Value Value::with(std::string_view other) const {
  Value value{std::string(other), flow, may_vanish};
  value.add_listings(*this);
  return value;
}

void Value::add_listings(const Value& other) {
  is_found = is_found || other.is_found;
  if (!other.has_listings() || referent == other.referent) return;
  if (!referent && other.referent->file.empty()) {
    referent = other.referent;
    return;
  }
  Referent all = *referent;
  for (const auto& listing : other.referent->listings) {
    if (std::ranges::count(all.listings, listing) == 0) all.listings.push_back(listing);
  }
  all.lists_anything =
      all.lists_anything || other.referent->lists_anything || all.listings.size() > kMaxAlternatives;
  if (all.lists_anything) all.listings.clear();
  referent = std::move(all);
}

}  // namespace seatbelt

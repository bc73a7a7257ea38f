// stdlib/ and policies/, compiled at build time and used in place.
#include "policy/rules/policy.hpp"
#include "policy/rules/unit.hpp"

/// Defined by the assembly that cmake/Builtin.cmake generates.
extern "C" const seatbelt::Image seatbelt_image;

namespace seatbelt {

Policy builtin_policy() {
  Policy policy{.parts = {{&seatbelt_image.builtin, Layer::builtin}}};
  for (const Unit& pack : seatbelt_image.packs) policy.packs.push_back(&pack);
  return policy;
}

}  // namespace seatbelt

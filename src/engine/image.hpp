// The compiled stdlib/ and policies/ as one block of bytes, which ends with this header.
#pragma once

#include "engine/flat.hpp"
#include "engine/unit.hpp"

namespace seatbelt {

struct Image {
  Unit builtin;
  flat::List<Unit> packs;
};

}  // namespace seatbelt

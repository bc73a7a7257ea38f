// The roles that contact hosts and send them data.
#pragma once

#include "commands/step.hpp"

namespace seatbelt {

void contact_hosts(Step& step);

}  // namespace seatbelt

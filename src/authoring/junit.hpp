// The results of `seatbelt test`, for CI services.
#pragma once

#include <string>
#include <vector>

#include "authoring/examples.hpp"

namespace seatbelt {

/// The results as JUnit XML, with one suite for each file.
std::string junit_report(const std::vector<ExampleResult>& results);

}  // namespace seatbelt

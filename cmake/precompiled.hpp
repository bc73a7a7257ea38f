// The headers that most files include, parsed once. Each file still names those that it needs.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/analysis.hpp"
#include "effect/call.hpp"
#include "effect/limits.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"
#include "secrets/detector.hpp"

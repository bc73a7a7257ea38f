// The agents' search tools, which all wrap ripgrep and give it `--hidden`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agents/json.hpp"
#include "effect/call.hpp"

namespace seatbelt::agents {

/// A search for the input's `pattern` in the files that ripgrep's `globs` pick, showing lines.
/// It reads `type`, `-i` and `multiline` too.
action::Search ripgrep_search(const Json& input, const std::vector<std::string>& globs);
/// Whether the input's `output_mode` asks for lines. A mode that is not known may.
bool shows_lines(const Json& input, std::string_view default_mode);
/// Adds the search for each of the paths, or for the call's folder if there are none.
void add_search(action::Search search, std::vector<std::string> paths, Call& call);

}  // namespace seatbelt::agents

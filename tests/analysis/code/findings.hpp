// What a snippet does, as one line that a table can state.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/code/code.hpp"

namespace seatbelt::testing {

/// The effects, separated by `; `. Paths in the project are relative, `?` is a hole (in the code too,
/// if doubled), `sh` and `exec` are what it starts, and `<` names the reads and variables behind data.
/// The code gets the arguments `first` and `second`; with `on_disk`, it is the script `tool`.
std::string findings(Language language, std::string_view code, bool on_disk = false);

struct SnippetRow {
  std::string_view code, wanted;
};

void check_snippets(Language language, std::span<const SnippetRow> rows, bool on_disk = false);

}  // namespace seatbelt::testing

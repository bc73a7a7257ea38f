// Claude Code.
#include <fmt/format.h>

#include <array>

#include "agents/adapter.hpp"
#include "agents/fields.hpp"
#include "agents/search.hpp"
#include "agents/tools.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

void monitors(const Json& input, std::string_view keys, Call& call) {
  if (input[keys] || !input["ws"]) runs_shell(input, keys, call);
  if (input["ws"]) fetches(input["ws"], "url", call);
}

void uploads(const Json& input, std::string_view keys, Call& call) {
  if (input[keys]) reads(input, keys, call);
}

void greps(const Json& input, std::string_view keys, Call& call) {
  // Blanks separate globs, and so do commas in a word without braces.
  const std::string listed = optional_text(input, "glob").value_or("");
  std::vector<std::string> globs;
  for (const std::string_view word : split_words(listed)) {
    for (const std::string_view glob : split_words(word, contains(word, '{') ? " " : ",")) {
      globs.emplace_back(glob);
    }
  }
  action::Search search = ripgrep_search(input, globs);
  search.shows_lines = shows_lines(input, "files_with_matches");
  add_search(search, {std::string(trim(optional_text(input, keys).value_or("")))}, call);
}

constexpr std::array<Tool, 14> kTools{{
    {"Bash", "", runs_shell, "command"},
    {"Monitor", "Bash", monitors, "command"},
    {"PowerShell", "", runs_powershell},
    {"Read", "", reads, "file_path"},
    {"NotebookRead", "Read", reads, "notebook_path"},
    {"Write", "", writes, "file_path"},
    {"Edit MultiEdit", "Edit", writes, "file_path"},
    {"NotebookEdit", "Edit", writes, "notebook_path"},
    {"Grep", "", greps, "path"},
    {"LS", "Glob"},
    {"WebFetch", "", fetches, "url"},
    {"Artifact", "", uploads, "file_path"},
    {"Projects", "", uploads, "local_path"},
    {"Task", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  if (!document["hook_event_name"]) return std::nullopt;
  return named_event(document, "PreToolUse", "PostToolUse PostToolUseFailure");
}

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  read_tool(kTools, document["tool_input"], payload.call);
}

Reply reply(const Payload& /*payload*/, const Answer& answer) {
  if (answer.decision == Decision::pass) return {};
  const std::string reason = json_quote(answer.reason);
  return {fmt::format(R"({{"hookSpecificOutput":{{"hookEventName":"PreToolUse","permissionDecision":"{}",)"
                      R"("permissionDecisionReason":{}}}{}}})"
                      "\n",
                      name_of(answer.decision), reason,
                      answer.halts ? R"(,"continue":false,"stopReason":)" + reason : "")};
}

}  // namespace

constexpr Adapter kClaude{.claim = claim, .read = read, .reply = reply, .can_ask = true};

}  // namespace seatbelt

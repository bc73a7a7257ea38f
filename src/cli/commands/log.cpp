#include <fmt/format.h>

#include <chrono>
#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "agents/json.hpp"
#include "audit/reader.hpp"
#include "cli/layout.hpp"
#include "cli/log_options.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kUsualRows = 50;
constexpr std::size_t kNameLength = 8;
constexpr std::size_t kLongestCall = 100;
constexpr std::chrono::milliseconds kPause{200};
constexpr std::string_view kRowFormat = "{:<8}  {:<19}  {:<8}  {:<7}  {:<26}  {}\n";

std::string row_of(std::string_view line) {
  const LogEntry entry = *parse_log_entry(line);
  const LoggedDecision& decision = entry.decision;
  const bool shows_unenforced = decision.verdict < Decision::ask && decision.unenforced != Decision::pass;
  const std::string verdict = shows_unenforced ? fmt::format("({})", name_of(decision.unenforced))
                                               : std::string(name_of(decision.verdict));
  const std::string& rule = shows_unenforced ? decision.unenforced_rule : decision.rule;
  return fmt::format(kRowFormat, printable(decision.id.substr(0, kNameLength)), format_local_time(entry.time),
                     name_of(entry.call.agent), verdict, rule.empty() ? "-" : printable(base_name(rule)),
                     printable(shorten(summary_of(entry.call), kLongestCall)));
}

std::string in_full(const LogEntry& entry, bool is_approved) {
  const LoggedDecision& decision = entry.decision;
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const char* label, std::string_view text) {
    if (!text.empty()) rows.push_back({label, printable(text)});
  };
  add("time", format_local_time(entry.time));
  add("agent", name_of(entry.call.agent));
  add("conversation", entry.call.conversation);
  add("sub-agent", entry.call.subagent);
  add("project", decision.project);
  add("folder", entry.call.folder);
  add("tool", entry.call.tool);
  add("verdict", std::string(name_of(decision.verdict)) + (is_approved ? ", then approved" : ""));
  if (decision.policy != decision.verdict) add("by the rules", name_of(decision.policy));
  add("rule", decision.rule);
  add("classifier", decision.classifier);
  if (decision.unenforced != Decision::pass) {
    add("audit only", fmt::format("{} by {}", name_of(decision.unenforced), decision.unenforced_rule));
  }
  add("took", fmt::format("{} microseconds", decision.microseconds));
  return columns(rows) + "\n" + indented(summary_of(entry.call) + (entry.is_cut ? "…" : ""), "    ") +
         (decision.reason.empty() ? "" : "\n" + indented(decision.reason, ""));
}

int show_entry(const std::string& name, bool as_json) {
  std::string found;
  bool is_approved = false;
  LogReader(own_log_folder(), {}).read_new([&](const LogEntry& entry, std::string_view line) {
    if (!entry.decision.id.starts_with(name)) return;
    if (!entry.is_approval) found = line;
    is_approved = entry.is_approval;
  });
  if (found.empty()) {
    print_error("No entry is named " + printable(name) +
                ". `seatbelt log` shows the names in its first column.\n");
    return 1;
  }
  print_out(as_json ? ascii_json(found) + "\n" : in_full(*parse_log_entry(found), is_approved));
  return 0;
}

int run(const Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  const bool follows = arguments.has("--follow");
  if (const auto name = arguments.value("ENTRY")) return show_entry(*name, as_json);
  const std::size_t limit = chosen_count(arguments, "--limit", as_json && !follows ? 0 : kUsualRows);
  LogReader reader(own_log_folder(), chosen_filter(arguments));

  std::size_t shown = 0;
  const auto show = [&](std::string_view line) {
    if (shown++ == 0 && !as_json)
      print_out(fmt::format(kRowFormat, "ENTRY", "TIME", "AGENT", "VERDICT", "RULE", "CALL"));
    print_out(as_json ? ascii_json(line) + "\n" : row_of(line));
  };
  std::deque<std::string> latest;
  std::size_t fitting = 0;
  reader.read_new([&](const LogEntry& entry, std::string_view line) {
    if (entry.is_approval) return;
    ++fitting;
    if (limit == 0) return show(line);
    latest.emplace_back(line);
    if (latest.size() > limit) latest.pop_front();
  });
  for (const std::string& line : latest) show(line);
  note_unreadable_lines(reader.unreadable_lines());
  if (fitting == 0 && !follows)
    print_error("No logged call fits. The log is in " + printable(own_log_folder()) + ".\n");
  if (fitting > shown && !follows && !arguments.has("--limit")) {
    print_error(fmt::format("The latest {} of {}. `--limit 0` shows all.\n", shown, fitting));
  }
  if (!follows) return 0;
  for (;;) {
    std::this_thread::sleep_for(kPause);
    reader.read_new([&](const LogEntry& entry, std::string_view line) {
      if (!entry.is_approval) show(line);
    });
  }
}

}  // namespace

Subcommand log_subcommand() {
  return {.name = "log",
          .summary = "Show the logged decisions, or one in full",
          .description =
              "A verdict in parentheses is one that `set mode audit` did not enforce. "
              "Exits 1 if there is no entry of the given name.",
          .parameters = with_log_filters(
              {{"ENTRY", "A name from the table's first column"},
               {"--limit", "Show the latest N; 0 for all. By default 50, or all with --json", "N"},
               {"--follow", "Go on showing new entries until interrupted"},
               {"--json", "Print one JSON object for each entry"}}),
          .run = run};
}

}  // namespace seatbelt

#include "audit/entry.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <variant>

#include "agents/json.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

std::string text_at(const Json& object, std::string_view key) {
  return std::string(object[key].text().value_or(""));
}
bool flag_at(const Json& object, std::string_view key) { return object[key].boolean().value_or(false); }

std::int64_t number_at(const Json& object, std::string_view key) {
  const Json value = object[key];
  return value && value.shared()->is_number_integer() ? value.shared()->get<std::int64_t>() : 0;
}

std::vector<std::string> texts_at(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& element : object[key].elements()) texts.emplace_back(element.text().value_or(""));
  return texts;
}

template <class Enum, std::size_t kCount>
std::optional<Enum> enum_at(const Json& object, std::string_view key,
                            const std::array<std::string_view, kCount>& names) {
  const auto found = std::ranges::find(names, object[key].text().value_or(""));
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

action::Search search_of(const Json& object) {
  Selection selection{.include = texts_at(object, "include"),
                      .exclude = texts_at(object, "exclude"),
                      .type = Selection::Type::file,
                      .skips_hidden = flag_at(object, "skips_hidden"),
                      .skips_ignored = flag_at(object, "skips_ignored"),
                      .lines = texts_at(object, "lines"),
                      .syntax = Selection::Syntax::extended,
                      .ignores_case = flag_at(object, "ignores_case")};
  if (flag_at(object, "basic")) selection.syntax = Selection::Syntax::basic;
  if (flag_at(object, "literal")) selection.syntax = Selection::Syntax::literal;
  return {text_at(object, "path"), std::move(selection), flag_at(object, "shows_lines")};
}

Action action_of(const Json& object) {
  const std::string kind = text_at(object, "kind");
  if (kind == "shell") return action::Shell{text_at(object, "command")};
  if (kind == "read") return action::Read{text_at(object, "path")};
  if (kind == "write") return action::Write{text_at(object, "path")};
  if (kind == "delete") return action::Delete{text_at(object, "path")};
  if (kind == "search") return search_of(object);
  if (kind == "fetch") return action::Fetch{text_at(object, "url")};
  if (kind == "patch") return action::Patch{text_at(object, "outline")};
  return action::OpaqueCode{text_at(object, "language")};
}

Call call_of(const Json& line, Agent agent) {
  Call call{.agent = agent,
            .conversation = text_at(line, "conversation"),
            .subagent = text_at(line, "subagent"),
            .folder = text_at(line, "folder"),
            .workspace = text_at(line, line["workspace"] ? "workspace" : "folder"),
            .tool = text_at(line, "tool"),
            .tool_aliases = texts_at(line, "aliases"),
            .unchecked_input = flag_at(line, "unchecked_input")};
  if (line["command"]) call.actions.emplace_back(action::Shell{text_at(line, "command")});
  for (const Json& action : line["actions"].elements()) call.actions.push_back(action_of(action));
  return call;
}

std::optional<LogEntry> entry_of(const Json& line) {
  const auto time = parse_log_time(text_at(line, "time"));
  if (number_at(line, "version") != kLogVersion || !time) return std::nullopt;
  LogEntry entry{.time = *time, .is_approval = line["event"].text() == "approval"};
  if (entry.is_approval) {
    entry.decision.id = text_at(line, "id");
    return entry;
  }
  const auto agent = enum_at<Agent>(line, "agent", kAgentNames);
  const auto verdict = enum_at<Decision>(line, "verdict", kDecisionNames);
  if (!agent || !verdict) return std::nullopt;
  entry.call = call_of(line, *agent);
  entry.is_cut = flag_at(line, "cut");
  entry.decision = {
      .id = text_at(line, "id"),
      .project = text_at(line, "project"),
      .verdict = *verdict,
      .policy = enum_at<Decision>(line, "policy", kDecisionNames).value_or(*verdict),
      .rule = text_at(line, "rule"),
      .reason = text_at(line, "reason"),
      .classifier = text_at(line, "classifier"),
      .unenforced = enum_at<Decision>(line, "unenforced", kDecisionNames).value_or(Decision::pass),
      .unenforced_rule = text_at(line, "unenforced_rule"),
      .microseconds = number_at(line, "microseconds")};
  return entry;
}

struct ActionSummary {
  std::string operator()(const action::Shell& shell) const { return shell.command; }
  std::string operator()(const action::Fetch& fetch) const { return fetch.url; }
  std::string operator()(const action::OpaqueCode& code) const { return code.language; }
  std::string operator()(const action::Search& search) const {
    return shell_quote(join(search.selection.lines, "|")) + " " + search.path;
  }
  std::string operator()(const action::Patch& patch) const {
    std::vector<std::string_view> paths;
    for (const std::string_view line : split(patch.text, '\n')) {
      if (line.starts_with("*** ") && contains(line, ": ")) paths.push_back(line.substr(line.find(": ") + 2));
    }
    return join(paths, " ");
  }
  std::string operator()(const auto& on_file) const { return on_file.path; }
};

}  // namespace

std::optional<LogEntry> parse_log_entry(std::string_view line) {
  try {
    return entry_of(Json::parse(line));
  } catch (const InvalidJson&) {
    return std::nullopt;
  }
}

std::string ascii_json(std::string_view line) { return Json::parse(line).shared()->dump(-1, ' ', true); }

std::string summary_of(const Call& call) {
  if (const std::string* command = call.command()) return *command;
  std::string summary = call.tool;
  for (const Action& action : call.actions) summary.append(" ").append(std::visit(ActionSummary{}, action));
  return summary;
}

bool LogFilter::admits(const LogEntry& entry) const {
  if (entry.time < since || entry.is_approval) return entry.time >= since;
  const LoggedDecision& decision = entry.decision;
  const auto is_among = [](const std::vector<std::string>& wanted, std::string_view name) {
    return wanted.empty() || std::ranges::find(wanted, name) != wanted.end();
  };
  const auto is_rule = [&](const std::string& name) {
    return name == rule || name.starts_with(rule + '.') || name.ends_with('/' + rule);
  };
  return is_among(verdicts, name_of(decision.verdict)) && is_among(agents, name_of(entry.call.agent)) &&
         (rule.empty() || is_rule(decision.rule) || is_rule(decision.unenforced_rule)) &&
         (project.empty() || is_within(entry.call.folder, project) || is_within(decision.project, project));
}

}  // namespace seatbelt

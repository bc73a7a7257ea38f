// Reads Gemini CLI's TOML policies, and the lists of tools in its settings, which it turns into rules of
// fixed priorities. The matching rule with the highest priority wins.

#include <algorithm>
#include <array>
#include <span>

#include "authoring/import/specifiers.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/toml.hpp"

namespace seatbelt {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kAliases{{
    {"read_file", "Read"},
    {"write_file", "Write"},
    {"replace", "Edit"},
    {"grep_search", "Grep"},
    {"web_fetch", "WebFetch"},
    {"google_web_search", "WebSearch"},
    {"invoke_agent", "Agent"},
}};

bool is_shell(std::string_view tool) { return has_word("run_shell_command ShellTool", tool); }

/// `mcp_server_tool`, in which the server ends at the first `_`, as rules name it under every agent.
std::string tool_glob(std::string tool) {
  constexpr std::string_view kPrefix = "mcp_";
  if (tool.starts_with(kPrefix) && !tool.starts_with("mcp__")) {
    if (const auto end = tool.find('_', kPrefix.size()); end != tool.npos) tool.insert(end, "_");
    tool.insert(kPrefix.size(), "_");
  }
  return star_glob(tool);
}

/// `prefix` is the first words of a shell command, or empty.
void add_rule(std::string_view tool, std::string_view prefix, NativeEntry entry,
              std::vector<NativeEntry>& entries) {
  if (!prefix.empty() && (is_shell(tool) || tool == "*")) {
    translate_command(std::string(prefix) + " *", entry, "");
  } else if (is_shell(tool)) {
    entry.subject = program_subject("*");
    translate_everything("run", entry);
  } else {
    const auto* const alias =
        std::ranges::find(kAliases, tool, &std::pair<std::string_view, std::string_view>::first);
    translate_tool_name(tool_glob(std::string(tool)), alias == kAliases.end() ? "" : alias->second, entry);
    if (!prefix.empty()) leave_out(entry, "only the shell has a command prefix");
    if (grants(entry) && contains(tool, '*') && tool != "*" && !tool.starts_with("mcp_"))
      leave_out(entry, "Gemini CLI has wildcards only for MCP tools");
  }
  if (tool == "*" && prefix.empty()) {
    add_rule("run_shell_command", "",
             {.origin = entry.origin, .decision = entry.decision, .reason = entry.reason, .rank = entry.rank},
             entries);
    entry.exceptions = {policy_string("Bash")};
  }
  entries.push_back(std::move(entry));
}

/// A string or a list of strings; `absent` if there is no such key.
std::vector<std::string> strings_of(const toml::table& rule, std::string_view key,
                                    const std::string& absent) {
  const toml::node* const node = rule.get(key);
  if (node == nullptr || node->is_string()) return {rule[key].value_or(absent)};
  const toml::array* const list = node->as_array();
  if (list == nullptr || !(list->empty() || list->is_homogeneous(toml::node_type::string)))
    throw BadSettings(
        format_text("line {}: `{}` must be a string or a list of strings", node->source().begin.line, key));
  std::vector<std::string> strings;
  for (const toml::node& item : *list) strings.push_back(item.value_or(""));
  return strings;
}

/// Leaves out a rule that holds only under a condition which a policy cannot state.
void check_conditions(const toml::table& rule, NativeEntry& entry) {
  for (const char* const key :
       {"argsPattern", "commandRegex", "subagent", "toolAnnotations", "interactive"}) {
    if (rule.contains(key)) leave_out(entry, format_text("a rule cannot state its {}", key));
  }
  const std::vector<std::string> modes = strings_of(rule, "modes", "default");
  if (!modes.empty() && std::ranges::count(modes, "default") == 0) {
    leave_out(entry, "it does not hold in the default mode");
    entry.subject.clear();
  }
}

void add_table(const toml::table& rule, std::vector<NativeEntry>& entries) {
  constexpr std::size_t kMostCombinations = 10'000;
  const std::string line = format_text("line {}", rule.source().begin.line);
  const std::string word = rule["decision"].value_or("");
  const auto priority = rule["priority"].value<long long>();
  if (!has_word("allow deny ask_user", word) || !priority ||
      !(rule.contains("toolName") || rule.contains("mcpName"))) {
    throw BadSettings(
        line + R"(: a rule needs a toolName, a priority, and the decision "allow", "ask_user" or "deny")");
  }
  const std::string server = rule["mcpName"].value_or("");
  const std::vector<std::string> tools = strings_of(rule, "toolName", "*");
  const std::vector<std::string> prefixes = strings_of(rule, "commandPrefix", "");
  if (tools.size() * prefixes.size() > kMostCombinations)
    throw BadSettings(line + ": it has too many tools and prefixes");
  const std::size_t first = entries.size();
  for (const std::string& tool : tools) {
    for (const std::string& prefix : prefixes) {
      add_rule(
          server.empty() ? tool : format_text("mcp__{}__{}", server, tool), prefix,
          {.origin = format_text("{}, {} {}", line, word, prefix.empty() ? tool : prefix),
           .decision = kDecisions.find(word).value_or(Decision::ask),
           .reason = word == "deny" ? rule["denyMessage"].value_or(rule["deny_message"].value_or("")) : "",
           .rank = priority},
          entries);
    }
  }
  for (NativeEntry& entry : std::span(entries).subspan(first)) check_conditions(rule, entry);
}

struct ToolList {
  std::string_view pointer;
  Decision decision;
  long long priority;
  /// What else the list denies, just below its own priority: after any entry, or one with a command.
  std::string_view denies_after_any, denies_after_command;
};

constexpr std::array<ToolList, 4> kToolLists{{
    {"/tools/exclude", Decision::deny, 400},
    {"/tools/confirmationRequired", Decision::ask, 350},
    {"/tools/allowed", Decision::allow, 300, "", "run_shell_command"},
    {"/tools/core", Decision::allow, 250, "*", "*"},
}};

void add_list(const ToolList& list, const Json& texts, std::vector<NativeEntry>& entries) {
  const std::string name = replace_all(list.pointer.substr(1), "/", ".");
  std::string_view rest = texts ? list.denies_after_any : "";
  for (const std::string& text : strings_in(texts, name)) {
    NativeEntry entry{
        .origin = format_text("{} {}", name, text), .decision = list.decision, .rank = list.priority};
    const auto rule = read_tool_rule(text, entry);
    if (!rule) entries.push_back(entry);
    if (!rule) continue;
    add_rule(rule->tool, rule->specifier, entry, entries);
    if (is_shell(rule->tool) && !rule->specifier.empty()) rest = list.denies_after_command;
  }
  if (!rest.empty())
    add_rule(rest, "", {.origin = "the rest that " + name + " denies", .rank = list.priority - 1}, entries);
}

void add_servers(const Json& settings, std::vector<NativeEntry>& entries) {
  constexpr long long kExcluded = 900, kTrusted = 200;
  const auto add = [&](const std::string& key, const std::string& server, std::string_view tool,
                       Decision decision) {
    add_rule(format_text("mcp__{}__{}", server, tool), "",
             {.origin = format_text("{} {}", key, server),
              .decision = decision,
              .rank = decision == Decision::deny ? kExcluded : kTrusted},
             entries);
  };
  for (const std::string& server : strings_in(settings["mcp"]["excluded"], "mcp.excluded"))
    add("mcp.excluded", server, "*", Decision::deny);
  const std::string unlisted = "seatbelt does not hide what a list leaves out";
  if (settings["mcp"]["allowed"])
    entries.push_back({.origin = "mcp.allowed", .subject = "mcp__*", .shortfall = unlisted});
  for (const std::string& name : settings["mcpServers"].keys()) {
    const Json server = settings["mcpServers"][name];
    if (server["trust"].is_true()) add("trust", name, "*", Decision::allow);
    for (const std::string& tool : strings_in(server["excludeTools"], "excludeTools"))
      add("excludeTools", name, tool, Decision::deny);
    if (server["includeTools"]) {
      add("includeTools", name, "*", Decision::deny);
      leave_out(entries.back(), unlisted);
    }
  }
}

}  // namespace

bool is_gemini_settings(const Source& source, const Json& settings) {
  return base_name(parent_path(source.path)) == ".gemini" ||
         (!settings["permissions"] && (settings["tools"] || settings["mcp"] || settings["mcpServers"]));
}

std::vector<NativeEntry> read_gemini_settings(const Json& settings) {
  std::vector<NativeEntry> entries;
  for (const ToolList& list : kToolLists) add_list(list, settings.at(list.pointer), entries);
  add_servers(settings, entries);
  for (const char* const key :
       {"coreTools", "excludeTools", "allowedTools", "policyPaths", "adminPolicyPaths"}) {
    if (settings[key]) entries.push_back({.origin = key, .shortfall = "seatbelt does not read this setting"});
  }
  return entries;
}

std::vector<NativeEntry> read_gemini_policy(std::string_view text) try {
  std::vector<NativeEntry> entries;
  for (const toml::table policy = toml::parse(text); const auto& [key, value] : policy) {
    if (key != "rule" || !value.is_array_of_tables()) {
      entries.push_back({.origin = std::string(key.str()), .shortfall = "it is no list of [[rule]] tables"});
      continue;
    }
    for (const toml::node& rule : *value.as_array()) add_table(*rule.as_table(), entries);
  }
  return entries;
} catch (const toml::parse_error& error) {
  const toml::source_position where = error.source().begin;
  throw BadSettings(format_text("it is not valid TOML at line {}, column {}", where.line, where.column));
}

}  // namespace seatbelt

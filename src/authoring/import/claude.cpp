// Reads the `permissions` of Claude Code's settings: lists of `Tool` and `Tool(specifier)`.

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "agents/install/setup.hpp"
#include "authoring/import/import.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "policy/syntax/syntax_error.hpp"

namespace seatbelt {
namespace {

bool grants(const NativeEntry& entry) { return entry.decision == Decision::allow; }

/// In a specifier only `*` is special.
std::string star_glob(std::string_view text) { return replace_all(glob_escape(text), "\\*", "*"); }

/// The name of a character that looks like a blank, but does not separate words.
std::optional<std::string> false_blank(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(first_character(text).bytes)) {
    const auto found = lookalike(first_character(text).code);
    if (found && trim(found->meant).empty()) return found->name;
  }
  return std::nullopt;
}

/// Turns the leading `NAME=value` words into conditions.
void take_assignments(std::vector<std::string>& words, NativeEntry& entry) {
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const auto equals = word->find('=');
    const std::string name = word->substr(0, equals);
    if (equals == word->npos || !is_identifier(name)) break;
    entry.conditions.push_back(
        format_text("env {} {}", name, policy_string(star_glob(word->substr(equals + 1)))));
  }
  words.erase(words.begin(), word);
}

void translate_command(std::string_view specifier, NativeEntry& entry) {
  std::string command = replace_all(replace_all(specifier, "\\(", "("), "\\)", ")");
  if (command.ends_with(":*")) command.replace(command.size() - 2, 1, " ");
  std::vector<std::string> words =
      plain_words(command, Dollars::refused).value_or(std::vector<std::string>{});
  take_assignments(words, entry);
  const bool open_ended = command.ends_with('*');
  if (words.size() > 1 && words.back() == "*") words.pop_back();
  if (words.empty()) {
    const auto typed = split_words(command);
    const bool names_program = !typed.empty() && is_identifier(typed.front());
    entry.subject = program_subject(names_program ? typed.front() : "*");
    entry.shortfall = "it is not one simple command";
    return;
  }
  entry.subject = program_subject(star_glob(words.front()));
  if (const auto blank = false_blank(command)) {
    entry.shortfall = "it holds " + *blank;
    return;
  }
  std::vector<std::string> pattern;
  for (const std::string& word : words) {
    const auto spelled = pattern_word(star_glob(word));
    if (!spelled) {
      entry.shortfall = "a pattern cannot hold one of its words";
      return;
    }
    pattern.push_back(*spelled);
  }
  entry.effects = "run";
  entry.targets = {format_text("`{}{}`", join(pattern, " "), grants(entry) && open_ended ? " ..." : "")};
  const std::string text = join(words, " ");
  if (!grants(entry) && (text.find('*') < text.size() - 1 || words.back() == "*")) {
    entry.shortfall = "its inner * spans any text, and here only one word";
  }
}

/// `scope` is what a leading `/` stands for, with its own slash; empty for the project.
void translate_path(std::string_view pattern, const std::string& scope, NativeEntry& entry) {
  if (pattern.starts_with('!')) {
    entry.shortfall = "it is a negated pattern";
    return;
  }
  const std::string_view name = pattern.substr(0, pattern.size() - (pattern.ends_with("/**") ? 3 : 0));
  // A bare name holds at any depth. For `name/**` that is sure only of a restriction.
  const bool any_depth =
      !contains(trim(name, "/"), '/') && name != "." && (name == pattern || !grants(entry));
  std::string path(pattern);
  if (pattern.starts_with("//")) {
    path.erase(0, 1);
  } else if (pattern.starts_with('/')) {
    path.replace(0, 1, scope.empty() ? "./" : scope);
  } else if (pattern.starts_with("**")) {
    path.insert(0, "./");
  } else if (any_depth && !pattern.starts_with('~')) {
    path.insert(0, "./**/");
  }
  entry.targets = {policy_string(path)};
}

void translate_domain(std::string_view domain, NativeEntry& entry) {
  if (!grants(entry)) {
    entry.effects = "connect";
    entry.targets = {domain == "*" ? "any" : policy_string(domain)};
  } else if (is_glob(domain)) {
    entry.shortfall = "a wildcard in a URL would reach beyond its host";
  } else {
    // `allow connect` would cover every program, and the entry grants only the one tool.
    const std::string site = "https://" + std::string(domain);
    entry.effects = "tool";
    entry.targets = {policy_string("WebFetch")};
    entry.conditions = {
        format_text("input \"/url\" {}, {}", policy_string(site), policy_string(site + "/*"))};
  }
}

void translate_tool(std::string_view tool, NativeEntry& entry) {
  if (tool == "Bash" && grants(entry)) {
    entry.shortfall = "it allows every command";
    return;
  }
  const bool is_server = tool.starts_with("mcp__") && !contains(tool.substr(5), "__") && !tool.ends_with('*');
  const std::string glob = star_glob(tool) + (is_server ? "__*" : "");
  entry.effects = "tool";
  entry.targets = {policy_string(glob)};
  if (tool == "Edit" && !grants(entry)) {
    for (const char* editor : {"Write", "MultiEdit", "NotebookEdit"})
      entry.targets.push_back(policy_string(editor));
  }
}

void translate(std::string_view text, const std::string& scope, NativeEntry& entry) {
  const auto open = text.find('(');
  const std::string_view tool = text.substr(0, open);
  if (tool.empty() || (open != text.npos && !text.ends_with(')')) || contains(tool, ' ')) {
    entry.subject.clear();
    entry.shortfall = "it is neither Tool nor Tool(specifier)";
    return;
  }
  const std::string_view specifier =
      open == text.npos ? "" : trim(text.substr(open + 1, text.size() - open - 2));
  entry.subject = star_glob(tool) + "*";
  if (specifier.empty() || specifier == "*") {
    translate_tool(tool, entry);
  } else if (tool == "Bash") {
    translate_command(specifier, entry);
  } else if (tool == "Read") {
    entry.effects = "read";
    translate_path(specifier, scope, entry);
  } else if (tool == "Edit" || (tool == "Write" && !grants(entry))) {
    // Claude Code never consults Write(path), but its author meant to restrict.
    entry.effects = grants(entry) ? "write" : "write, delete";
    translate_path(specifier, scope, entry);
  } else if (tool == "WebFetch" && specifier.starts_with("domain:")) {
    translate_domain(specifier.substr(specifier.find(':') + 1), entry);
  } else {
    entry.shortfall = "seatbelt has no rule for this kind of specifier";
  }
}

[[noreturn]] void reject(const Source& source, std::string_view problem) {
  throw std::runtime_error(format_text("cannot import {}: {}", printable(source.path), problem));
}

Json permissions_of(const Source& source) {
  try {
    const Json settings = Json::parse(source.text);
    Json permissions = settings["permissions"];
    if (settings.is_object() && (!permissions || permissions.is_object())) return permissions;
    reject(source, "expected an object whose `permissions` is an object");
  } catch (const InvalidJson& error) {
    reject(source, error.what());
  }
}

}  // namespace

std::vector<NativeEntry> read_claude_settings(const Source& source, const Host& host) {
  const Json permissions = permissions_of(source);
  const std::string own_folder = agents::setup_of(Agent::claude).folder(host);
  const std::string scope =
      parent_path(source.path) == own_folder ? under_home(own_folder, host.home()) + '/' : "";
  std::vector<NativeEntry> entries;
  for (const std::string& key : permissions.keys()) {
    if (!has_word("allow ask deny", key)) {
      entries.push_back(
          {.origin = "permissions." + key, .subject = "", .shortfall = "it is not a list of rules"});
      continue;
    }
    const std::vector<Json> items = permissions[key].elements();
    if (!permissions[key].is_array() ||
        !std::ranges::all_of(items, [](const Json& item) { return item.text().has_value(); })) {
      reject(source, format_text("`permissions.{}` must be a list of strings", key));
    }
    for (const Json& item : items) {
      const std::string_view text = trim(*item.text());
      entries.push_back({.origin = format_text("{} {}", key, text), .decision = *kDecisions.find(key)});
      translate(text, scope, entries.back());
    }
  }
  return entries;
}

}  // namespace seatbelt

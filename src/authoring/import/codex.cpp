// Reads Codex's `.rules` files.
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "authoring/import/entry.hpp"
#include "authoring/import/starlark.hpp"
#include "authoring/spelling.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::array<starlark::Builtin, 3> kBuiltins{{
    {"prefix_rule", "pattern decision match not_match justification"},
    {"network_rule", "host protocol decision justification"},
    {"host_executable", "name paths"},
}};

std::string text_of(const starlark::Call& call, std::string_view parameter, const std::string& absent = {}) {
  const auto found = call.arguments.find(parameter);
  return found == call.arguments.end() ? absent : found->second.text;
}

std::optional<Decision> decision_of(const starlark::Call& call) {
  const std::string name = text_of(call, "decision", "allow");
  if (name == "allow") return Decision::allow;
  if (name == "prompt") return Decision::ask;
  if (name == "forbidden" || (name == "deny" && call.function == "network_rule")) return Decision::deny;
  return std::nullopt;
}

/// A string or a list of alternatives, as a word of a pattern.
std::optional<std::string> word_of(const starlark::Value& token) {
  if (!token.is_list) return pattern_word(glob_escape(token.text));
  std::vector<std::string> choices;
  for (const starlark::Value& item : token.items) {
    const auto choice = item.is_list ? std::nullopt : word_of(item);
    if (!choice) return std::nullopt;
    choices.push_back(*choice);
  }
  if (choices.empty()) return std::nullopt;
  return choices.size() == 1 ? choices.front() : fmt::format("({})", join(choices, "|"));
}

void translate_prefix(const std::vector<starlark::Value>& tokens, NativeEntry& entry) {
  entry.subject = program_subject(tokens.front().is_list ? "*" : glob_escape(tokens.front().text));
  std::vector<std::string> words;
  for (const starlark::Value& token : tokens) {
    const auto word = word_of(token);
    if (!word) {
      entry.shortfall = "a pattern cannot hold one of its words";
      return;
    }
    words.push_back(*word);
  }
  entry.effects = "run";
  entry.targets = {fmt::format("`{}{}`", join(words, " "), entry.decision == Decision::allow ? " ..." : "")};
}

void translate_network(const std::string& host, NativeEntry& entry) {
  entry.subject = "network";
  if (entry.decision == Decision::allow) {
    entry.shortfall = "it opens Codex's sandbox to one protocol, which no rule can say";
    return;
  }
  entry.effects = "connect";
  entry.targets = {policy_string(host)};
}

NativeEntry translate(const starlark::Call& call, const Source& source) {
  const auto invalid = [&](std::string_view problem) {
    return std::runtime_error(fmt::format("{}:{}: {}", printable(source.path), call.line, problem));
  };
  const auto decision = decision_of(call);
  if (!decision) throw invalid(R"(the decision must be "allow", "prompt" or "forbidden")");
  NativeEntry entry{.origin = fmt::format("line {}, {}", call.line, call.function),
                    .decision = *decision,
                    .reason = text_of(call, "justification")};
  if (call.function == "prefix_rule") {
    const auto pattern = call.arguments.find("pattern");
    if (pattern == call.arguments.end() || pattern->second.items.empty()) {
      throw invalid("the pattern must be a list of words");
    }
    translate_prefix(pattern->second.items, entry);
  } else if (call.function == "network_rule") {
    translate_network(text_of(call, "host"), entry);
  } else {
    entry.shortfall = "seatbelt knows a program by its name in any system folder";
  }
  return entry;
}

}  // namespace

std::vector<NativeEntry> read_codex_rules(const Source& source) {
  const starlark::Evaluation evaluation = starlark::evaluate(source, kBuiltins);
  std::vector<NativeEntry> entries;
  entries.reserve(evaluation.calls.size() + evaluation.unread_lines.size());
  for (const starlark::Call& call : evaluation.calls) entries.push_back(translate(call, source));
  for (const std::uint32_t line : evaluation.unread_lines) {
    entries.push_back({.origin = fmt::format("line {}", line),
                       .shortfall = "it uses a part of Starlark that seatbelt does not read"});
  }
  return entries;
}

}  // namespace seatbelt

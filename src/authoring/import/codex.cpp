// Reads Codex's `.rules` files.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/code/syntax_tree.hpp"
#include "authoring/import/import.hpp"
#include "base/cursor.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/strings.hpp"
#include "policy/syntax/diagnostic.hpp"

namespace seatbelt::starlark {
namespace {

// Evaluates the part of Starlark that rule files use: strings, lists, variables, `+`, loops and functions.

/// A string, or a list or tuple.
struct StarlarkValue {
  std::string text;
  std::vector<StarlarkValue> items;
  bool is_list = false;
};

/// A function that the host program provides.
struct StarlarkBuiltin {
  std::string_view name;
  /// In order, separated by spaces.
  std::string_view parameters;
};

struct Call {
  std::uint32_t line = 0;
  std::string function;
  std::map<std::string, StarlarkValue, std::less<>> arguments;
};

struct Evaluation {
  std::vector<Call> calls;
  /// The top-level statements that use more of the language, and so may have made other calls.
  std::vector<std::uint32_t> unread_lines;
};

// Starlark's syntax is a subset of Python's, so that grammar reads it.
using code::Node;
using Variables = std::map<std::string, StarlarkValue, std::less<>>;

constexpr std::size_t kMaxDepth = 64;
/// Counted in nodes visited and bytes of values copied.
constexpr std::size_t kMaxWork = 16U << 20U;
constexpr std::size_t kWorkPerNode = 32;

/// The statement uses something that this evaluator lacks.
struct Unread : std::exception {};

std::size_t weight_of(const StarlarkValue& value) {
  std::size_t weight = kWorkPerNode + value.text.size();
  for (const StarlarkValue& item : value.items) weight += weight_of(item);
  return weight;
}

std::size_t depth_of(const StarlarkValue& value) {
  std::size_t depth = 0;
  for (const StarlarkValue& item : value.items) depth = std::max(depth, depth_of(item));
  return depth + 1;
}

StarlarkValue string_of(const Node& node) {
  const std::string_view opening = node.first_child().text();
  const std::size_t quote = opening.find_first_of("\"'");
  const std::string_view prefix = opening.substr(0, quote);
  if (!prefix.empty() && prefix != "r") throw Unread();
  std::string_view text = node.text().substr(opening.size());
  text.remove_suffix(opening.size() - quote);
  return {.text = prefix.empty() ? unescape(text, true) : std::string(text)};
}

StarlarkValue sum(StarlarkValue left, const StarlarkValue& right) {
  if (left.is_list != right.is_list) throw Unread();
  left.text += right.text;
  left.items.insert(left.items.end(), right.items.begin(), right.items.end());
  return left;
}

class StarlarkEvaluator {
 public:
  StarlarkEvaluator(const Source& source, std::span<const StarlarkBuiltin> builtins)
      : source_(source), builtins_(builtins) {}

  Evaluation run(const Node& module) && {
    for (const Node& statement : module.children()) {
      try {
        execute(statement, globals_, 0);
      } catch (const Unread&) {
        result_.unread_lines.push_back(statement.line());
      }
    }
    return std::move(result_);
  }

 private:
  void spend(std::size_t work, std::size_t depth) {
    work_ += work;
    if (work_ > kMaxWork)
      throw std::runtime_error(printable(source_.path) + " takes too many steps to evaluate");
    if (depth > kMaxDepth) throw Unread();
  }

  void execute(const Node& node, Variables& scope, std::size_t depth) {
    spend(kWorkPerNode, depth);
    const std::string_view type = node.type();
    if (type == "block" || type == "expression_statement") {
      for (const Node& child : node.children()) execute(child, scope, depth + 1);
    } else if (type == "assignment") {
      assign(node.field("left"), value_of(node.field("right"), scope, depth + 1), scope, depth + 1);
    } else if (type == "for_statement") {
      const StarlarkValue list = value_of(node.field("right"), scope, depth + 1);
      if (!list.is_list) throw Unread();
      for (const StarlarkValue& item : list.items) {
        assign(node.field("left"), item, scope, depth + 1);
        execute(node.field("body"), scope, depth + 1);
      }
    } else if (type == "function_definition") {
      functions_[node.field("name").text()] = node;
    } else if (type == "call") {
      call(node, scope, depth + 1);
    } else if (type != "string" && type != "pass_statement") {
      throw Unread();
    }
  }

  void assign(const Node& target, const StarlarkValue& value, Variables& scope, std::size_t depth) {
    spend(weight_of(value), depth + depth_of(value));
    if (target.type() == "identifier") {
      scope[std::string(target.text())] = value;
      return;
    }
    const std::vector<Node> names = target.children();
    if (!has_word("pattern_list tuple_pattern", target.type()) || names.size() != value.items.size())
      throw Unread();
    for (std::size_t index = 0; index < names.size(); ++index)
      assign(names[index], value.items[index], scope, depth + 1);
  }

  StarlarkValue value_of(const Node& node, const Variables& scope, std::size_t depth) {
    spend(kWorkPerNode + (node.type() == "string" ? node.text().size() : 0), depth);
    const std::string_view type = node.type();
    if (type == "string") return string_of(node);
    if (type == "parenthesized_expression") return value_of(node.first_child(), scope, depth + 1);
    if (type == "binary_operator" && node.field("operator").text() == "+") {
      return sum(value_of(node.field("left"), scope, depth + 1),
                 value_of(node.field("right"), scope, depth + 1));
    }
    if (type == "list" || type == "tuple") {
      StarlarkValue list{.is_list = true};
      for (const Node& item : node.children()) list.items.push_back(value_of(item, scope, depth + 1));
      return list;
    }
    const Variables& holder = scope.contains(node.text()) ? scope : globals_;
    const auto variable = holder.find(node.text());
    if (variable == holder.end()) throw Unread();
    spend(weight_of(variable->second), depth);
    return variable->second;
  }

  Variables arguments_of(const Node& call, const std::vector<std::string_view>& parameters,
                         const Variables& scope, std::size_t depth) {
    Variables arguments;
    for (const Node& argument : call.field("arguments").children()) {
      const bool named = argument.type() == "keyword_argument";
      if (arguments.size() == parameters.size()) throw Unread();
      const std::string_view name = named ? argument.field("name").text() : parameters[arguments.size()];
      if (std::ranges::count(parameters, name) == 0 || arguments.contains(name)) throw Unread();
      arguments.emplace(name, value_of(named ? argument.field("value") : argument, scope, depth));
    }
    return arguments;
  }

  void call_defined(const Node& function, const Node& call, const Variables& scope, std::size_t depth) {
    const std::vector<Node> parameters = function.field("parameters").children();
    std::vector<std::string_view> names(parameters.size());
    std::ranges::transform(parameters, names.begin(), [](const Node& parameter) {
      return (parameter.field("name") ? parameter.field("name") : parameter).text();
    });
    Variables locals = arguments_of(call, names, scope, depth);
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (locals.contains(names[index])) continue;
      locals.emplace(names[index], value_of(parameters[index].field("value"), globals_, depth));
    }
    execute(function.field("body"), locals, depth);
  }

  void call(const Node& node, const Variables& scope, std::size_t depth) {
    const std::string_view name = node.field("function").text();
    if (const auto function = functions_.find(name); function != functions_.end()) {
      call_defined(Node(function->second), node, scope, depth);
      return;
    }
    const auto builtin = std::ranges::find(builtins_, name, &StarlarkBuiltin::name);
    if (builtin == builtins_.end()) throw Unread();
    result_.calls.push_back(
        {.line = node.line(),
         .function = std::string(name),
         .arguments = arguments_of(node, split_words(builtin->parameters), scope, depth)});
  }

  const Source& source_;
  std::span<const StarlarkBuiltin> builtins_;
  Variables globals_;
  std::map<std::string_view, Node> functions_;
  std::size_t work_ = 0;
  Evaluation result_;
};

/// Throws std::runtime_error on a syntax error, or if the file takes too much work.
Evaluation evaluate(const Source& source, std::span<const StarlarkBuiltin> builtins) {
  const std::string text = replace_all(replace_all(source.text, "\r\n", "\n"), "\r", "\n");
  const code::SyntaxTree tree({text}, Language::python);
  if (!tree.root().has_error() && !contains(source.text, kHole))
    return StarlarkEvaluator(source, builtins).run(tree.root());
  const std::vector<Node> statements = tree.root().children();
  const auto broken = std::ranges::find_if(statements, &Node::has_error);
  throw std::runtime_error(
      format_text("{}:{}: not valid Starlark, which is UTF-8 with straight quotes and plain spaces",
                  printable(source.path), broken == statements.end() ? 1 : broken->line()));
}

}  // namespace
}  // namespace seatbelt::starlark

namespace seatbelt {
namespace {

constexpr std::array<starlark::StarlarkBuiltin, 3> kBuiltins{{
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
std::optional<std::string> word_of(const starlark::StarlarkValue& token) {
  if (!token.is_list) return pattern_word(glob_escape(token.text));
  std::vector<std::string> choices;
  for (const starlark::StarlarkValue& item : token.items) {
    const auto choice = item.is_list ? std::nullopt : word_of(item);
    if (!choice) return std::nullopt;
    choices.push_back(*choice);
  }
  if (choices.empty()) return std::nullopt;
  return choices.size() == 1 ? choices.front() : format_text("({})", join(choices, "|"));
}

void translate_prefix(const std::vector<starlark::StarlarkValue>& tokens, NativeEntry& entry) {
  entry.subject = program_subject(tokens.front().is_list ? "*" : glob_escape(tokens.front().text));
  std::vector<std::string> words;
  for (const starlark::StarlarkValue& token : tokens) {
    const auto word = word_of(token);
    if (!word) {
      entry.shortfall = "a pattern cannot hold one of its words";
      return;
    }
    words.push_back(*word);
  }
  entry.effects = "run";
  entry.targets = {format_text("`{}{}`", join(words, " "), entry.decision == Decision::allow ? " ..." : "")};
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
    return std::runtime_error(format_text("{}:{}: {}", printable(source.path), call.line, problem));
  };
  const auto decision = decision_of(call);
  if (!decision) throw invalid(R"(the decision must be "allow", "prompt" or "forbidden")");
  NativeEntry entry{.origin = format_text("line {}, {}", call.line, call.function),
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
    entries.push_back({.origin = format_text("line {}", line),
                       .shortfall = "it uses a part of Starlark that seatbelt does not read"});
  }
  return entries;
}

}  // namespace seatbelt

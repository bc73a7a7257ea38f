#include "authoring/import/starlark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <stdexcept>
#include <utility>

#include "languages/cursor.hpp"
#include "languages/syntax_tree.hpp"
#include "text/strings.hpp"

namespace seatbelt::starlark {
namespace {

// Starlark's syntax is a subset of Python's, so that grammar reads it.
using languages::Node;
using Variables = std::map<std::string, Value, std::less<>>;

constexpr std::size_t kMaxDepth = 64;
/// Counted in nodes visited and bytes of values copied.
constexpr std::size_t kMaxWork = 16U << 20U;
constexpr std::size_t kWorkPerNode = 32;

/// The statement uses something that this evaluator lacks.
struct Unread : std::exception {};

std::size_t weight_of(const Value& value) {
  std::size_t weight = kWorkPerNode + value.text.size();
  for (const Value& item : value.items) weight += weight_of(item);
  return weight;
}

std::size_t depth_of(const Value& value) {
  std::size_t depth = 0;
  for (const Value& item : value.items) depth = std::max(depth, depth_of(item));
  return depth + 1;
}

Value string_of(const Node& node) {
  const std::string_view opening = node.first_child().text();
  const std::size_t quote = opening.find_first_of("\"'");
  const std::string_view prefix = opening.substr(0, quote);
  if (!prefix.empty() && prefix != "r") throw Unread();
  std::string_view text = node.text().substr(opening.size());
  text.remove_suffix(opening.size() - quote);
  return {.text = prefix.empty() ? languages::unescape(text, true) : std::string(text)};
}

Value sum(Value left, const Value& right) {
  if (left.is_list != right.is_list) throw Unread();
  left.text += right.text;
  left.items.insert(left.items.end(), right.items.begin(), right.items.end());
  return left;
}

class Evaluator {
 public:
  Evaluator(const Source& source, std::span<const Builtin> builtins) : source_(source), builtins_(builtins) {}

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
      const Value list = value_of(node.field("right"), scope, depth + 1);
      if (!list.is_list) throw Unread();
      for (const Value& item : list.items) {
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

  void assign(const Node& target, const Value& value, Variables& scope, std::size_t depth) {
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

  Value value_of(const Node& node, const Variables& scope, std::size_t depth) {
    spend(kWorkPerNode + (node.type() == "string" ? node.text().size() : 0), depth);
    const std::string_view type = node.type();
    if (type == "string") return string_of(node);
    if (type == "parenthesized_expression") return value_of(node.first_child(), scope, depth + 1);
    if (type == "binary_operator" && node.field("operator").text() == "+") {
      return sum(value_of(node.field("left"), scope, depth + 1),
                 value_of(node.field("right"), scope, depth + 1));
    }
    if (type == "list" || type == "tuple") {
      Value list{.is_list = true};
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
    const auto builtin = std::ranges::find(builtins_, name, &Builtin::name);
    if (builtin == builtins_.end()) throw Unread();
    result_.calls.push_back(
        {.line = node.line(),
         .function = std::string(name),
         .arguments = arguments_of(node, split_words(builtin->parameters), scope, depth)});
  }

  const Source& source_;
  std::span<const Builtin> builtins_;
  Variables globals_;
  std::map<std::string_view, Node> functions_;
  std::size_t work_ = 0;
  Evaluation result_;
};

}  // namespace

Evaluation evaluate(const Source& source, std::span<const Builtin> builtins) {
  const std::string text = replace_all(replace_all(source.text, "\r\n", "\n"), "\r", "\n");
  const languages::SyntaxTree tree({text}, Language::python);
  if (!tree.root().has_error() && !contains(source.text, kHole))
    return Evaluator(source, builtins).run(tree.root());
  const std::vector<Node> statements = tree.root().children();
  const auto broken = std::ranges::find_if(statements, &Node::has_error);
  throw std::runtime_error(
      fmt::format("{}:{}: not valid Starlark, which is UTF-8 with straight quotes and plain spaces",
                  printable(source.path), broken == statements.end() ? 1 : broken->line()));
}

}  // namespace seatbelt::starlark

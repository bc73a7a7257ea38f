#include "commands/templates.hpp"

#include "commands/git.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

std::optional<Value> option_value(std::string_view name, const Command& command) {
  for (auto option = command.options.rbegin(); option != command.options.rend(); ++option) {
    if (has_word(option->names, name)) return option->value;
  }
  return std::nullopt;
}

std::optional<Value> simple_value(std::string_view name, const Step& step, const Argument* each) {
  const std::vector<Argument>& operands = step.arguments.operands;
  if (const auto number = parse_integer(name); number && *number > 0) {
    return *number <= std::ssize(operands)
               ? std::optional(operands[static_cast<std::size_t>(*number - 1)].value)
               : std::nullopt;
  }
  if (name == "*") return each != nullptr ? std::optional(each->value) : std::nullopt;
  if (name.starts_with('-')) return option_value(name, step.arguments.command);
  if (name.starts_with('\'')) return Value{std::string(trim(name, "'"))};
  if (name.starts_with('$')) {
    auto value = step.machine.variable(name.substr(1), step.scope);
    return value && !value->may_vanish && !value->pattern.empty() ? value : std::nullopt;
  }
  if (name == "cwd") return step.scope.folder;
  if (name == "home") return Value{step.machine.host().home()};
  if (name == "repository") return Value{work_tree(step.session, step.scope).value_or(std::string{kHole})};
  if (name == "branch") return branch_at(step.session, step.scope);
  return name == "?" ? std::optional(Value::unknown()) : std::nullopt;
}

std::optional<Value> placeholder_value(std::string_view choices, const Step& step, const Argument* each) {
  for (const std::string_view choice : split(choices, '|')) {
    const auto function = choice.substr(0, choice.find(' '));
    const bool applies = function.size() < choice.size() && has_word("name folder absolute", function);
    auto value = simple_value(applies ? choice.substr(function.size() + 1) : choice, step, each);
    if (!value) continue;
    if (!applies) return value;
    if (function == "absolute") return step.machine.locate(*value, step.scope);
    if (function == "name") return value->with(base_name(value->pattern));
    // The hole in a last segment may hold slashes, so the folder ends in one too.
    return contains(base_name(value->pattern), kHole)
               ? value->with(value->pattern.substr(0, value->pattern.rfind(kHole) + 1))
               : value->with(parent_path(value->pattern));
  }
  return std::nullopt;
}

std::optional<Value> fill(std::string_view text, const Step& step, const Argument* each) {
  Value filled;
  while (!text.empty()) {
    const auto close = text[0] == '{' ? text.find('}') : text.npos;
    const bool is_placeholder = close != text.npos && close > 1;
    const auto length = is_placeholder ? close + 1 : std::min(text.find('{', 1), text.size());
    const auto piece = is_placeholder ? placeholder_value(text.substr(1, close - 1), step, each)
                                      : Value{std::string(text.substr(0, length))};
    if (!piece) return std::nullopt;
    step.machine.flows().append(filled, *piece);
    text.remove_prefix(length);
  }
  return filled;
}

}  // namespace

std::vector<Argument> fill_template(std::string_view text, const Step& step) {
  std::vector<Argument> words;
  if (!contains(text, "*}")) {
    if (auto value = fill(text, step, nullptr)) words.push_back({std::move(*value), step.scope.span});
    return words;
  }
  for (const Argument& operand : step.arguments.operands) {
    if (auto value = fill(text, step, &operand))
      words.push_back({std::move(*value), operand.span, operand.sweeps_folder});
  }
  return words;
}

std::vector<std::string_view> template_words(std::string_view text) {
  std::vector<std::string_view> words;
  bool in_placeholder = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && (text[at] != ' ' || in_placeholder)) {
      in_placeholder = text[at] == '{' || (in_placeholder && text[at] != '}');
      continue;
    }
    if (at > start) words.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

}  // namespace seatbelt

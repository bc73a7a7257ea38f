// `read` and `mapfile`. A line with a hole may stand for any number of lines.
#include <algorithm>

#include "shell/builtins/builtins.hpp"
#include "shell/run/statements.hpp"
#include "shell/run/variables.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// The lines of a longer file on disk stay unknown.
constexpr std::ptrdiff_t kMostLinesRevealed = 200;

struct Input {
  std::optional<SlotId> slot;
  Binding binding = input_binding(Value::unknown());

  const Value& contents() const { return contents_of(binding); }
  std::string_view rest() const { return std::string_view(contents().pattern).substr(binding.number); }

  void consume(Interpreter& shell, std::size_t bytes) const {
    Binding advanced = binding;
    advanced.number += bytes;
    if (slot) shell.state.set(*slot, std::move(advanced));
  }
};

Input input_of(Interpreter& shell, const BuiltinOptions& options) {
  const auto descriptor = parse_integer(options.value('u').value_or(Value{"0"}).pattern);
  Input input{input_slot(shell, static_cast<int>(descriptor.value_or(-1)))};
  if (!input.slot) return input;
  // After an `exec` in a branch, the chosen stream may be one that this path did not open.
  const Binding opened = choose(shell, *input.slot);
  if (opened.kind == Binding::Kind::inherited) return input;
  input.binding = opened;
  if (input.binding.number > 0 || !input.rest().starts_with(kHole)) return input;
  const Value text = shell.machine.reveal(input.contents());
  if (!text.pattern.empty() &&
      std::count(text.pattern.begin(), text.pattern.end(), '\n') <= kMostLinesRevealed) {
    input.binding = input_binding(text);
  }
  return input;
}

/// Items that end in a NUL are modelled as lines.
char delimiter_of(const BuiltinOptions& options) {
  const std::optional<Value> given = options.value('d');
  return given && !given->pattern.empty() && given->is_known() ? given->pattern[0] : '\n';
}

struct Line {
  std::string text;
  /// For each byte, whether a backslash protects it from splitting.
  std::vector<bool> escaped;
  std::size_t consumed = 0;
  bool is_complete = false;
};

Line next_line(std::string_view text, const BuiltinOptions& options) {
  const char delimiter = delimiter_of(options);
  const auto most = parse_integer(options.value('n').value_or(options.value('N').value_or(Value{})).pattern);
  Line line;
  while (line.consumed < text.size() && !line.is_complete) {
    const bool escaped = text[line.consumed] == '\\' && !options.has('r') && line.consumed + 1 < text.size();
    if (escaped) ++line.consumed;
    const char c = text[line.consumed++];
    line.is_complete = c == delimiter && !escaped && !options.has('N');
    if (line.is_complete || (escaped && c == '\n')) continue;
    line.text += c;
    line.escaped.push_back(escaped);
    line.is_complete = most == std::ssize(line.text);
  }
  return line;
}

/// Splits as `read` does: the last of `most` fields takes the rest.
std::vector<std::string> split_line(const Line& line, std::string_view separators, std::size_t most) {
  const auto separates = [&](std::size_t at) {
    return !line.escaped[at] && contains(separators, line.text[at]);
  };
  const auto is_blank = [&](std::size_t at) { return separates(at) && contains(" \t\n", line.text[at]); };
  std::size_t at = 0;
  std::size_t end = line.text.size();
  while (end > 0 && is_blank(end - 1)) --end;
  const auto skip_blanks = [&] {
    while (at < end && is_blank(at)) ++at;
  };
  std::vector<std::string> fields;
  for (skip_blanks(); at < end;) {
    const std::size_t start = at;
    while (at < end && !separates(at)) ++at;
    const std::size_t length = at - start;
    skip_blanks();
    if (at < end && separates(at)) ++at;
    skip_blanks();
    const bool takes_rest = fields.size() + 1 == most && at < end;
    fields.push_back(line.text.substr(start, takes_rest ? end - start : length));
    if (takes_rest) break;
  }
  return fields;
}

void assign_fields(Interpreter& shell, const BuiltinOptions& options, const Line& line, const Value& source) {
  const bool has_hole = contains(line.text, kHole);
  if (const std::optional<Value> array = options.value('a')) {
    std::vector<Value> elements;
    for (const std::string& field : split_line(line, separators(shell), 0))
      elements.push_back(source.with(field));
    return assign_array(shell, array->pattern, Binding::list(std::move(elements), has_hole));
  }
  if (options.operands.empty()) return assign(shell, {"REPLY"}, source.with(line.text));
  std::vector<std::string> fields =
      split_line(line, options.has('N') ? "" : separators(shell), options.operands.size());
  fields.resize(options.operands.size(), has_hole ? std::string{kHole} : "");
  for (std::size_t at = 0; at < fields.size(); ++at) {
    auto target = parse_reference(shell, options.operands[at].value.pattern);
    if (target) assign(shell, std::move(*target), source.with(fields[at]));
  }
}

}  // namespace

Exits run_read(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments(), "adinNptu");
  const Input input = input_of(shell, options);
  const std::string_view rest = input.rest();
  // With `-d ''` it takes all of a text that has no NUL, and one item of a text that has.
  const bool takes_all = options.value('d') == Value{} && contains(trim(rest), '\n') && pick(shell, 2) == 1;
  BuiltinOptions whole = options;
  if (takes_all) whole.values['d'] = {"\x1e"};
  Line line = next_line(rest, whole);
  charge(shell, line.consumed / 64);
  const bool is_last = line.consumed == rest.size();
  // A file that the call left empty may since have been filled by a program that is not declared.
  const bool may_be_filled = input.contents().pattern.empty() && input.contents().flow != Flow::none;
  const bool is_unsure =
      may_be_filled || (is_last && contains(line.text.empty() ? input.contents().pattern : line.text, kHole));
  if (is_unsure && line.text.empty()) line = {{kHole}, {false}};
  if (!is_unsure && line.consumed > 0) {
    input.consume(shell, line.consumed);
    ++shell.lines_read;
  }
  // The line may end inside its hole.
  if (const std::size_t hole = line.text.find(kHole);
      hole != line.text.npos && hole + 1 < line.text.size() && pick(shell, 2) == 1) {
    line.text.resize(hole + 1);
  }
  assign_fields(shell, options, line, input.contents());
  if (is_unsure) {
    const State success = finish(shell).success;
    // At the end of the input the variables keep nothing of the last line.
    assign_fields(shell, options, {{kHole}, {false}}, input.contents());
    return {success, finish(shell, Truth::no).failure};
  }
  if (options.has('t') || (is_last && options.value('d') == Value{} && !rest.empty()))
    return finish(shell, Truth::maybe);
  return finish(shell, truth(line.is_complete));
}

Exits run_mapfile(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments(), "dnOsuCc");
  const Input input = input_of(shell, options);
  const char delimiter = delimiter_of(options);
  const auto number = [&](char letter) {
    return parse_integer(options.value(letter).value_or(Value{}).pattern).value_or(0);
  };
  std::string_view rest = input.rest();
  const bool has_hole = contains(rest, kHole);
  std::vector<Value> lines;
  for (long long skipped = has_hole ? 0 : number('s'), most = number('n');
       !rest.empty() && (most <= 0 || std::ssize(lines) < most);) {
    const std::size_t end = std::min(rest.find(delimiter), rest.size());
    const bool drops_end = options.has('t') || options.value('d') == Value{};
    if (skipped-- <= 0) lines.push_back(input.contents().with(rest.substr(0, drops_end ? end : end + 1)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  charge(shell, lines.size() / 8);
  if (!has_hole) input.consume(shell, input.rest().size() - rest.size());
  const long long first = std::clamp<long long>(number('O'), 0, kMaxExpansion);
  assign_array(shell, options.operands.empty() ? "MAPFILE" : options.operands[0].value.pattern,
               Binding::list(std::move(lines), has_hole || options.has('O'), first));
  std::optional<Value> callback = options.value('C');
  if (!callback) return finish(shell);
  callback->pattern += std::string{' ', kHole};
  const Exits skipped = finish(shell);
  ++shell.state.doubts;
  return shell.joiner.join(skipped, run_own_code(shell, *callback));
}

}  // namespace seatbelt::bash

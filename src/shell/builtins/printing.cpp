// `echo` and `printf`.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "shell/builtins/builtins.hpp"
#include "shell/run/variables.hpp"
#include "shell/syntax/escapes.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

constexpr long long kWidestField = 4096;

/// A NUL separates items for `xargs -0`, like a newline, but a substitution drops it. Both are followed.
Unescaped unescape_output(Interpreter& shell, std::string_view text, Escapes dialect) {
  Unescaped separated = unescape(text, dialect, "\n");
  if (!contains(separated.text, '\n')) return separated;
  Unescaped dropped = unescape(text, dialect);
  return dropped.text.size() == separated.text.size() || pick(shell, 2).value_or(0) == 0 ? separated
                                                                                         : dropped;
}

class Formatter {
 public:
  Formatter(Interpreter& shell, std::span<const Argument> arguments) : shell_(shell), arguments_(arguments) {}

  Value run(const Value& format) {
    output_.flow = format.flow;
    const std::string text = unescape_output(shell_, protect_percents(format.pattern), Escapes::format).text;
    for (std::size_t left = std::string::npos; arguments_.size() < left && !is_ended_;) {
      left = arguments_.size();
      charge_bytes(shell_, text.size());
      run_once(text);
      if (arguments_.empty()) break;
    }
    // A format with a hole may use any of the arguments.
    while (!format.is_known() && !arguments_.empty())
      shell_.flows.append(output_, Value::unknown(take().flow));
    return std::move(output_);
  }

  bool has_failed() const { return has_failed_; }

 private:
  struct Field {
    std::string_view flags;
    std::optional<long long> width, precision;
  };

  /// A percent sign that an escape spells is text, not a directive.
  static std::string protect_percents(std::string_view format) {
    return replace_all(replace_all(format, "\\045", "%%"), "\\x25", "%%");
  }

  Value take() {
    return arguments_.empty() ? Value{} : std::exchange(arguments_, arguments_.subspan(1))[0].value;
  }

  static std::string_view take_any(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return taken;
  }

  std::optional<long long> take_size(std::string_view& text) {
    const auto size = parse_integer(take_any(text, "*").empty() ? std::string(take_any(text, "0123456789"))
                                                                : take().pattern);
    return size ? std::optional(std::clamp(*size, -kWidestField, kWidestField)) : std::nullopt;
  }

  void run_once(std::string_view format) {
    for (std::size_t at = format.find('%'); at != format.npos && !is_ended_; at = format.find('%')) {
      shell_.flows.append(output_, {std::string(format.substr(0, at))});
      format.remove_prefix(at + 1);
      Field field{take_any(format, "-+ #0'"), take_size(format)};
      if (!take_any(format, ".").empty()) field.precision = take_size(format).value_or(0);
      take_any(format, "hjlLtz");
      if (format.starts_with('(')) format.remove_prefix(std::min(format.find(')'), format.size() - 1) + 1);
      const char conversion = format.empty() ? '!' : format[0];
      format.remove_prefix(format.empty() ? 0 : 1);
      const Value text = conversion == '%' ? Value{"%"} : padded(convert(conversion, field), field);
      charge_bytes(shell_, text.pattern.size());
      shell_.flows.append(output_, text);
    }
    if (!is_ended_) shell_.flows.append(output_, {std::string(format)});
  }

  Value convert(char conversion, const Field& field) {
    Value value = take();
    if (conversion == 'b') {
      Unescaped unescaped = unescape_output(shell_, value.pattern, Escapes::echo);
      is_ended_ = unescaped.ends_output;
      value.pattern = std::move(unescaped.text);
    } else if (conversion == 'q') {
      value.pattern = quoted(value.pattern);
    } else if (conversion == 'c') {
      return value.with(value.pattern.substr(0, 1));
    } else if (conversion != 's') {
      return number(conversion, field, value);
    }
    if (field.precision >= 0 && !value.is_known()) return Value::unknown(value.flow);
    return field.precision >= 0
               ? value.with(value.pattern.substr(0, static_cast<std::size_t>(*field.precision)))
               : value;
  }

  static std::string quoted(std::string_view text) {
    if (text.empty()) return "''";
    if (text.find_first_of("\n\t") != text.npos) {
      const std::string inside = escape(text, "\\'");
      return "$'" + replace_all(replace_all(inside, "\n", "\\n"), "\t", "\\t") + "'";
    }
    return (contains("#~", text[0]) ? "\\" : "") + escape(text, " \t!\"$&'()*,;<>?[\\]^`{|}");
  }

  Value number(char conversion, const Field& field, const Value& value) {
    const std::string& text = value.pattern;
    std::optional<long long> integer = text.empty()                        ? 0
                                       : text.size() > 1 && text[0] == '0' ? std::nullopt
                                                                           : parse_integer(text);
    if (text.size() > 1 && contains("'\"", text[0]) && text[1] > 0) integer = text[1];
    const bool is_simple = !field.precision && field.flags.find_first_not_of("-0") == field.flags.npos;
    if (!integer || !is_simple || !contains("diouxX", conversion) ||
        (*integer < 0 && !contains("di", conversion))) {
      has_failed_ = true;
      return Value::unknown(value.flow);
    }
    const long long zeros = field.flags == "0" ? std::max(field.width.value_or(1), 1LL) : 1;
    if (conversion == 'o') return value.with(fmt::format("{:0{}o}", *integer, zeros));
    if (conversion == 'x') return value.with(fmt::format("{:0{}x}", *integer, zeros));
    if (conversion == 'X') return value.with(fmt::format("{:0{}X}", *integer, zeros));
    return value.with(fmt::format("{:0{}}", *integer, zeros));
  }

  static Value padded(Value value, const Field& field) {
    const long long missing = std::abs(field.width.value_or(0)) - std::ssize(value.pattern);
    if (missing <= 0) return value;
    const std::string padding =
        value.is_known() ? std::string(static_cast<std::size_t>(missing), ' ') : std::string{kHole};
    const bool on_right = contains(field.flags, '-') || *field.width < 0;
    return value.with(on_right ? value.pattern + padding : padding + value.pattern);
  }

  Interpreter& shell_;
  std::span<const Argument> arguments_;
  Value output_;
  bool is_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace

Exits run_echo(Interpreter& shell, const BuiltinCall& call) {
  std::span<const Argument> arguments = call.arguments();
  std::string options;
  for (; !arguments.empty(); arguments = arguments.subspan(1)) {
    const std::string& word = arguments[0].value.pattern;
    if (word.size() < 2 || word[0] != '-' || word.find_first_not_of("neE", 1) != word.npos) break;
    options += word;
  }
  Value text;
  for (const Argument& argument : arguments) {
    if (&argument != arguments.data()) text.pattern += ' ';
    shell.flows.append(text, argument.value);
  }
  bool ends_line = !contains(options, 'n');
  if (contains(text.pattern, '\\')) {
    // Without an option, bash leaves escapes alone while dash and zsh read them.
    const std::size_t last = options.find_last_of("eE");
    const bool may_differ =
        last == options.npos && unescape(text.pattern, Escapes::echo).text != text.pattern;
    if (may_differ ? pick(shell, 2) == 1 : last != options.npos && options[last] == 'e') {
      Unescaped unescaped = unescape_output(shell, text.pattern, Escapes::echo);
      text.pattern = std::move(unescaped.text);
      ends_line = ends_line && !unescaped.ends_output;
    }
  }
  if (ends_line) text.pattern += '\n';
  print(shell, call, std::move(text));
  // In `test -f a && echo found || b`, nobody means `b` to follow a failed `echo`.
  const bool only_reports =
      shell.chained > 0 && call.statement.redirections.empty() && is_open_on(shell, 1, 0);
  return only_reports ? finish(shell) : finish_supposing(shell, Truth::yes);
}

Exits run_printf(Interpreter& shell, const BuiltinCall& call) {
  const std::string_view first =
      call.arguments().empty() ? "" : std::string_view(call.arguments()[0].value.pattern);
  const BuiltinOptions options = first.starts_with("-v") || first == "--"
                                     ? parse_options(call.arguments(), "v")
                                     : BuiltinOptions{.operands = call.arguments()};
  if (options.operands.empty()) return finish(shell, Truth::no);
  Formatter formatter(shell, options.operands.subspan(1));
  Value text = formatter.run(options.operands[0].value);
  // It is not known how often the format is used for words that may be many or none.
  if (call.open && options.operands.size() > 2 &&
      std::ranges::any_of(options.operands, &Value::is_hole, &Argument::value) && pick(shell, 2) != 0) {
    text = Value::unknown(text.flow);
  }
  if (const std::optional<Value> name = options.value('v')) {
    if (auto target = parse_reference(shell, name->pattern))
      assign(shell, std::move(*target), std::move(text));
  } else if (options.operands.data() == call.arguments().data() && first.size() > 1 && first[0] == '-') {
    // Bash takes such a format for an option, and other shells print it.
    if (pick(shell, 2) != 1) print(shell, call, std::move(text));
    return finish(shell, Truth::maybe);
  } else {
    print(shell, call, std::move(text));
  }
  return finish_supposing(shell, formatter.has_failed() || call.open ? Truth::maybe : Truth::yes);
}

}  // namespace seatbelt::bash

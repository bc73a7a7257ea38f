// The scanner's reading of what starts with `$` or a backtick.
#include <array>
#include <utility>

#include "shell/syntax/scanner.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

constexpr std::string_view kSpecialParameters = "@*#?-$!";

/// The operand of these is text that takes the parameter's place, and not a pattern.
constexpr std::array<std::string_view, 8> kFallbacks{":-", ":=", ":?", ":+", "-", "=", "?", "+"};
constexpr std::array<std::string_view, 4> kReplacements{"//", "/#", "/%", "/"};
constexpr std::array<std::string_view, 12> kOtherOperations{"##", "#", "%%", "%", "^^", "^",
                                                            ",,", ",", "~~", "~", "@",  "*"};

}  // namespace

void Scanner::dollar(Word& word, const Mode& mode) {
  const std::string_view sign = text_.substr(at_++, 1);
  const bool allows_quotes = !mode.quoted || mode.stops == "}";
  const std::size_t start = at_;
  const bool is_arithmetic = accept("((") && closes_as_arithmetic();
  if (!is_arithmetic) at_ = start;
  if (is_arithmetic || accept("[")) {
    auto inside = std::make_shared<Inside>();
    inside->operands.push_back(arithmetic(is_arithmetic ? "))" : "]"));
    word.parts.push_back(
        {.kind = Part::Kind::arithmetic, .quoted = mode.quoted, .inside = std::move(inside)});
  } else if (accept("(")) {
    word.parts.push_back(substitution(Part::Kind::substitution, mode.quoted));
  } else if (accept("{ ") || accept("{\t") || accept("{\n") || accept("{|")) {
    // Since version 5.3, bash runs the commands in `${ ...; }`.

    word.parts.push_back(substitution(Part::Kind::substitution, mode.quoted, "}"));
  } else if (accept("{")) {
    word.parts.push_back(braced_parameter(mode.quoted));
  } else if (allows_quotes && peek() == '\'') {
    escape_quotes(word);
  } else if (allows_quotes && peek() == '"') {
    double_quotes(word);
  } else if (const std::string_view name = parameter_name(false); !name.empty()) {
    word.parts.push_back({.kind = Part::Kind::parameter, .quoted = mode.quoted, .text = name});
  } else {
    word.parts.push_back({.quoted = mode.quoted, .text = sign});
  }
}

Part Scanner::substitution(Part::Kind kind, bool quoted, std::string_view closer) {
  check_depth(1);
  ++depth_;
  std::vector<PendingDocument> outer = std::exchange(pending_, {});
  const bool was_inside = std::exchange(in_substitution_, true);
  auto inside = std::make_shared<Inside>();
  inside->statements = line(closer);
  expect(closer);
  in_substitution_ = was_inside;
  outer.insert(outer.begin(), pending_.begin(), pending_.end());
  pending_ = std::move(outer);
  --depth_;
  return {.kind = kind, .quoted = quoted, .inside = std::move(inside)};
}

Part Scanner::backticks(const Mode& mode) {
  const std::size_t start = ++at_;
  const std::string_view escaped = mode.stops == "\"" ? "$`\\\"" : "$`\\";
  std::string code;
  for (; peek() != '`'; ++at_) {
    if (peek() == kEnd) throw SyntaxError{};
    if (text_[at_] == '\\' && at_ + 1 < text_.size() && contains(escaped, text_[at_ + 1])) ++at_;
    code += text_[at_];
  }
  auto inside = std::make_shared<Inside>();
  inside->statements = inner(keep(std::move(code)), start).whole_script();
  ++at_;
  return {.kind = Part::Kind::substitution, .quoted = mode.quoted, .inside = std::move(inside)};
}

Word Scanner::arithmetic(std::string_view closer) {
  Word word = stretch({.stops = closer.substr(0, 1), .quoted = true, .nests = closer == "]" ? '[' : '('});
  expect(closer);
  return word;
}

std::string_view Scanner::parameter_name(bool braced) {
  if (peek() == kEnd) return {};
  const char first = text_[at_];
  if (contains(kSpecialParameters, first) || (is_digit(first) && !braced)) return text_.substr(at_++, 1);
  return take_while(is_digit(first) ? is_digit : is_identifier_char);
}

Part Scanner::braced_parameter(bool quoted) {
  auto inside = std::make_shared<Inside>();
  std::string_view flags;
  if (accept("(")) {
    flags = stretch({.stops = ")", .quoted = true, .is_document = true}).source;
    expect(")");
    inside->prefix = '(';
  } else if (accept("=") || accept("~") || accept("^") || accept("+")) {
    inside->prefix = '(';
  } else if ((peek() == '#' || peek() == '!') && !looks_at("#}") && !looks_at("!}") && !looks_at("#:")) {
    inside->prefix = text_[at_++];
  }
  // zsh lets an expansion stand in place of the name.
  const std::string_view name = looks_at("${") || looks_at("$(") ? "" : parameter_name(true);
  if (accept("[")) {
    inside->subscript = stretch({.stops = "]", .nests = '['});
    expect("]");
  }
  if (peek() != '}' || inside->prefix == '(') parameter_operation(*inside, quoted);
  expect("}");
  if (inside->prefix == '(') inside->operation = flags;
  return {.kind = Part::Kind::parameter, .quoted = quoted, .text = name, .inside = std::move(inside)};
}

void Scanner::parameter_operation(Inside& inside, bool quoted) {
  const auto accept_any = [&](const auto& operations) {
    for (const std::string_view operation : operations) {
      if (accept(operation)) return inside.operation = operation, true;
    }
    return false;
  };
  if (accept_any(kFallbacks)) {
    inside.operands.push_back(stretch({.stops = "}", .quoted = quoted}));
  } else if (accept_any(kReplacements)) {
    // In `${x///}` the pattern is the slash.
    const bool starts_with_slash = inside.operation == "//" && accept("/");
    Word& pattern = inside.operands.emplace_back(stretch({.stops = "/}"}));
    if (starts_with_slash) pattern.parts.insert(pattern.parts.begin(), {.text = "/"});
    if (accept("/")) inside.operands.push_back(stretch({.stops = "}"}));
  } else if (accept(":")) {
    inside.operation = ":";
    inside.operands.push_back(stretch({.stops = ":}", .quoted = true, .nests = '('}));
    if (accept(":")) inside.operands.push_back(stretch({.stops = "}", .quoted = true}));
  } else {
    accept_any(kOtherOperations);
    inside.operands.push_back(stretch({.stops = "}"}));
  }
}

}  // namespace seatbelt::bash

// The scanner's reading of words, quotes and assignments.
#include <algorithm>
#include <utility>

#include "shell/syntax/escapes.hpp"
#include "shell/syntax/scanner.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

constexpr std::string_view kWordEnds = " \t\n\r;&|()<>";

/// Joins the text to the part before it, if that is of its kind and touches it in the source.
void add_text(Word& word, std::string_view text, bool quoted) {
  if (!word.parts.empty()) {
    Part& last = word.parts.back();
    if (last.kind == Part::Kind::text && last.quoted == quoted &&
        last.text.data() + last.text.size() == text.data()) {
      last.text = {last.text.data(), last.text.size() + text.size()};
      return;
    }
  }
  word.parts.push_back({.quoted = quoted, .text = text});
}

char closer_of(char opener) { return opener == '(' ? ')' : ']'; }

}  // namespace

Word Scanner::word(bool is_command_name) {
  if (at_word_end()) throw SyntaxError{};
  const std::size_t start = at_;
  Word word;
  // zsh's `=(...)` differs from `<(...)` only in using a file.
  if (accept("=(")) word.parts.push_back(substitution(Part::Kind::input_process, false));
  word_parts(word, is_command_name);
  set_source(word, start);
  return word;
}

void Scanner::word_parts(Word& word, bool is_command_name) {
  for (;;) {
    parts(word, {.stops = kWordEnds});
    if (accept("<(")) {
      word.parts.push_back(substitution(Part::Kind::input_process, false));
    } else if (accept(">(")) {
      word.parts.push_back(substitution(Part::Kind::output_process, false));
    } else if (!at_word_end()) {
      add_text(word, text_.substr(at_++, 1), false);
    } else if (peek() != '(' || is_command_name) {
      return;
    } else if (text_[at_ - 1] == '=') {
      word.parts.push_back(array());
    } else {
      // An extended glob, or one of zsh's qualifiers.
      add_text(word, text_.substr(at_++, 1), false);
      parts(word, {.stops = ")", .nests = '('});
      expect(")");
      add_text(word, text_.substr(at_ - 1, 1), false);
    }
  }
}

Assignment Scanner::assignment_or_word(bool in_array) {
  const std::size_t start = at_;
  Assignment result;
  if (!in_array) result.name = take_while(is_identifier_char);
  const bool may_assign = in_array ? peek() == '[' : is_identifier(result.name);
  if (may_assign && accept("[")) {
    result.subscript = stretch({.stops = "]", .nests = '['});
    expect("]");
  }
  result.appends = may_assign && accept("+=");
  if (result.appends || (may_assign && accept("="))) {
    const std::size_t value_start = at_;
    word_parts(result.value, false);
    set_source(result.value, value_start);
    return result;
  }
  if (!result.subscript) {
    at_ = start;
    return {.value = word(!in_array)};
  }
  Word word{.parts = {{.text = result.name}, {.text = "["}}};
  word.parts.insert(word.parts.end(), result.subscript->parts.begin(), result.subscript->parts.end());
  word.parts.push_back({.text = "]"});
  word_parts(word, !in_array);
  set_source(word, start);
  return {.value = std::move(word)};
}

Part Scanner::array() {
  const std::size_t start = at_++;
  auto inside = std::make_shared<Inside>();
  check_depth(1);
  ++depth_;
  for (skip_lines(); !accept(")"); skip_lines()) inside->elements.push_back(assignment_or_word(true));
  --depth_;
  return {.kind = Part::Kind::array, .text = text_.substr(start, at_ - start), .inside = std::move(inside)};
}

Word Scanner::stretch(const Mode& mode) {
  const std::size_t start = at_;
  Word word;
  parts(word, mode);
  set_source(word, start);
  return word;
}

void Scanner::parts(Word& word, const Mode& mode) {
  check_depth(0);
  ++depth_;
  std::size_t open = 0;
  // In "${x:-'...'}" single quotes are text and substitutions run, yet they hide a closing brace.
  bool hidden = false;
  const auto is_inert = [whole_document = mode.is_document && mode.stops.empty()](char c) {
    return whole_document ? c != '\\' && c != '$' && c != '`' : is_identifier_char(c);
  };
  while (peek() != kEnd) {
    const char c = text_[at_];
    if (is_inert(c)) {
      const std::size_t start = at_;
      while (at_ < text_.size() && is_inert(text_[at_])) ++at_;
      add_text(word, text_.substr(start, at_ - start), mode.quoted);
    } else if (open == 0 && !hidden && contains(mode.stops, c)) {
      break;
    } else if (c == '\\') {
      backslash(word, mode);
    } else if (c == '$') {
      dollar(word, mode);
    } else if (c == '`') {
      word.parts.push_back(backticks(mode));
    } else if (c == '"' && !mode.is_document && !hidden) {
      double_quotes(word);
    } else if (c == '\'' && !mode.quoted) {
      single_quotes(word);
    } else if (!mode.quoted && mode.stops == "}" && accept("<(")) {
      word.parts.push_back(substitution(Part::Kind::input_process, false));
    } else {
      if (c == '\'' && mode.stops == "}") hidden = !hidden && text_.find('\'', at_ + 1) != text_.npos;
      if (mode.nests != 0 && c == mode.nests) ++open;
      if (open > 0 && c == closer_of(mode.nests)) --open;
      add_text(word, text_.substr(at_++, 1), mode.quoted);
    }
  }
  --depth_;
}

void Scanner::backslash(Word& word, const Mode& mode) {
  const std::string_view next = text_.substr(at_ + 1, 1);
  const bool escapes = !next.empty() && (!mode.quoted || contains("$`\\", next) ||
                                         contains(mode.stops, next) || (next == "\"" && !mode.is_document));
  add_text(word, escapes ? next : text_.substr(at_, 1 + next.size()), true);
  at_ += 1 + next.size();
}

void Scanner::single_quotes(Word& word) {
  const std::size_t start = at_ + 1;
  at_ = std::min(text_.find('\'', start), text_.size());
  add_text(word, text_.substr(start, at_ - start), true);
  expect("'");
}

void Scanner::double_quotes(Word& word) {
  ++at_;
  if (peek() == '"') add_text(word, "", true);
  parts(word, {.stops = "\"", .quoted = true});
  expect("\"");
}

void Scanner::escape_quotes(Word& word) {
  const std::size_t start = ++at_;
  while (at_ < text_.size() && text_[at_] != '\'')
    at_ += text_[at_] == '\\' && at_ + 1 < text_.size() ? 2 : 1;
  word.parts.push_back(
      {.quoted = true, .text = keep(unescape(text_.substr(start, at_ - start), Escapes::quotes).text)});
  expect("'");
}

}  // namespace seatbelt::bash

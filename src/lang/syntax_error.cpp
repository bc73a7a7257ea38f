#include "lang/syntax_error.hpp"

#include <fmt/format.h>

#include <optional>
#include <string>

#include "lang/codes.hpp"
#include "lang/lookalikes.hpp"
#include "lang/scan.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt {
namespace {

using SourcePointer = std::shared_ptr<const Source>;

Span character_at(std::string_view text, std::uint32_t offset) {
  return {offset, offset + static_cast<std::uint32_t>(first_character(text.substr(offset)).bytes)};
}

bool is_false_quote(char32_t code) {
  const auto similar = lookalike(code);
  return code == '\'' || (similar && similar->meant == "\"");
}

/// The first character from `offset` to the end of its line that could have been meant to close a string.
std::optional<Span> closing_quote(const Source& source, std::uint32_t offset, bool (*closes)(char32_t)) {
  for (const Span line = source.line_around(offset); offset < line.end;) {
    const Span character = character_at(source.text, offset);
    if (closes(first_character(character.of(source.text)).code)) return character;
    offset = character.end;
  }
  return std::nullopt;
}

/// Replaces a pair of false quotes with straight ones. An apostrophe does not close a double quote.
std::optional<Fix> straighten(const Source& source, Span opening) {
  static constexpr auto is_single = [](char32_t code) {
    return code == '\'' || code == U'‘' || code == U'’';
  };
  constexpr auto is_double = [](char32_t code) {
    return code == '"' || (is_false_quote(code) && !is_single(code));
  };
  const bool single = is_single(first_character(opening.of(source.text)).code);
  const auto closing = closing_quote(source, opening.end, single ? +is_single : +is_double);
  if (!closing) return std::nullopt;
  const std::string inside = replace_all(Span{opening.end, closing->begin}.of(source.text), "\"", "\\\"");
  return Fix{{opening.begin, closing->end}, fmt::format("\"{}\"", inside)};
}

/// Nothing if the character at `offset` is ordinary ASCII.
std::optional<Diagnostic> describe_character(std::uint32_t offset, const SourcePointer& source) {
  if (offset >= source->text.size()) return std::nullopt;
  const Span span = character_at(source->text, offset);
  const char32_t code = first_character(span.of(source->text)).code;
  Diagnostic found{Code::bad_character, Severity::error, source, span};
  if (const auto similar = lookalike(code); similar || code == '\'') {
    found.message = fmt::format("found {}", similar ? similar->name : "a single quote");
    if (is_false_quote(code)) {
      found.help = "a string stands between straight double quotes: \"...\"";
      found.fix = straighten(*source, span);
    } else {
      found.help =
          similar->meant.empty() ? "delete it" : fmt::format("type the ASCII \"{}\"", similar->meant);
      found.fix = Fix{span, similar->meant};
    }
  } else if (code == Character::kInvalid) {
    found.message = "the text is not valid UTF-8";
    found.help = "save the file as UTF-8";
  } else if (code > '~' || (code < ' ' && code != '\n' && code != '\r')) {
    found.message =
        fmt::format("found the character {} (U+{:04X})", cited(span.of(source->text)), std::uint32_t{code});
    found.help =
        code > 0x7F ? "names are ASCII; other text belongs in double quotes or in a comment" : "delete it";
  } else {
    return std::nullopt;
  }
  return found;
}

Diagnostic describe_unclosed(const Unexpected& error, const SourcePointer& source) {
  if (auto bad = describe_character(error.reached, source)) return *bad;
  Diagnostic found{Code::bad_string,
                   Severity::error,
                   source,
                   {error.token, error.reached},
                   fmt::format("this {} is not closed", error.expectation->what),
                   std::string(error.expectation->help)};
  const auto curly =
      closing_quote(*source, error.token, [](char32_t code) { return code == U'”' || code == U'“'; });
  if (curly && source->text[error.token] == '"') {
    found.message += ": it has a curly quote in place of a straight one";
    found.fix = Fix{*curly, "\""};
  }
  return found;
}

Diagnostic describe_escape(const Unexpected& error, const SourcePointer& source) {
  const auto backslash = static_cast<std::uint32_t>(source->text.rfind('\\', error.reached - 1));
  return {Code::bad_string,
          Severity::error,
          source,
          {backslash, backslash + 2},
          "this backslash starts no escape",
          std::string(error.expectation->help),
          Fix{{backslash, backslash + 1}, "\\\\"}};
}

Diagnostic describe_token(const Unexpected& error, Span previous, const SourcePointer& source) {
  if (auto bad = describe_character(error.token, source)) return *bad;
  const Expectation& expectation = *error.expectation;
  const Span token = token_from(source->text, error.token);
  Diagnostic found{Code::unexpected_token, Severity::error, source,
                   token.empty() ? Span{previous.end, previous.end} : token};
  found.message =
      fmt::format("expected {}{}{}, found {}", expectation.what, previous.empty() ? "" : " after ",
                  previous.empty() ? "" : cited(previous.of(source->text)),
                  token.empty() ? "the end of the file" : cited(token.of(source->text)));
  found.help = expectation.help;
  if (!expectation.keywords.empty()) {
    const auto keywords = split_words(expectation.keywords);
    found.help = fmt::format("one of these fits here: {}", join(keywords, ", "));
    if (token.end - token.begin > 1) suggest(found, keywords);
  }
  return found;
}

}  // namespace

Diagnostic describe(const Unexpected& error, Span previous, const SourcePointer& source) {
  if (error.expectation->place == Expectation::Place::escape) return describe_escape(error, source);
  if (error.expectation->place == Expectation::Place::closing_quote) return describe_unclosed(error, source);
  return describe_token(error, previous, source);
}

}  // namespace seatbelt

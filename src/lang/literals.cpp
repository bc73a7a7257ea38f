#include "lang/literals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "lang/codes.hpp"
#include "lang/lookalikes.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt {
namespace {

using syntax::Token;

Diagnostic fault(Code code, const Token& token, std::string message, std::string help) {
  return {code, Severity::error, nullptr, token.span, std::move(message), std::move(help)};
}

/// Inside a word such a character may be part of a file's name, unless it stands for a space.
std::optional<Diagnostic> find_lookalike(const Token& token, std::string_view bare) {
  for (std::uint32_t at = 0; at < bare.size();) {
    const auto [code, bytes] = first_character(bare.substr(at));
    const Span span{token.span.begin + 1 + at, token.span.begin + 1 + at + static_cast<std::uint32_t>(bytes)};
    const auto similar = code < 0x80 ? std::nullopt : lookalike(code);
    if (similar && (trim(similar->meant).empty() || at == 0 || contains(" (|", bare[at - 1]))) {
      return Diagnostic{Code::bad_character,
                        Severity::error,
                        nullptr,
                        span,
                        fmt::format("this pattern holds {}", similar->name),
                        "if a command really has that character, put quotes around its word",
                        Fix{span, similar->meant}};
    }
    at += bytes;
  }
  return std::nullopt;
}

std::string_view problem_with_choices(std::string_view bare) {
  for (auto open = bare.find_first_of("()"); open != bare.npos; open = bare.find_first_of("()")) {
    const auto close = bare.find_first_of("()", open + 1);
    if (bare[open] == ')' || close == bare.npos) return "the parentheses of this pattern do not pair up";
    if (bare[close] == '(') return "a choice cannot hold another choice";
    for (const std::string_view choice : split(bare.substr(open + 1, close - open - 1), '|')) {
      if (split_words(choice).size() > 1) return "each side of a choice must be one word";
    }
    bare.remove_prefix(close + 1);
  }
  return {};
}

/// Each word is compiled to all of its spellings.
bool has_too_many_spellings(std::string_view bare) {
  constexpr std::size_t kMaxSpellings = 4096, kMaxBytes = 256U << 10U;
  std::size_t spellings = 1, sides = 0, shared_bytes = 0;
  for (const char c : bare) {
    if (c == '(' || (c == '|' && sides > 0)) {
      ++sides;
    } else if (c == ')') {
      spellings *= std::exchange(sides, 0);
    } else if (sides == 0 && contains(kBlanks, c)) {
      spellings = 1;
      shared_bytes = 0;
    } else if (sides == 0) {
      ++shared_bytes;
    }
    if (spellings > kMaxSpellings || (spellings - 1) * shared_bytes > kMaxBytes) return true;
  }
  return false;
}

std::optional<Diagnostic> check_pattern(const Token& token) {
  const std::string bare = without_quoted(token.text);
  if (auto found = find_lookalike(token, bare)) return found;
  const std::string_view text = trim(bare);
  if (text.empty() || text == "..." || text.starts_with('-')) {
    return fault(Code::bad_pattern, token, "a pattern starts with a program",
                 "`*` is any program, and `any` without backticks any command");
  }
  if (text.starts_with("... ") || contains(text, " ... ")) {
    return fault(Code::bad_pattern, token, "`...` may only end a pattern",
                 "`*` is one operand, and a pattern that restricts allows gaps anyway");
  }
  if (const std::string_view problem = problem_with_choices(text); !problem.empty()) {
    return fault(Code::bad_pattern, token, std::string(problem),
                 "a choice is `(a|b)`; for more, list several patterns with commas");
  }
  if (has_too_many_spellings(text)) {
    return fault(Code::bad_pattern, token, "the choices in one word of this pattern make too many spellings",
                 "put `*` in place of a choice, or list several patterns with commas");
  }
  return std::nullopt;
}

bool is_number_up_to(std::string_view text, long long limit) {
  const long long number = parse_integer(text).value_or(-1);
  return number >= 0 && number <= limit;
}

/// The host and port of a URL, or of `user@host`. A network stays as it is.
std::string_view authority_of(std::string_view text) {
  if (const auto scheme = text.find("://"); scheme != text.npos) text.remove_prefix(scheme + 3);
  const auto slash = text.find('/');
  const bool is_address = text.find_first_not_of("0123456789.") == slash || std::ranges::count(text, ':') > 1;
  const bool is_network =
      is_address && slash != text.npos && slash + 1 < text.size() && is_digit(text[slash + 1]);
  if (!is_network) text = text.substr(0, slash);
  return text.substr(text.rfind('@') + 1);
}

std::optional<Diagnostic> check_domain(const Token& token) {
  constexpr long long kMaxPort = 65535;
  const std::string_view text = token.text;
  const std::string_view authority = authority_of(text);
  if (authority.empty() || text.find_first_of(" \t,") != text.npos) {
    return fault(Code::bad_domain, token, fmt::format("{} is not one domain", cited(text)),
                 "each domain has its own quotes");
  }
  if (authority != text || text.starts_with('.')) {
    const std::string meant = fmt::format("{}{}", authority.starts_with('.') ? "*" : "", authority);
    Diagnostic found = fault(Code::bad_domain, token,
                             fmt::format("expected a domain, but {} is {}", cited(text),
                                         authority == text ? "only the end of one" : "a URL"),
                             fmt::format("rules see the host and the port alone: write \"{}\"", meant));
    // Dropping a path would make a rule that loosens much wider than it was meant.
    if (trim(text, "/").ends_with(authority)) found.fix = retyped(token, meant);
    return found;
  }
  if (const auto slash = text.find('/'); slash != text.npos) {
    const long long most_bits = std::ranges::count(text, ':') > 1 ? 128 : 32;
    const std::string_view bits = text.substr(slash + 1, text.find_first_of(":]", slash) - slash - 1);
    if (!is_number_up_to(bits, most_bits)) {
      return fault(Code::bad_domain, token, fmt::format("a network has at most {} bits", most_bits),
                   "as in \"10.0.0.0/8\"");
    }
  }
  if (std::ranges::count(text, ':') == 1 && !is_number_up_to(text.substr(text.find(':') + 1), kMaxPort)) {
    return fault(Code::bad_domain, token, "a port is a number up to 65535",
                 "without a port, a domain covers every port");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> check_literal(const Token& token, syntax::Type type) {
  if (type == syntax::Type::commands) return check_pattern(token);
  if (type == syntax::Type::domains) return check_domain(token);
  if (type == syntax::Type::paths && token.text.empty()) {
    return fault(Code::bad_pattern, token, "a path cannot be empty", "the policy's own folder is \".\"");
  }
  return std::nullopt;
}

std::string without_quoted(std::string pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    const std::size_t end = c == '\\'               ? at + 1
                            : c == '"' || c == '\'' ? pattern.find(c, at + 1)
                                                    : pattern.npos;
    if (end >= pattern.size()) continue;
    pattern.replace(at, end - at + 1, end - at + 1, '_');
    at = end;
  }
  return pattern;
}

Fix retyped(const Token& token, const std::string& text) {
  std::string escaped;
  for (const char c : escape(text, "\"\\")) {
    escaped += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", static_cast<int>(c))
                                                   : std::string(1, c);
  }
  return {token.span, fmt::format("\"{}\"", escaped)};
}

}  // namespace seatbelt

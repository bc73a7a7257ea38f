// The tokens of the policy language. Each takes the blanks and comments after it, so that the rules
// of grammar/policy.hpp need not mention them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/rules.hpp>
#include <tao/pegtl/utf8.hpp>
#include <utility>

namespace seatbelt::grammar {

using namespace tao::pegtl;

/// Lets a rule be spelled `text<"deny">`.
template <std::size_t N>
struct Literal {
  constexpr Literal(const char (&typed)[N]) { std::copy_n(typed, N, characters); }
  char characters[N]{};
};
template <Literal literal, std::size_t... I>
string<literal.characters[I]...> spell(std::index_sequence<I...>);
template <Literal literal>
using text = decltype(spell<literal>(std::make_index_sequence<sizeof(literal.characters) - 1>()));

// clang-format off
// A NUL is a mistake even here: it is how a damaged file shows that it has lost text.
struct comment : seq<one<'#'>, star<not_one<'\n', '\r', '\0'>>> {};
struct gap : star<sor<space, comment>> {};

template <class... Rules> struct token : seq<Rules..., gap> {};
template <Literal sign> struct symbol : token<text<sign>> {};

// Names and keywords.
struct word_character : sor<identifier_other, one<'-'>> {};
struct word_end : not_at<opt<one<'.'>>, word_character> {};
struct dotted_words : list<plus<word_character>, one<'.'>> {};

template <Literal... words> struct one_of : sor<seq<text<words>, word_end>...> {};
template <Literal... words> struct keyword : token<one_of<words...>> {};

struct reserved : one_of<"deny", "ask", "review", "allow", "default", "let", "use", "set", "when", "unless",
                         "because", "overrides", "matches", "ignores", "except", "itself"> {};
struct name : token<not_at<reserved>, dotted_words> {};
struct number : token<plus<digit>, opt<one<'.'>, plus<digit>>, word_end> {};

// Strings take JSON's escapes. A pattern keeps its backslashes. Both end on the line where they start.
struct line_character : sor<range<' ', '~'>, one<'\t'>, utf8::range<0x80, 0x10FFFF>> {};
struct escape_code : sor<one<'"', '\\', '/', 'b', 'f', 'n', 'r', 't'>, seq<one<'u'>, rep<4, xdigit>>> {};
struct string_character : if_then_else<one<'\\'>, must<escape_code>, line_character> {};
struct string_end : one<'"'> {};
struct quoted : token<one<'"'>, star<not_at<string_end>, string_character>, must<string_end>> {};
struct pattern_end : one<'`'> {};
struct pattern : token<one<'`'>, star<not_at<pattern_end>, opt<one<'\\'>>, line_character>, must<pattern_end>> {};

// Inside declarations a word may hold punctuation, as `--name=x` and `g++` do.
struct bare_character : seq<not_at<one<'{', '}', ':', ',', '"', '#', '`'>>, range<'!', '~'>> {};
struct bare_end : not_at<bare_character> {};
struct ellipsis : seq<text<"...">, bare_end> {};
struct bare_word : token<sor<ellipsis, plus<not_at<ellipsis>, bare_character>>> {};
template <Literal... words> struct bare_keyword : token<sor<seq<text<words>, bare_end>...>> {};

// Cuts any text into tokens, for finding the way after an error.
template <char mark>
struct enclosed : seq<one<mark>, until<sor<one<mark>, at<one<'\n', '\r'>>, eof>,
                                       sor<seq<one<'\\'>, not_one<'\n', '\r'>>, any>>> {};
struct loose_token : sor<enclosed<'"'>, enclosed<'`'>, dotted_words, text<"+=">, utf8::any, any> {};
// clang-format on

}  // namespace seatbelt::grammar

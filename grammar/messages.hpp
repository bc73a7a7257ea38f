// What to say at each point where grammar/policy.hpp can fail.
#pragma once

#include "grammar/policy.hpp"
#include "policy/syntax/syntax_error.hpp"

namespace seatbelt::grammar {

/// A rule that stands in a `must` and has no entry here does not compile.
template <class Rule>
inline constexpr auto expected = nullptr;

// clang-format off
template <> inline constexpr Expectation expected<escape_code>{
    .what = "an escape", .help = R"(a backslash is written `\\`; the other escapes are \" \/ \b \f \n \r \t \uXXXX)",
    .place = Expectation::Place::escape};
template <> inline constexpr Expectation expected<string_end>{
    .what = "string", .help = "a string ends with `\"` on the line where it starts",
    .place = Expectation::Place::closing_quote};
template <> inline constexpr Expectation expected<pattern_end>{
    .what = "pattern", .help = "a pattern ends with a backtick on the line where it starts",
    .place = Expectation::Place::closing_quote};

template <> inline constexpr Expectation expected<target_value>{
    .what = "a target",
    .help = "a path, domain or name is in double quotes, a command in backticks; `any` is everything"};
template <> inline constexpr Expectation expected<effect>{
    .what = "a kind of effect",
    .keywords = "run read write delete connect send push sql getenv print eval tool"};

template <> inline constexpr Expectation expected<factor>{
    .what = "a condition",
    .keywords = "by under from into after cwd branch exists env input agent carries subagent recursive remote appends moves swept lossless to-worktree dry-run filtered redacted on changes started-in not"};
template <> inline constexpr Expectation expected<key>{
    .what = "a variable's name or a JSON pointer",
    .help = R"(as in `env AWS_PROFILE "prod*"` or `input "/repo" "acme/*"`)"};
template <> inline constexpr Expectation expected<close_parenthesis>{.what = "`)`", .keywords = "and or )"};

template <> inline constexpr Expectation expected<call_text>{
    .what = "a call in double quotes",
    .help = R"(a call is a shell command such as "git push", or a tool's call such as `read ".env"`)"};
template <> inline constexpr Expectation expected<context>{
    .what = "a fact about the call",
    .keywords = "file unsaved ignored folder link branch cwd env agent subagent earlier input"};
template <> inline constexpr Expectation expected<context_text>{.what = "text in double quotes"};
template <> inline constexpr Expectation expected<context_name>{.what = "a variable's name"};

template <> inline constexpr Expectation expected<decision>{.what = "a decision", .keywords = "deny ask review allow"};
template <> inline constexpr Expectation expected<reason>{.what = "a reason in double quotes"};
template <> inline constexpr Expectation expected<overridden>{
    .what = "a rule's name", .help = "names have no quotes; `seatbelt rules` lists them"};

template <> inline constexpr Expectation expected<set_name>{
    .what = "a name for the set", .help = "a name is letters, digits, `-` and `_`, and not a keyword"};
template <> inline constexpr Expectation expected<equals>{
    .what = "`=`", .help = R"(as in `let exports = paths "dumps"`)"};
template <> inline constexpr Expectation expected<type>{
    .what = "the set's type", .keywords = "paths domains commands names"};

template <> inline constexpr Expectation expected<secret_colon>{
    .what = "`:`", .help = R"(as in `secret acme-key: "acme_[A-Za-z0-9]{32}"`)"};
template <> inline constexpr Expectation expected<shape>{.what = "a regular expression in double quotes"};
template <> inline constexpr Expectation expected<issuer>{.what = "a domain in double quotes"};

template <> inline constexpr Expectation expected<used>{.what = "a pack's name, or a file in double quotes"};
template <> inline constexpr Expectation expected<digest>{.what = "a SHA-256 in double quotes"};
template <> inline constexpr Expectation expected<setting_name>{.what = "a setting's name"};
template <> inline constexpr Expectation expected<setting_value>{.what = "a value", .help = "as in `set approve on`"};
template <> inline constexpr Expectation expected<verdict>{.what = "a verdict", .keywords = "pass allow review ask deny"};

template <> inline constexpr Expectation expected<any_word>{.what = "a name"};
template <> inline constexpr Expectation expected<group>{
    .what = "a word", .help = "a word that is also a member's keyword needs double quotes"};
template <> inline constexpr Expectation expected<body>{
    .what = "`{`", .help = "a declaration at the top of a file needs its braces, even if they are empty"};
template <> inline constexpr Expectation expected<close_brace>{
    .what = "a member or `}`",
    .keywords = "command flag option operands stdin variable does prints is like when case function }"};

template <> inline constexpr Expectation expected<place_group>{.what = "a word"};
template <> inline constexpr Expectation expected<place_body>{.what = "`{`"};
template <> inline constexpr Expectation expected<place_end>{
    .what = "a member of a place or `}`", .keywords = "for value name host reaches switch }"};

template <> inline constexpr Expectation expected<item>{
    .what = "a rule or another item",
    .keywords = "deny ask review allow default let use set secret test command tool form library place",
    .place = Expectation::Place::item};
// clang-format on

/// Stands in for the message of `item` where the text seems to continue a rule.
inline constexpr Expectation kExpectedClause{
    .what = "a comma, a clause or the next item",
    .keywords = "except when unless because overrides matches ignores"};

}  // namespace seatbelt::grammar

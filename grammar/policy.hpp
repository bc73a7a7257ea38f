// The grammar of the policy language. Line breaks and indentation mean nothing.
//
// One token, or a lookahead with `at`, settles every choice, so nothing that was built is taken back.
// Whatever stands in `must`, or after the first rule of `if_must`, has a message in grammar/messages.hpp.
#pragma once

#include "grammar/tokens.hpp"

namespace seatbelt::grammar {

// clang-format off
struct comma : symbol<","> {};
struct extension_ahead : at<name, text<"+=">> {};
struct label_name : name {};
struct label : seq<at<name, one<':'>>, label_name, symbol<":">> {};

// Targets:  "src", itself home except `git status`
struct itself : keyword<"itself"> {};
struct target_value : sor<quoted, pattern, seq<not_at<extension_ahead>, name>> {};
struct target : seq<opt<itself>, must<target_value>> {};
struct except : keyword<"except"> {};
struct targets : seq<list<target, comma>, opt<except, list<target, comma>>> {};

struct effect : keyword<"run", "read", "write", "delete", "connect", "send", "push", "sql", "getenv", "print",
                        "eval", "tool"> {};
struct effects : list<must<effect>, comma> {};

// Conditions:  not recursive and (cwd "infra" or from read secrets)
struct condition;
struct factor;
struct plain_fact : keyword<"recursive", "subagent", "remote", "appends", "moves", "swept", "lossless", "to-worktree", "dry-run",
                            "filtered", "redacted", "changes"> {};
struct target_fact : keyword<"by", "under", "cwd", "branch", "exists", "agent", "carries", "on", "started-in"> {};
struct effect_fact : keyword<"from", "into", "after"> {};
struct keyed_fact : keyword<"env", "input"> {};
struct key : sor<quoted, name> {};
struct fact : sor<plain_fact,
                  seq<target_fact, targets>,
                  seq<effect_fact, effects, targets>,
                  seq<keyed_fact, must<key>, targets>> {};
struct not_keyword : keyword<"not"> {};
struct negation : if_must<not_keyword, factor> {};
struct open_parenthesis : symbol<"("> {};
struct close_parenthesis : symbol<")"> {};
struct factor : sor<negation, seq<open_parenthesis, condition, must<close_parenthesis>>, fact> {};
struct and_factor : if_must<keyword<"and">, factor> {};
struct term : seq<must<factor>, star<and_factor>> {};
struct or_term : seq<keyword<"or">, term> {};
struct condition : seq<term, star<or_term>> {};

// Calls:  "git push" with branch "main", read ".env"
struct context_text : quoted {};
struct context_name : sor<quoted, name> {};
struct file_context : keyword<"file", "unsaved", "ignored"> {};
struct single_context : keyword<"folder", "branch", "cwd", "agent", "earlier"> {};
struct double_context : keyword<"link", "input"> {};
struct env_context : keyword<"env"> {};
struct plain_context : keyword<"subagent"> {};
struct context : sor<seq<file_context, must<context_text>, opt<context_text>>,
                     if_must<single_context, context_text>,
                     if_must<double_context, context_text, context_text>,
                     if_must<env_context, context_name, context_text>,
                     plain_context> {};
struct call_tool : keyword<"read", "write", "delete", "fetch", "search", "tool"> {};
struct call_text : quoted {};
struct call : seq<opt<call_tool>, must<call_text>, star<if_must<keyword<"with">, context>>> {};
struct calls : list<call, comma> {};

// Rules:  default ask no-dumps: read, write "dumps" unless by `pg_restore` because "..."
struct when_clause : seq<keyword<"when">, condition> {};
struct unless_clause : seq<keyword<"unless">, condition> {};
struct because_keyword : keyword<"because"> {};
struct reason : quoted {};
struct because_clause : if_must<because_keyword, reason> {};
struct overridden : name {};
struct overrides_clause : seq<keyword<"overrides">, list<must<overridden>, comma>> {};
struct matches_clause : seq<keyword<"matches">, calls> {};
struct ignores_clause : seq<keyword<"ignores">, calls> {};
struct protected_clause : seq<not_at<extension_ahead>, keyword<"protected">> {};
struct clause : sor<when_clause, unless_clause, because_clause, overrides_clause, matches_clause,
                    ignores_clause, protected_clause> {};

struct default_keyword : keyword<"default"> {};
struct decision : keyword<"deny", "ask", "review", "allow"> {};
struct rule_scope : seq<effects, targets> {};
struct rule : seq<sor<if_must<default_keyword, decision>, decision>, opt<label>, rule_scope, star<clause>> {};

// Sets:  let exports = paths "dumps"    secrets += "keys"
struct set_name : name {};
struct equals : symbol<"="> {};
struct type : keyword<"paths", "domains", "commands", "names"> {};
struct definition : seq<if_must<keyword<"let">, set_name, equals, type>, targets> {};
struct extension : seq<extension_ahead, set_name, symbol<"+=">, targets> {};

// secret acme-key: "acme_[A-Za-z0-9]{32}" for "*.acme.example"
struct secret_colon : symbol<":"> {};
struct shape : quoted {};
struct issuer : quoted {};
struct issuers : seq<not_at<extension_ahead>, keyword<"for">, list<must<issuer>, comma>> {};
struct secret : seq<if_must<keyword<"secret">, set_name, secret_colon>, list<must<shape>, comma>, opt<issuers>> {};

// use read-only    use "https://example.com/a" sha256 "..."    set approve on    test deny "git push"
struct used_file : quoted {};
struct used_pack : name {};
struct digest : quoted {};
struct pin : seq<not_at<extension_ahead>, if_must<keyword<"sha256">, digest>> {};
struct used : sor<seq<used_file, opt<pin>>, used_pack> {};
struct use : if_must<keyword<"use">, used> {};

struct setting_name : name {};
struct setting_value : sor<quoted, number, seq<not_at<extension_ahead>, name>> {};
struct setting : if_must<keyword<"set">, setting_name, setting_value> {};

struct verdict : keyword<"pass", "allow", "review", "ask", "deny"> {};
struct test : seq<keyword<"test">, opt<label>, must<verdict>, calls> {};

// Declarations:  command rm { flag -r -R: recursive  operands delete... }
// They share one shape here; docs/commands.md gives the meaning of each keyword.
struct naming_keyword : bare_keyword<"command", "like", "flag", "option", "variable"> {};
struct other_keyword : bare_keyword<"operands", "stdin", "does", "prints", "is", "when", "case", "function"> {};
struct any_word : sor<quoted, pattern, bare_word> {};
struct group_word : seq<not_at<sor<naming_keyword, other_keyword>>, any_word> {};
struct group : plus<group_word> {};
struct group_comma : symbol<","> {};
struct more_groups : star<if_must<group_comma, group>> {};
struct head : seq<must<group>, more_groups> {};
struct naming_head : seq<must<any_word>, star<group_word>, more_groups> {};
struct tail_colon : symbol<":"> {};
struct tail : seq<tail_colon, head> {};

struct member;
struct open_brace : symbol<"{"> {};
struct close_brace : symbol<"}"> {};
struct body : seq<open_brace, star<member>, must<close_brace>> {};
struct member : seq<sor<seq<naming_keyword, naming_head>, seq<other_keyword, head>>, opt<tail>, opt<body>> {};
struct declaration_keyword : bare_keyword<"command", "tool", "form", "library"> {};
struct declaration : seq<declaration_keyword, naming_head, opt<tail>, must<body>> {};

// place acme { for `acme`  name stage: "{--stage}", "{$ACME_STAGE}" }    See docs/places.md.
struct place_member_keyword : bare_keyword<"for", "value", "name", "host", "reaches", "switch"> {};
struct place_word : any_word {};
struct place_group : seq<place_word, star<not_at<place_member_keyword>, place_word>> {};
struct place_groups : list<must<place_group>, group_comma> {};
struct place_member : seq<place_member_keyword, place_groups, opt<tail_colon, place_groups>> {};
struct place_end : symbol<"}"> {};
struct place_body : seq<open_brace, star<place_member>, must<place_end>> {};
struct place_keyword : bare_keyword<"place"> {};
struct place : if_must<place_keyword, any_word, place_body> {};

// A file is a list of items. The parser takes them one at a time, so that it can go on after an error.
struct item : sor<rule, definition, use, setting, extension, secret, test, declaration, place> {};
struct item_ahead : at<sor<default_keyword, decision, keyword<"let", "use", "set", "secret", "test">, extension_ahead,
                           declaration_keyword, place_keyword>> {};
struct preamble : seq<opt<utf8::bom>, gap> {};
struct file : seq<preamble, until<eof, must<item>>> {};
// clang-format on

}  // namespace seatbelt::grammar

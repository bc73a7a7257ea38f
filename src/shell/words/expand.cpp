#include "shell/words/expand.hpp"

#include <algorithm>

#include "shell/run/statements.hpp"
#include "shell/run/variables.hpp"
#include "shell/words/arithmetic.hpp"
#include "shell/words/braces.hpp"
#include "shell/words/fields.hpp"
#include "shell/words/parameters.hpp"
#include "shell/words/patterns.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// Where a tilde counts in a word.
enum class Tildes : std::uint8_t { at_start, after_colons, after_equals };

constexpr std::string_view kDeclarations = "declare typeset local export readonly alias";

bool looks_like_assignment(const Word& word) {
  if (word.parts.empty() || word.parts[0].kind != Part::Kind::text || word.parts[0].quoted) return false;
  const std::string_view text = word.parts[0].text;
  const std::size_t end = text.find_first_of("=+[");
  return end != text.npos && is_identifier(text.substr(0, end)) && contains(word.source, '=');
}

std::optional<Value> home_of(Interpreter& shell, std::string_view user) {
  if (user == "+" || user == "-") return value_of(shell, {user == "+" ? "PWD" : "OLDPWD"});
  const std::string home = shell.machine.host().home();
  if (user.empty()) {
    return (is_changed_by_call(shell, "HOME") ? value_of(shell, {"HOME"}) : std::nullopt)
        .value_or(Value{home});
  }
  const auto is_name_char = [](char c) { return is_identifier_char(c) || c == '-' || c == '.'; };
  if (is_digit(user[0]) || !std::all_of(user.begin(), user.end(), is_name_char)) return std::nullopt;
  if (user == base_name(home) || shell.machine.host().variable("USER") == user) return Value{home};
  // Looking the user up would cost a static program dearly; homes lie side by side.
  return Value{user == "root" ? "/root" : join_path(home == "/root" ? "/home" : parent_path(home), user)};
}

Value code_text(const Interpreter& shell, std::string_view text) {
  if (!contains(text, kHole)) return {std::string(text)};
  return {std::string(text), shell.origin.flow, shell.origin.may_vanish};
}

void add_literal(Interpreter& shell, const Word& word, const Part& part, Tildes tildes, Pieces& pieces) {
  const std::string_view text = part.text;
  const bool is_first = &part == &word.parts.front();
  std::size_t done = 0;
  for (std::size_t at = text.find('~'); at != text.npos; at = text.find('~', at + 1)) {
    const bool may_start = at == 0
                               ? is_first
                               : (tildes != Tildes::at_start && text[at - 1] == ':') ||
                                     (tildes == Tildes::after_equals && is_first && at - 1 == text.find('='));
    if (!may_start) continue;
    const std::size_t end = std::min(text.find_first_of("/:", at), text.size());
    if (end == text.size() && &part != &word.parts.back()) break;
    std::optional<Value> home = home_of(shell, text.substr(at + 1, end - at - 1));
    if (!home) continue;
    pieces.list.push_back({Piece::Kind::literal, code_text(shell, text.substr(done, at - done))});
    pieces.add(std::move(*home), true);
    done = end;
  }
  pieces.list.push_back({Piece::Kind::literal, code_text(shell, text.substr(done))});
  pieces.open = pieces.open || contains(text, kHole);
}

/// Bash 5.2 parses a substitution twice and loses a `;` after a here-document in between. The `)` of
/// a `case` then ends the substitution, and what follows is expanded as text.
bool may_be_misread(const List& code, bool& after_document) {
  for (const Statement& statement : code) {
    if (after_document && statement.kind == Statement::Kind::selection) return true;
    for (const Clause& clause : statement.clauses) {
      if (may_be_misread(clause.body, after_document)) return true;
    }
    after_document = after_document || std::ranges::count(statement.redirections, Redirection::Kind::document,
                                                          &Redirection::kind) > 0;
  }
  return false;
}

Value output_of(Interpreter& shell, const List& code) {
  if (!shell.state.is_reached()) return Value::unknown();
  const Override depth(shell.scope.depth, shell.scope.deeper());
  if (bool after_document = false; !shell.origin.definite_only && may_be_misread(code, after_document)) {
    shell.machine.unseen_code("bash misreads `case` after a here-document in a substitution",
                              current_scope(shell));
  }
  const Override in_test(shell.in_test, false);
  const Override repeated(shell.in_repeated_substitution,
                          shell.in_repeated_substitution || !shell.choices->is_first_run());
  std::vector<Value> texts = capture_output(shell, [&] {
    if (shell.state.slots.at(kErrExit)) shell.state.slots.set(kErrExit, nullptr);
    return run_list(shell, code);
  });
  return pick_value(shell, std::move(texts));
}

void strip_newlines(Value& value) { value.pattern.resize(value.pattern.find_last_not_of('\n') + 1); }

void add_substitution(Interpreter& shell, const Part& part, Pieces& pieces) {
  Value output = output_of(shell, part.inside->statements);
  shell.substitution_status = shell.state.status;
  strip_newlines(output);
  pieces.add(std::move(output), part.quoted);
}

void add_part(Interpreter& shell, const Word& word, const Part& part, Tildes tildes, Pieces& pieces) {
  switch (part.kind) {
    case Part::Kind::text:
      return part.quoted ? pieces.add(code_text(shell, part.text), true)
                         : add_literal(shell, word, part, tildes, pieces);
    case Part::Kind::parameter:
      return add_parameter(shell, part, pieces);
    case Part::Kind::arithmetic:
      return pieces.add(evaluate(shell, expand_text(shell, part.inside->operands[0])).text(), true);
    case Part::Kind::substitution:
      return add_substitution(shell, part, pieces);
    case Part::Kind::input_process:
      return pieces.add(shell.machine.offer(output_of(shell, part.inside->statements)), true);
    case Part::Kind::output_process:
      pieces.add(shell.machine.offer({}), true);
      return shell.consumers.push_back(
          {&part.inside->statements, pieces.list.back().value, shell.state, shell.origin, shell.descriptors});
    case Part::Kind::array:
      // The builtin that gets it reads the elements.
      return pieces.add(code_text(shell, part.text), true);
  }
}

/// The word's pieces, joined as they come, since a here-document may have very many.
Value text_of(Interpreter& shell, const Word& word, Tildes tildes, bool escapes_quoted = false) {
  Value text;
  Pieces pieces;
  for (const Part& part : word.parts) {
    add_part(shell, word, part, tildes, pieces);
    for (Piece& piece : pieces.list) {
      if (escapes_quoted && piece.kind == Piece::Kind::quoted)
        piece.value.pattern = escape_pattern(piece.value.pattern);
      if (text == Value{}) {
        text = std::move(piece.value);
      } else {
        shell.flows.append(text, piece.value);
      }
    }
    pieces.list.clear();
  }
  return text;
}

/// Follows a word that was made at run time, whose spans mean nothing in the call's text.
template <class Use>
auto with_word(Interpreter& shell, std::string source, Grammar grammar, const Use& use) {
  const Override spans(shell.origin.is_call_text, false);
  const Override depth(shell.scope.depth, shell.scope.deeper());
  return use(parse_code(shell, std::move(source), grammar)[0].words[0]);
}

bool is_plain(std::string_view text) {
  using namespace std::string_view_literals;
  return !text.empty() && text.find_first_of("*?[({~$`\\'\"\0"sv) == text.npos;
}

void add_word(Interpreter& shell, const Word& word, bool is_name, Words& words) {
  const Span span = shell.origin.is_call_text ? word.span : shell.scope.span;
  if (is_plain(word.bare())) return words.arguments.push_back({{std::string(word.bare())}, span});
  const auto add_unbraced = [&](const Word& unbraced, Tildes tildes) {
    Pieces pieces;
    for (const Part& part : unbraced.parts) add_part(shell, unbraced, part, tildes, pieces);
    for (Piece& piece : pieces.list) {
      // A file's text is looked at only where it names the command.
      if (!is_name || piece.value.is_known()) continue;
      piece.value = shell.machine.reveal(piece.value);
      strip_newlines(piece.value);
    }
    add_fields(shell, pieces, span, words);
  };
  const std::optional<BraceExpansion> braces = expand_braces(word);
  if (!braces)
    return add_unbraced(word, looks_like_assignment(word) ? Tildes::after_equals : Tildes::at_start);
  charge(shell, braces->size());
  for (const std::string& source : *braces) {
    if (is_plain(source)) {
      words.arguments.push_back({{source}, span});
    } else {
      with_word(shell, source, Grammar::word, [&](const Word& one) { add_unbraced(one, Tildes::at_start); });
    }
  }
}

}  // namespace

Words expand_words(Interpreter& shell, std::span<const Word> words) {
  Words expanded;
  for (const Word& word : words) add_word(shell, word, false, expanded);
  return expanded;
}

Words expand_command(Interpreter& shell, std::span<const Word> words) {
  const std::string_view name = words.empty() ? "" : words[0].bare();
  const bool declares = has_word(kDeclarations, name);
  const Override in_test(shell.in_test, name == "test" || name == "[");
  Words expanded;
  expanded.arguments.reserve(words.size());
  for (const Word& word : words) {
    if (declares && looks_like_assignment(word) && !expand_braces(word)) {
      expanded.arguments.push_back({text_of(shell, word, Tildes::after_equals),
                                    shell.origin.is_call_text ? word.span : shell.scope.span});
    } else {
      add_word(shell, word, expanded.arguments.empty(), expanded);
    }
  }
  return expanded;
}

Value expand_text(Interpreter& shell, const Word& word) { return text_of(shell, word, Tildes::at_start); }

Value expand_assigned(Interpreter& shell, const Word& word) {
  return text_of(shell, word, Tildes::after_colons);
}

Value expand_pattern(Interpreter& shell, const Word& word) {
  return text_of(shell, word, Tildes::at_start, true);
}

Value expand_again(Interpreter& shell, const Value& text) {
  if (text.pattern.find_first_of("$`") == std::string::npos) return text;
  const Override flow(shell.origin.flow, text.flow);
  return with_word(shell, text.pattern, Grammar::text,
                   [&](const Word& word) { return expand_text(shell, word); });
}

void add_operand(Interpreter& shell, const Word& word, Pieces& pieces) {
  const std::size_t first = pieces.list.size();
  for (const Part& part : word.parts) add_part(shell, word, part, Tildes::at_start, pieces);
  for (Piece& piece : std::span(pieces.list).subspan(first)) {
    if (piece.kind == Piece::Kind::literal) piece.kind = Piece::Kind::substituted;
  }
}

}  // namespace seatbelt::bash

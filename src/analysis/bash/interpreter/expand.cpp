#include "analysis/bash/interpreter/expand.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iterator>

#include "analysis/bash/interpreter/statements.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "analysis/bash/syntax/ast.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt::bash {
namespace {

// Brace expansion: `a{b,c}` and `{1..9}`.

/// The source of each word.
using BraceExpansion = std::vector<std::string>;

constexpr long long kLongestRange = 1000;
constexpr std::size_t kLongestNumber = 18;

std::optional<BraceExpansion> range_of(std::string_view text) {
  if (text.size() > 3 * kLongestNumber + 4) return std::nullopt;
  const std::vector<std::string_view> ends = split(text, '.');
  if ((ends.size() != 3 && ends.size() != 5) || !ends[1].empty() || !ends[ends.size() - 2].empty())
    return std::nullopt;
  const auto is_one_letter = [](std::string_view end) { return end.size() == 1 && is_letter(end[0]); };
  const bool of_letters = is_one_letter(ends[0]) && is_one_letter(ends[2]);
  const auto number = [](std::string_view end) {
    return end.size() <= kLongestNumber ? parse_integer(end) : std::nullopt;
  };
  const std::optional<long long> first = of_letters ? ends[0][0] : number(ends[0]);
  const std::optional<long long> last = of_letters ? ends[2][0] : number(ends[2]);
  const std::optional<long long> given_step = ends.size() == 5 ? number(ends[4]) : 1;
  if (!first || !last || !given_step) return std::nullopt;

  const auto is_padded = [](std::string_view end) {
    return end.size() > 1 && (end[0] == '0' || end.starts_with("-0"));
  };
  const std::size_t width =
      is_padded(ends[0]) || is_padded(ends[2]) ? std::max(ends[0].size(), ends[2].size()) : 1;
  const long long step = std::max(std::abs(*given_step), 1LL) * (*first <= *last ? 1 : -1);
  const auto item = [&](long long index) {
    const long long at = *first + index * step;
    return of_letters ? std::string{static_cast<char>(at)} : format_text("{:0{}}", at, width);
  };
  const long long steps = (*last - *first) / step;
  BraceExpansion items;
  if (steps >= kLongestRange) {
    // The numbers that can be part of an address are kept.
    items = {item(0), {kHole}};
    for (long long byte = 0; byte <= UINT8_MAX; ++byte) {
      const long long index = (byte - *first) / step;
      if (index > 0 && index < steps && *first + index * step == byte) items.push_back(item(index));
    }
    items.push_back(item(steps));
    return items;
  }
  for (long long index = 0; index <= steps; ++index) items.push_back(item(index));
  return items;
}

class Expander {
 public:
  /// Pairs up the braces that stand in unquoted text.
  explicit Expander(const Word& word) : source_(word.source) {
    std::vector<Group> open;
    for (const Part& part : word.parts) {
      const std::less<const char*> before;
      const bool is_in_source = !before(part.text.data(), source_.data()) &&
                                before(part.text.data(), source_.data() + source_.size());
      if (part.kind != Part::Kind::text || part.quoted || !is_in_source) continue;
      for (const char& c : part.text) {
        const auto at = static_cast<std::size_t>(&c - source_.data());
        if (c == '{') open.emplace_back();
        if (open.empty() || !contains("{,}", c)) continue;
        open.back().push_back(at);
        if (c != '}') continue;
        if (open.back().size() > 2 || range_of(between(open.back()[0], at)))
          groups_.push_back(std::move(open.back()));
        open.pop_back();
      }
    }
    std::sort(groups_.begin(), groups_.end());
  }

  bool has_groups() const { return !groups_.empty(); }

  /// Expands the source from `start` up to `end`. Groups are met in the order in which they open.
  BraceExpansion expand(std::size_t start, std::size_t end, std::size_t depth) {
    if (depth > kMaxNesting)
      throw LimitExceeded("Braces are nested more than " + std::to_string(kMaxNesting) + " deep.");
    BraceExpansion words{""};
    while (next_ < groups_.size() && groups_[next_].front() < end) {
      const Group& group = groups_[next_++];
      words = product(words, source_.substr(start, group.front() - start), items_of(group, depth));
      start = group.back() + 1;
    }
    return product(words, source_.substr(start, end - start), {""});
  }

 private:
  /// The offsets of `{`, of each comma, and of `}`.
  using Group = std::vector<std::size_t>;

  std::string_view between(std::size_t left, std::size_t right) const {
    return source_.substr(left + 1, right - left - 1);
  }

  static void check_size(std::size_t words, std::size_t bytes) {
    if (words <= kMaxExpansion && bytes <= kMaxPayloadBytes) return;
    throw LimitExceeded("Braces expand to more than " + std::to_string(kMaxExpansion) + " words or " +
                        std::to_string(kMaxPayloadBytes) + " bytes.");
  }

  BraceExpansion items_of(const Group& group, std::size_t depth) {
    if (group.size() == 2) return *range_of(between(group[0], group[1]));
    BraceExpansion items;
    for (std::size_t at = 0; at + 1 < group.size(); ++at) {
      BraceExpansion more = expand(group[at] + 1, group[at + 1], depth + 1);
      std::move(more.begin(), more.end(), std::back_inserter(items));
      check_size(items.size(), 0);
    }
    return items;
  }

  BraceExpansion product(const BraceExpansion& heads, std::string_view middle, const BraceExpansion& tails) {
    check_size(heads.size() * tails.size(), 0);
    BraceExpansion words;
    for (const std::string& head : heads) {
      for (const std::string& tail : tails) {
        bytes_ += words.emplace_back(head).append(middle).append(tail).size();
        check_size(0, bytes_);
      }
    }
    return words;
  }

  std::string_view source_;
  std::vector<Group> groups_;
  std::size_t next_ = 0;
  std::size_t bytes_ = 0;
};

/// Nothing if the word has no braces to expand. A long range becomes its two ends with a hole between
/// them. Throws LimitExceeded past kMaxExpansion words.
std::optional<BraceExpansion> expand_braces(const Word& word) {
  if (!contains(word.source, '{')) return std::nullopt;
  Expander expander(word);
  return expander.has_groups() ? std::optional(expander.expand(0, word.source.size(), 0)) : std::nullopt;
}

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
  const std::string home = shell.call_state.host().home();
  if (user.empty()) {
    return (is_changed_by_call(shell, "HOME") ? value_of(shell, {"HOME"}) : std::nullopt)
        .value_or(Value{home});
  }
  const auto is_name_char = [](char c) { return is_identifier_char(c) || c == '-' || c == '.'; };
  if (is_digit(user[0]) || !std::all_of(user.begin(), user.end(), is_name_char)) return std::nullopt;
  if (user == base_name(home) || shell.call_state.host().variable("USER") == user) return Value{home};
  // Looking the user up would cost a static program dearly; homes lie side by side.
  return Value{user == "root" ? "/root" : join_path(home == "/root" ? "/home" : parent_path(home), user)};
}

Value code_text(const Interpreter& shell, std::string_view text) {
  if (!contains(text, kHole)) return {std::string(text)};
  return shell.origin.holes.with(text);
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
  if (bool after_document = false; !shell.origin.in_disk_script && may_be_misread(code, after_document)) {
    shell.call_state.unseen_code("bash misreads `case` after a here-document in a substitution",
                                 current_scope(shell));
  }
  const Override in_test(shell.context.in_test, false);
  const Override repeated(shell.context.in_repeated_substitution,
                          shell.context.in_repeated_substitution || !shell.choices->is_first_run());
  std::vector<Value> texts = capture_output(shell, [&] {
    if (shell.state.slots.find(kErrExit) != nullptr) shell.state.slots.set(kErrExit, nullptr);
    return run_list(shell, code);
  });
  return pick_value(shell, std::move(texts));
}

void strip_newlines(Value& value) { value.text.resize(value.text.find_last_not_of('\n') + 1); }

void add_substitution(Interpreter& shell, const Part& part, Pieces& pieces) {
  Value output = output_of(shell, part.inside->statements);
  shell.context.substitution_status = shell.state.status;
  strip_newlines(output);
  pieces.add(std::move(output), part.quoted);
}

void add_part(Interpreter& shell, const Word& word, const Part& part, Tildes tildes, Pieces& pieces) {
  switch (part.kind) {
    case Part::Kind::text:
      return part.quoted ? pieces.add(code_text(shell, part.text), true)
                         : add_literal(shell, word, part, tildes, pieces);
    case Part::Kind::parameter:
    case Part::Kind::zsh_parameter:
      return add_parameter(shell, part, pieces);
    case Part::Kind::arithmetic:
      return pieces.add(evaluate(shell, expand_text(shell, part.inside->operands[0])).text(), true);
    case Part::Kind::substitution:
      return add_substitution(shell, part, pieces);
    case Part::Kind::input_process:
      return pieces.add(shell.call_state.offer(output_of(shell, part.inside->statements)), true);
    case Part::Kind::output_process:
      pieces.add(shell.call_state.offer({}), true);
      return shell.files.consumers.push_back({&part.inside->statements, pieces.list.back().value, shell.state,
                                              shell.origin, shell.files.descriptors});
    case Part::Kind::array:
      // The builtin that gets it reads the elements.
      return pieces.add(code_text(shell, part.text), true);
  }
}

/// Visits the parts that the shell at hand sees.
template <class Visit>
void for_each_part(Interpreter& shell, const Word& word, const Visit& visit) {
  for (std::size_t at = 0; at < word.parts.size(); ++at) {
    const Part& part = word.parts[at];
    if (part.kind == Part::Kind::zsh_parameter && !is_zsh(shell)) continue;
    visit(part);
    if (part.inside) at += part.inside->replaced_parts;
  }
}

/// The word's pieces, joined as they come, since a here-document may have very many.
Value text_of(Interpreter& shell, const Word& word, Tildes tildes, bool escapes_quoted = false) {
  Value text;
  Pieces pieces;
  for_each_part(shell, word, [&](const Part& part) {
    add_part(shell, word, part, tildes, pieces);
    for (Piece& piece : pieces.list) {
      if (escapes_quoted && piece.kind == Piece::Kind::quoted)
        piece.value.text = escape_pattern(piece.value.text);
      if (text == Value{}) {
        text = std::move(piece.value);
      } else {
        shell.flows.append(text, piece.value);
      }
    }
    pieces.list.clear();
  });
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

/// To zsh, `=git` is the path of git.
bool names_program(Interpreter& shell, std::string_view text) {
  return text.size() > 1 && text[0] == '=' && is_letter(text[1]) && is_plain(text) && is_zsh(shell);
}

void add_word(Interpreter& shell, const Word& word, bool is_name, Words& words, bool globs = true) {
  const Span span = shell.origin.is_call_text ? word.span : shell.scope.span;
  if (names_program(shell, word.bare()))
    return words.arguments.push_back({{join_path("/usr/bin", word.bare().substr(1))}, span});
  if (is_plain(word.bare())) return words.arguments.push_back({{std::string(word.bare())}, span});
  const auto add_unbraced = [&](const Word& unbraced, Tildes tildes) {
    Pieces pieces;
    for_each_part(shell, unbraced,
                  [&](const Part& part) { add_part(shell, unbraced, part, tildes, pieces); });
    for (Piece& piece : pieces.list) {
      if (!globs && piece.kind == Piece::Kind::literal && !piece.value.text.empty())
        piece.kind = Piece::Kind::quoted;
      // A file's text is looked at only where it names the command.
      if (!is_name || piece.value.is_known()) continue;
      piece.value = shell.call_state.reveal(piece.value);
      strip_newlines(piece.value);
    }
    add_fields(shell, pieces, span, words);
  };
  const std::optional<BraceExpansion> braces = expand_braces(word);
  if (!braces)
    return add_unbraced(word, looks_like_assignment(word) ? Tildes::after_equals : Tildes::at_start);
  shell.budget.charge(braces->size());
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
  // zsh's words that only say how the command after them is read.
  bool globs = true;
  for (; words.size() > 1 && has_word("noglob nocorrect -", words[0].bare()) && may_be_zsh(shell);
       words = words.subspan(1))
    globs = globs && words[0].bare() != "noglob";
  const std::string_view name = words.empty() ? "" : words[0].bare();
  const bool declares = has_word(kDeclarations, name);
  const Override in_test(shell.context.in_test, name == "test" || name == "[");
  Words expanded;
  expanded.arguments.reserve(words.size());
  for (const Word& word : words) {
    if (declares && looks_like_assignment(word) && !expand_braces(word)) {
      expanded.arguments.push_back({text_of(shell, word, Tildes::after_equals),
                                    shell.origin.is_call_text ? word.span : shell.scope.span});
    } else {
      add_word(shell, word, expanded.arguments.empty(), expanded, globs);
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
  if (text.text.find_first_of("$`") == std::string::npos) return text;
  const Override holes(shell.origin.holes, text.widened());
  return with_word(shell, text.text, Grammar::text,
                   [&](const Word& word) { return expand_text(shell, word); });
}

void add_parts(Interpreter& shell, const Word& word, Pieces& pieces) {
  for_each_part(shell, word,
                [&](const Part& part) { add_part(shell, word, part, Tildes::at_start, pieces); });
}

void add_operand(Interpreter& shell, const Word& word, Pieces& pieces) {
  const std::size_t first = pieces.list.size();
  add_parts(shell, word, pieces);
  for (Piece& piece : std::span(pieces.list).subspan(first)) {
    if (piece.kind == Piece::Kind::literal) piece.kind = Piece::Kind::substituted;
  }
}

}  // namespace seatbelt::bash

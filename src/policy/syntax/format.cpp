#include "policy/syntax/format.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "base/display.hpp"
#include "base/strings.hpp"
#include "policy/syntax/parse.hpp"

namespace seatbelt {
namespace {

using Role = Lexeme::Role;

constexpr std::size_t kWidth = 110;
constexpr std::size_t kStep = 2;
constexpr std::size_t kMaxInlineMembers = 3;

struct Comment {
  std::string_view text;
  bool follows_empty_line = false;
};

/// A token with its comments. The last piece of a file has no text.
struct Piece {
  std::string_view text;
  Role role = Role::other;
  std::vector<Comment> above;
  bool follows_empty_line = false;
  std::string_view trailing;

  /// Whether it is one of these signs or keywords, and not a member's word of the same spelling.
  bool is(std::string_view words) const { return role == Role::other && has_word(words, text); }
};

using Pieces = std::span<const Piece>;

/// Gives the comments between two tokens to the last of `pieces` and to `next`.
void read_gap(std::string_view gap, std::vector<Piece>& pieces, Piece& next) {
  std::size_t line_breaks = 0;
  for (std::size_t at = 0; at < gap.size(); ++at) {
    if (gap[at] == '\n' || (gap[at] == '\r' && !gap.substr(at).starts_with("\r\n"))) ++line_breaks;
    if (gap[at] != '#') continue;
    const std::string_view comment = trim(gap.substr(at, gap.find_first_of("\r\n", at) - at));
    if (line_breaks == 0 && !pieces.empty()) {
      pieces.back().trailing = comment;
    } else {
      next.above.push_back({comment, line_breaks > 1});
    }
    line_breaks = 0;
    at += comment.size() - 1;
  }
  next.follows_empty_line = line_breaks > 1;
}

std::vector<Piece> pieces_of(const std::shared_ptr<const Source>& source, Diagnostics& diagnostics) {
  std::vector<Lexeme> lexemes;
  parse_policy(source, diagnostics, &lexemes);
  const auto size = static_cast<std::uint32_t>(source->text.size());
  lexemes.push_back({{size, size}, Role::item});
  std::vector<Piece> pieces;
  std::uint32_t reached = 0;
  for (const auto& [span, role] : lexemes) {
    Piece piece{span.of(source->text), role};
    read_gap(Span{reached, span.begin}.of(source->text), pieces, piece);
    pieces.push_back(std::move(piece));
    reached = span.end;
  }
  return pieces;
}

std::string_view space_between(const Piece& left, const Piece& right) {
  const bool repeats = right.text == "..." && left.text != "..." && left.role == Role::member_word;
  if (repeats || right.is(", : )") || left.is("(") || (left.is("{") && right.is("}"))) return "";
  return right.role == Role::member && !left.is("{") ? "  " : " ";
}

std::size_t width_of(Pieces pieces) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    width += display_width(pieces[at].text) + (at > 0 ? space_between(pieces[at - 1], pieces[at]).size() : 0);
  }
  return width;
}

bool is_parted_by_comment(const Piece& left, const Piece& right) {
  return !left.trailing.empty() || !right.above.empty();
}

bool fits_one_line(Pieces pieces, std::size_t indent) {
  return std::ranges::adjacent_find(pieces, is_parted_by_comment) == pieces.end() &&
         indent + width_of(pieces) <= kWidth;
}

/// Removes and returns the first piece and those after it, up to one that `starts_next(previous, piece)`.
template <class Predicate>
Pieces take_run(Pieces& pieces, Predicate starts_next) {
  const auto last =
      static_cast<std::size_t>(std::ranges::adjacent_find(pieces, starts_next) - pieces.begin());
  const Pieces run = pieces.first(std::min(last + 1, pieces.size()));
  pieces = pieces.subspan(run.size());
  return run;
}

bool may_break(const Piece& left, const Piece& right) {
  return is_parted_by_comment(left, right) || left.is(",") || right.is("except and or for sha256") ||
         right.role == Role::target;
}

class Writer {
 public:
  std::string write(Pieces pieces) {
    while (pieces.size() > 1) {
      const Pieces item =
          take_run(pieces, [](const Piece&, const Piece& next) { return next.role == Role::item; });
      if (item.back().is("}")) {
        write_declaration(item);
      } else if (has_word("default deny ask review allow", item.front().text)) {
        write_rule(item);
      } else {
        write_line(item, 0, kStep);
      }
    }
    write_comments(pieces.front(), 0, true);
    return std::move(text_);
  }

 private:
  /// A short rule without a name stays on one line. Otherwise each clause has its own.
  void write_rule(Pieces rule) {
    const auto starts_clause = [](const Piece& piece) {
      return piece.role == Role::protection || piece.is("when unless because overrides matches ignores");
    };
    const bool is_named = std::ranges::any_of(rule, [](const Piece& piece) { return piece.is(":"); });
    if (!is_named && std::ranges::count_if(rule, starts_clause) <= 1 && fits_one_line(rule, 0))
      return write_line(rule, 0, 0);
    for (std::size_t indent = 0; !rule.empty(); indent = kStep) {
      write_line(take_run(rule, [&](const Piece&, const Piece& next) { return starts_clause(next); }), indent,
                 indent + kStep);
    }
  }

  /// The member that starts the pieces, if its body is short, flat and fits its line.
  static Pieces inline_member(Pieces pieces, std::size_t indent) {
    const auto is_brace = [](const Piece& piece) { return piece.is("{ }"); };
    const auto open = std::ranges::find_if(pieces, is_brace);
    const auto close = std::find_if(open + 1, pieces.end(), is_brace);
    const Pieces member(pieces.begin(), close + 1);
    const std::size_t members = std::ranges::count(member.subspan(1), Role::member, &Piece::role);
    return close->is("}") && members <= kMaxInlineMembers && fits_one_line(member, indent) ? member
                                                                                           : Pieces();
  }

  void write_declaration(Pieces pieces) {
    std::size_t indent = 0;
    while (!pieces.empty()) {
      const Pieces from_here = pieces;
      Pieces line = take_run(
          pieces, [](const Piece&, const Piece& next) { return next.role == Role::member || next.is("}"); });
      if (line.front().is("}")) {
        write_comments(line.front(), indent, true);
        indent -= kStep;
        text_.append(indent, ' ');
        write_token(line.front());
        text_ += '\n';
        continue;
      }
      const Pieces whole = line.back().is("{") ? inline_member(from_here, indent) : Pieces();
      if (!whole.empty()) {
        line = whole;
        pieces = from_here.subspan(whole.size());
      }
      write_line(line, indent, indent + (line.back().is("{") ? 2 * kStep : kStep));
      opened_ = line.back().is("{");
      if (opened_) indent += kStep;
    }
  }

  /// Fills lines with the pieces. If they need several, an item's targets and `except` each start one.
  void write_line(Pieces pieces, std::size_t indent, std::size_t continuation) {
    const bool is_short = fits_one_line(pieces, indent);
    const auto targets = std::ranges::find(pieces, Role::target, &Piece::role);
    const Piece* first_target =
        pieces.front().role == Role::item && targets != pieces.end() ? &*targets : nullptr;
    const bool stands_apart = pieces.front().role == Role::item || pieces.front().role == Role::member;
    write_comments(pieces.front(), indent, stands_apart);
    if (stands_apart) write_empty_line(pieces.front().follows_empty_line);
    text_.append(indent, ' ');
    std::size_t column = indent;
    for (const Piece* previous = nullptr; !pieces.empty();) {
      const Pieces run = take_run(pieces, may_break);
      const std::size_t width = width_of(run);
      if (previous != nullptr) {
        const std::string_view space = space_between(*previous, run.front());
        const bool starts_list = !is_short && (run.front().is("except") || &run.front() == first_target);
        if (starts_list || column + space.size() + width > kWidth ||
            is_parted_by_comment(*previous, run.front())) {
          text_ += '\n';
          write_comments(run.front(), continuation, false);
          text_.append(column = continuation, ' ');
        } else {
          text_ += space;
          column += space.size();
        }
      }
      for (const Piece& piece : run) {
        if (&piece != &run.front()) text_ += space_between(*(&piece - 1), piece);
        write_token(piece);
      }
      column += width;
      if (run.front().is("except")) continuation = 2 * kStep;
      previous = &run.back();
    }
    text_ += '\n';
  }

  void write_token(const Piece& piece) {
    text_.append(piece.text).append(piece.trailing.empty() ? "" : "  ").append(piece.trailing);
    opened_ = false;
  }

  void write_comments(const Piece& piece, std::size_t indent, bool keeps_empty_lines) {
    for (const Comment& comment : piece.above) {
      write_empty_line(keeps_empty_lines && comment.follows_empty_line);
      text_.append(indent, ' ').append(comment.text) += '\n';
      opened_ = false;
    }
  }

  void write_empty_line(bool wanted) {
    if (wanted && !opened_) text_ += '\n';
  }

  std::string text_;
  /// Nothing stands in the file, or in the innermost braces, yet.
  bool opened_ = true;
};

bool mean_the_same(const Piece& a, const Piece& b) {
  return a.text == b.text && a.role == b.role && a.trailing == b.trailing &&
         std::ranges::equal(a.above, b.above, {}, &Comment::text, &Comment::text);
}

}  // namespace

std::optional<std::string> format_policy(const std::shared_ptr<const Source>& source,
                                         Diagnostics& diagnostics) {
  const std::vector<Piece> pieces = pieces_of(source, diagnostics);
  if (has_errors(diagnostics)) return std::nullopt;
  std::string text = Writer().write(pieces);
  if (contains(source->text, "\r\n")) text = replace_all(text, "\n", "\r\n");
  if (source->text.starts_with(kByteOrderMark)) text.insert(0, kByteOrderMark);

  Diagnostics errors;
  const auto formatted = std::make_shared<const Source>(Source{source->path, text});
  if (!std::ranges::equal(pieces_of(formatted, errors), pieces, mean_the_same) || !errors.empty()) {
    throw std::logic_error("formatting would change the meaning of " + printable(source->path) +
                           ", so it is left as it is");
  }
  return text;
}

}  // namespace seatbelt

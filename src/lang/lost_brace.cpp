#include "lang/lost_brace.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "lang/codes.hpp"
#include "lang/scan.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

bool braces_pair_up(std::string_view text) {
  long long depth = 0;
  for (Span token = token_from(text, 0); !token.empty() && depth >= 0; token = token_from(text, token.end)) {
    if (token.of(text) == "{") ++depth;
    if (token.of(text) == "}") --depth;
  }
  return depth == 0;
}

constexpr std::string_view kMemberKeywords =
    "form library command flag option operands stdin variable does prints is like when case function";

struct Block {
  std::uint32_t line = 0, indentation = 0;
  std::optional<std::uint32_t> member_indentation;
};

/// What is wrong with a token inside a block, to judge by the layout.
std::optional<std::string> misplaced(const Source& source, Span token, Block& block) {
  const std::string_view text = token.of(source.text);
  const auto stray = [&] {
    return fmt::format("this `}}` closes the `{{` of line {}; is a `{{` missing, or is it one too many?",
                       block.line);
  };
  if (!starts_line(source, token.begin)) {
    return text == "}" && source.line_of(token.begin) != block.line ? std::optional(stray()) : std::nullopt;
  }
  const std::uint32_t depth = indentation(source, token.begin);
  if (depth < block.indentation || (depth == block.indentation && text != "}")) {
    return fmt::format("expected the `}}` for the `{{` of line {} before this", block.line);
  }
  if (text == "}") return depth > block.indentation ? std::optional(stray()) : std::nullopt;
  if (!block.member_indentation) block.member_indentation = depth;
  if (has_word(kMemberKeywords, text) && depth > *block.member_indentation)
    return "expected a `{` before this indented member";
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> find_lost_brace(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  if (braces_pair_up(text)) return std::nullopt;
  std::vector<Block> open;
  // The indentation of the latest member, whose `{` may stand on a later line.
  std::uint32_t owner = 0;
  for (Span token = token_from(text, 0); !token.empty(); token = token_from(text, token.end)) {
    if (auto message = open.empty() ? std::nullopt : misplaced(*source, token, open.back())) {
      return Diagnostic{
          Code::unexpected_token,
          Severity::error,
          source,
          token,
          std::move(*message),
          "the braces of this file do not pair up, and here they first disagree with its indentation"};
    }
    if (has_word(kMemberKeywords, token.of(text)) && starts_line(*source, token.begin))
      owner = indentation(*source, token.begin);
    if (token.of(text) == "{") open.push_back({source->line_of(token.begin), owner});
    if (token.of(text) == "}" && !open.empty()) open.pop_back();
  }
  return std::nullopt;
}

}  // namespace seatbelt

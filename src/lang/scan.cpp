#include "lang/scan.hpp"

#include <algorithm>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>

#include "grammar/tokens.hpp"

namespace seatbelt {

Span token_from(std::string_view text, std::uint32_t offset) {
  namespace pegtl = tao::pegtl;
  pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf, const char*> input(text.substr(offset), "");
  const auto reached = [&] { return static_cast<std::uint32_t>(input.current() - text.data()); };
  if (offset == 0) pegtl::parse<pegtl::utf8::bom>(input);
  pegtl::parse<grammar::gap>(input);
  const std::uint32_t begin = reached();
  pegtl::parse<grammar::loose_token>(input);
  return {begin, reached()};
}

std::uint32_t indentation(const Source& source, std::uint32_t offset) {
  const std::string_view line = source.line_around(offset).of(source.text);
  return static_cast<std::uint32_t>(std::min(line.find_first_not_of(" \t"), line.size()));
}

bool starts_line(const Source& source, std::uint32_t offset) {
  const std::string_view before = Span{source.line_around(offset).begin, offset}.of(source.text);
  return before.find_last_not_of(" \t") == before.npos;
}

}  // namespace seatbelt

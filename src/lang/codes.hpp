// The stable codes of findings. A number keeps its meaning, and a retired one is not used again.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "lang/diagnostic.hpp"

namespace seatbelt {

enum class Code : std::uint16_t {
  // Syntax.
  unexpected_token = 1001,
  bad_character = 1002,
  bad_string = 1003,
  nested_too_deep = 1004,

  // Names, types and values.
  redefined_name = 2001,
  wrong_type = 2002,
  set_cycle = 2003,
  unknown_set = 2004,
  unknown_rule = 2005,
  protected_rule = 2006,
  unknown_setting = 2007,
  bad_value = 2008,
  bad_pattern = 2009,
  bad_domain = 2010,
  bad_declaration = 2011,
  unknown_role = 2012,

  // Files and packs.
  unreadable_file = 3001,
  file_too_large = 3002,
  unknown_pack = 3003,
  use_cycle = 3004,
  outside_repository = 3005,

  // Policies that compile, but do not do what they seem to.
  unknown_option = 4001,
  unknown_subcommand = 4002,
  shadowed_rule = 4003,
  defeated_by_builtin = 4004,
  contradiction = 4005,
  wide_allow = 4006,
  shell_operator = 4007,
  top_level_glob = 4008,
  duplicate = 4009,
  unused_set = 4010,
  never_matches = 4011,

  // Examples.
  failing_example = 5001,
};

struct CodeInfo {
  Code code;
  Severity severity;
  /// Quotes nothing from any policy.
  std::string_view title;
  std::string_view explanation;
};

std::span<const CodeInfo> all_codes();
const CodeInfo& info_of(Code code);
/// Such as `SB2004`.
std::string name_of(Code code);

}  // namespace seatbelt

// The vocabulary of `command` declarations.
#pragma once

#include <cstdint>

#include "base/enums.hpp"

namespace seatbelt {

// The vocabulary of `command` declarations. Each list of words is in the order of its enum.

// clang-format off
enum class Role : std::uint8_t {
  text, use, read, write, remove, append, edit, mkdir, fifo, copy, move, link, destination, chdir,
  search, list, regex, path_regex, include, exclude, depth, type,
  negation, alternative, group_start, group_end, prune, empty, print,
  connect, send, port, body, upload, header, method,
  refspec, checkout, git_alias, git_setting,
  getenv, assign, unset, run, item, placeholder, argument, shell_option,
  package_task, make_task, just_task, task_file,
  shell, python, javascript, perl, ruby, php, awk, sed, sql, patch, code,
  form,
};
inline constexpr std::string_view kRoleWords =
    "text use read write delete append edit mkdir fifo copy move link destination chdir "
    "search list regex path-regex include exclude depth type "
    "not or group-start group-end prune empty print "
    "connect send port body upload header method "
    "refspec checkout git-alias git-setting "
    "getenv assign unset run item placeholder argument shell-option "
    "package-task make-task just-task task-file "
    "shell python javascript perl ruby php awk sed sql patch code";

enum class Refinement : std::uint8_t {
  recursive, remote, attached, same, package, existing, by_default, folder, script, unsaved,
};
inline constexpr std::string_view kRefinementWords =
    "recursive remote attached same package existing default folder script unsaved";

enum class Trait : std::uint8_t {
  ordered, single_dash, bare_flags, abbreviates, partial, dry_run, help, recursive, remote, sends, relays,
  interactive, clears_environment, extended, literal, ignores_case, inverted, skips_hidden, skips_ignored,
  filters_lines,
};
inline constexpr std::string_view kTraitWords =
    "ordered single-dash bare-flags abbreviates partial dry-run help recursive remote sends relays "
    "interactive clears-environment extended literal ignores-case inverted skips-hidden skips-ignored "
    "filters-lines";
// clang-format on

enum class Output : std::uint8_t { input, lines, arguments, names, summary, templates, unspecified };
inline constexpr std::string_view kOutputWords = "input lines arguments names summary";

constexpr bool is_code(Role role) { return role >= Role::shell && role <= Role::code; }

}  // namespace seatbelt

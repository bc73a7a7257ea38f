// The words of `command` declarations. docs/commands.md gives their meanings.
#pragma once

#include <cstdint>

#include "base/enums.hpp"

namespace seatbelt {

// clang-format off
enum class Role : std::uint8_t {
  text, use, read, write, remove, append, edit, mkdir, fifo, copy, move, link, destination, chdir,
  search, list, regex, path_regex, include, exclude, depth, type, delimiter, fields,
  negation, alternative, sequence, group_start, group_end, prune, empty, print, setting,
  connect, send, port, body, upload, header, method,
  refspec, checkout, git_alias, git_setting, dropped_branch, dropped_stash, worktree,
  getenv, substituted, assign, unset, run, item, placeholder, argument, shell_option,
  package_task, make_task, just_task, turbo_task, nx_task, task_file, workspace, package_setting,
  program, more_arguments, argument_list, size, built,
  // These two are spelled by the name of a language, or of a form.
  code, form,
};
inline constexpr auto kRoles = vocabulary<Role>({
    {Role::text, "text"}, {Role::use, "use"}, {Role::read, "read"}, {Role::write, "write"},
    {Role::remove, "delete"}, {Role::append, "append"}, {Role::edit, "edit"}, {Role::mkdir, "mkdir"},
    {Role::fifo, "fifo"}, {Role::copy, "copy"}, {Role::move, "move"}, {Role::link, "link"},
    {Role::destination, "destination"}, {Role::chdir, "chdir"},
    {Role::search, "search"}, {Role::list, "list"}, {Role::regex, "regex"}, {Role::path_regex, "path-regex"},
    {Role::include, "include"}, {Role::exclude, "exclude"}, {Role::depth, "depth"}, {Role::type, "type"},
    {Role::delimiter, "delimiter"}, {Role::fields, "fields"},
    {Role::negation, "not"}, {Role::alternative, "or"}, {Role::sequence, "then"},
    {Role::group_start, "group-start"}, {Role::group_end, "group-end"}, {Role::prune, "prune"},
    {Role::empty, "empty"}, {Role::print, "print"}, {Role::setting, "true"},
    {Role::connect, "connect"}, {Role::send, "send"}, {Role::port, "port"}, {Role::body, "body"},
    {Role::upload, "upload"}, {Role::header, "header"}, {Role::method, "method"},
    {Role::refspec, "refspec"}, {Role::checkout, "checkout"}, {Role::git_alias, "git-alias"},
    {Role::git_setting, "git-setting"}, {Role::dropped_branch, "dropped-branch"},
    {Role::dropped_stash, "dropped-stash"}, {Role::worktree, "worktree"},
    {Role::program, "program"}, {Role::more_arguments, "more-arguments"},
    {Role::argument_list, "argument-list"}, {Role::size, "size"}, {Role::built, "built"},
    {Role::getenv, "getenv"}, {Role::substituted, "substituted"}, {Role::assign, "assign"},
    {Role::unset, "unset"}, {Role::run, "run"}, {Role::item, "item"}, {Role::placeholder, "placeholder"},
    {Role::argument, "argument"}, {Role::shell_option, "shell-option"},
    {Role::package_task, "package-task"}, {Role::make_task, "make-task"}, {Role::just_task, "just-task"},
    {Role::turbo_task, "turbo-task"}, {Role::nx_task, "nx-task"}, {Role::task_file, "task-file"},
    {Role::workspace, "workspace"}, {Role::package_setting, "package-setting"},
});

enum class Refinement : std::uint8_t {
  module, tests, unpacked,
  recursive, remote, attached, same, package, existing, by_default, folder, script, unsaved, ignored, side, index,
  by_line, tracked,
};
inline constexpr auto kRefinements = vocabulary<Refinement>({
    {Refinement::module, "module"}, {Refinement::tests, "tests"}, {Refinement::unpacked, "unpacked"},
    {Refinement::recursive, "recursive"}, {Refinement::remote, "remote"}, {Refinement::attached, "attached"},
    {Refinement::same, "same"}, {Refinement::package, "package"}, {Refinement::existing, "existing"},
    {Refinement::by_default, "default"}, {Refinement::folder, "folder"}, {Refinement::script, "script"},
    {Refinement::unsaved, "unsaved"}, {Refinement::ignored, "ignored"}, {Refinement::side, "side"},
    {Refinement::index, "index"},
    {Refinement::by_line, "by-line"}, {Refinement::tracked, "tracked"},
});

enum class Trait : std::uint8_t {
  ordered, single_dash, bare_flags, abbreviates, partial, dry_run, help, recursive, remote, sends, relays,
  interactive, clears_environment, extended, literal, ignores_case, inverted, skips_hidden, skips_ignored,
  filters_lines, only_matching, numbers_lines, hides_paths, never_prunes, bare_names, whole_items, unstashes,
  only_looks, supplies_variables, in_workspaces, in_root, counts_items, counts_lines, takes_lists,
};
inline constexpr auto kTraits = vocabulary<Trait>({
    {Trait::ordered, "ordered"}, {Trait::single_dash, "single-dash"}, {Trait::bare_flags, "bare-flags"},
    {Trait::abbreviates, "abbreviates"}, {Trait::partial, "partial"}, {Trait::dry_run, "dry-run"},
    {Trait::help, "help"}, {Trait::recursive, "recursive"}, {Trait::remote, "remote"},
    {Trait::sends, "sends"}, {Trait::relays, "relays"}, {Trait::interactive, "interactive"},
    {Trait::clears_environment, "clears-environment"}, {Trait::extended, "extended"},
    {Trait::literal, "literal"}, {Trait::ignores_case, "ignores-case"}, {Trait::inverted, "inverted"},
    {Trait::skips_hidden, "skips-hidden"}, {Trait::skips_ignored, "skips-ignored"},
    {Trait::filters_lines, "filters-lines"}, {Trait::only_matching, "only-matching"},
    {Trait::numbers_lines, "numbers-lines"}, {Trait::hides_paths, "hides-paths"},
    {Trait::never_prunes, "never-prunes"}, {Trait::bare_names, "bare-names"},
    {Trait::whole_items, "whole-items"}, {Trait::unstashes, "unstashes"},
    {Trait::only_looks, "only-looks"}, {Trait::supplies_variables, "supplies-variables"},
    {Trait::in_workspaces, "in-workspaces"}, {Trait::in_root, "in-root"},
    {Trait::counts_items, "counts-items"}, {Trait::counts_lines, "counts-lines"},
    {Trait::takes_lists, "takes-lists"},
});

enum class Output : std::uint8_t {
  input, lines, arguments, names, summary, from_base64, from_hex, reversed, translated, templates, unspecified,
};
inline constexpr auto kOutputs = vocabulary<Output>({
    {Output::input, "input"}, {Output::lines, "lines"}, {Output::arguments, "arguments"},
    {Output::names, "names"}, {Output::summary, "summary"}, {Output::from_base64, "from-base64"},
    {Output::from_hex, "from-hex"}, {Output::reversed, "reversed"}, {Output::translated, "translated"},
});

/// `other` is any that seatbelt does not read.
enum class Language : std::uint8_t { shell, python, javascript, perl, ruby, php, awk, sed, sql, patch, other };
inline constexpr auto kLanguages = vocabulary<Language>({
    {Language::shell, "shell"}, {Language::python, "python"}, {Language::javascript, "javascript"},
    {Language::perl, "perl"}, {Language::ruby, "ruby"}, {Language::php, "php"}, {Language::awk, "awk"},
    {Language::sed, "sed"}, {Language::sql, "sql"}, {Language::patch, "patch"}, {Language::other, "code"},
});
// clang-format on

/// Those whose functions a `library` declares.
inline constexpr Flags<Language> kLibraryLanguages{Language::python, Language::javascript, Language::perl,
                                                   Language::ruby, Language::php};
/// Code in these can seldom do more than its program is for, so not seeing it is no finding.
inline constexpr Flags<Language> kNarrowLanguages{Language::awk, Language::sed, Language::sql,
                                                  Language::patch};
/// The roles that a flag can have, as in an expression of `find`.
inline constexpr Flags<Role> kFlagRoles{Role::remove,      Role::negation,  Role::alternative, Role::sequence,
                                        Role::group_start, Role::group_end, Role::prune,       Role::empty,
                                        Role::print,       Role::setting};

}  // namespace seatbelt

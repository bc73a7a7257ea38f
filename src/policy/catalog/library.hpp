// What the functions of Python, JavaScript and other languages do with their arguments, compiled.
// docs/libraries.md is the reference.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/flat.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

namespace library {

inline constexpr std::string_view kLanguageWords = "python javascript perl ruby php";

// Each list of words is in the order of its enum.
// clang-format off
enum class Role : std::uint8_t {
  // These cause no effect unless another role of the function does.
  text, print, stream, contents, mode, recursion, in_place, destination,
  through_shell, input, capture, inherit, folder, environment, port, body, header, method,
  // These do.
  shell, run, program, redirect, fork, connect, send, sql, getenv, setenv, code, routine, script, module,
  // And these take paths.
  chdir, open, read, write, append, remove, mkdir, copy, move, link,
};
inline constexpr std::string_view kRoleWords =
    "text print stream contents mode recursion in-place destination "
    "through-shell input capture inherit folder environment port body header method "
    "shell run program redirect fork connect send sql getenv setenv code routine script module "
    "chdir open read write append delete mkdir copy move link";

/// What a function returns.
enum class Result : std::uint8_t {
  outcome, text, same, data, address, stream, arguments, input, output, environment, global, attribute, item,
  path, subpath, absolute, expanded, parent, name, matches, walk,
  joined, split, lines, trimmed, replaced, formatted, printf, literal, shell_word,
  sliced, values, entries, numbered, zipped,
  // These do not hand their result to a function among the arguments.
  extended, mapped, called, partial,
};
inline constexpr std::string_view kResultWords =
    "outcome text same data address stream arguments input output environment global attribute item "
    "path subpath absolute expanded parent name matches walk "
    "joined split lines trimmed replaced formatted printf literal shell-word "
    "sliced values entries numbered zipped "
    "extended mapped called partial";
// clang-format on

struct Parameter {
  enum class Place : std::uint8_t { next, rest, named, self, implied };
  Role role = Role::text;
  Place place = Place::next;
  bool recursive = false;
  /// The names by which it can be passed, separated by spaces. If it is implied, its template.
  flat::Text keywords;

  bool has_effect() const { return role >= Role::shell; }
  bool takes_paths() const { return role >= Role::chdir; }
};

/// A `function`, or a `variable`, which is called by naming it.
struct Function {
  flat::Text name;
  bool is_variable = false;
  /// The output of what it starts goes to standard output.
  bool shows = false;
  Result result = Result::outcome;
  /// For Result::text.
  flat::Text text;
  /// The name under which the result's members are declared; may be empty.
  flat::Text type;
  flat::List<Parameter> parameters;

  bool has(Parameter::Place place) const;
  bool has_effect() const;
};

struct Library {
  flat::Text language;
  /// Sorted by name.
  flat::List<Function> functions;
  /// Sorted. Code in which none of these words occurs reaches no function with an effect.
  flat::List<flat::Text> triggers;

  std::span<const Function> find(std::string_view name) const;
  bool is_trigger(std::string_view word) const;
};

}  // namespace library

struct Libraries {
  flat::List<library::Library> languages;
};

/// Compiles the `library` declarations of the files.
Libraries compile_libraries(std::span<const syntax::File> files, flat::Arena& arena,
                            Diagnostics& diagnostics);

}  // namespace seatbelt

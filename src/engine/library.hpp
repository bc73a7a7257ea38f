// What the functions of Python, JavaScript and other languages do with their arguments, compiled.
// docs/libraries.md is the reference.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/flat.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {
namespace library {

enum class Role : std::uint8_t {
  // These cause no effect unless another role of the function does.
  text,
  print,
  stream,
  contents,
  mode,
  recursion,
  destination,
  through_shell,
  input,
  capture,
  inherit,
  folder,
  environment,
  port,
  body,
  header,
  method,
  // These do.
  shell,
  run,
  program,
  redirect,
  fork,
  chdir,
  open,
  read,
  write,
  append,
  remove,
  mkdir,
  copy,
  move,
  link,
  connect,
  send,
  sql,
  getenv,
  setenv,
  code,
  script,
  module,
};

/// What a function returns.
enum class Result : std::uint8_t {
  outcome,
  text,
  same,
  data,
  stream,
  arguments,
  input,
  output,
  environment,
  global,
  attribute,
  item,
  path,
  subpath,
  absolute,
  expanded,
  parent,
  name,
  matches,
  walk,
  joined,
  split,
  trimmed,
  replaced,
  formatted,
  printf,
  sliced,
  // These do not hand their result to a function among the arguments.
  extended,
  mapped,
  called,
};

struct Parameter {
  enum class Place : std::uint8_t { next, rest, named, self };
  Role role = Role::text;
  Place place = Place::next;
  bool recursive = false;
  /// The names by which it can be passed, separated by spaces.
  flat::Text keywords;
};

/// A `function`, or a `variable`, which is called by naming it.
struct Function {
  flat::Text name;
  bool is_variable = false;
  /// The output of what it starts goes to standard output.
  bool prints = false;
  Result result = Result::outcome;
  /// For Result::text.
  flat::Text text;
  /// The name under which the result's members are declared; may be empty.
  flat::Text type;
  flat::List<Parameter> parameters;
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

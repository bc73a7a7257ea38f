#include <fmt/format.h>

#include <memory>

#include "authoring/policy_files.hpp"
#include "cli/file_operands.hpp"
#include "cli/subcommand.hpp"
#include "effect/limits.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "lang/format.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Returns whether the file is now in its layout.
bool format_file(const std::string& path, bool only_checks) {
  const std::string shown = printable(shown_path(path));
  const auto source = std::make_shared<const Source>(Source{path, read_named_file(path, kMaxPolicyBytes)});
  Diagnostics errors;
  const auto text = format_policy(source, errors);
  for (const Diagnostic& error : errors) print_error(render_here(error));
  if (!text || *text == source->text) return text.has_value();
  if (!only_checks) replace_file(path, *text);
  print_out(fmt::format("{}: {}\n", shown, only_checks ? "not formatted" : "formatted"));
  return !only_checks;
}

int run_fmt(const Arguments& arguments) {
  int status = 0;
  for (const std::string& path : find_policy_files(arguments.all("PATH"))) {
    if (!format_file(path, arguments.has("--check"))) status = 1;
  }
  return status;
}

}  // namespace

Subcommand fmt_subcommand() {
  return {.name = "fmt",
          .summary = "Lay policies out in the one standard way",
          .description =
              "Rewrites the files in place, changing only blanks and keeping comments. A file with a syntax "
              "error is left as it is. Exits 1 on such a file or, with --check, on one that would change.",
          .parameters = {policy_paths(), {"--check", "Name the files that would change, and write nothing"}},
          .run = run_fmt};
}

}  // namespace seatbelt

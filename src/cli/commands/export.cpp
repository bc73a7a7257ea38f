#include "authoring/export/export.hpp"

#include <stdexcept>
#include <string>

#include "cli/subcommand.hpp"
#include "guard/layers.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

int run(const Arguments& arguments) {
  const SystemHost host;
  const Layers layers = load_layers({working_folder()}, host);
  for (const PolicyFile& file : layers.files) {
    if (file.is_broken()) {
      throw std::runtime_error(printable(file.path) + " does not compile; `seatbelt lint` shows why");
    }
  }
  const auto enforced = enforced_layers(layers);
  Exported exported =
      (arguments.value("FORMAT") == "codex" ? export_codex : export_instructions)(enforced.value_or(layers));
  if (enforced) exported.notes.emplace_back("Left out: the rules that `set mode audit` only logs.");
  print_out(exported.text);
  for (const std::string& note : exported.notes) print_error(note + "\n");
  return 0;
}

}  // namespace

Subcommand export_subcommand() {
  return {
      .name = "export",
      .summary = "Print the rules as a Codex rules file, or as instructions for an agent",
      .description =
          "`codex` prints the restrictions in force that a command prefix can state, and names the rest. "
          "`instructions` prints the project's restrictions as Markdown, for CLAUDE.md or AGENTS.md.",
      .parameters = {{.name = "FORMAT",
                      .help = "What to print",
                      .count = Parameter::Count::one,
                      .choices = {"codex", "instructions"}}},
      .run = run,
  };
}

}  // namespace seatbelt

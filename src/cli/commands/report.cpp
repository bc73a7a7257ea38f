#include "audit/report.hpp"

#include <unistd.h>

#include <string>

#include "audit/reader.hpp"
#include "cli/log_options.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

int run(const Arguments& arguments) {
  AuditReport report;
  LogReader reader(own_log_folder(), chosen_filter(arguments));
  reader.read_new([&](const LogEntry& entry, std::string_view) { report.add(entry); });
  note_unreadable_lines(reader.unreadable_lines());
  const std::string output =
      arguments.value("--output").value_or(isatty(STDOUT_FILENO) != 0 ? "seatbelt-report.html" : "-");
  if (output == "-") {
    print_out(report.html());
  } else {
    replace_file(absolute_path(output), report.html(), kPrivateFile);
    print_out("Wrote " + printable(output) + ".\n");
  }
  return 0;
}

}  // namespace

Subcommand report_subcommand() {
  return {.name = "report",
          .summary = "Turn the audit log into one HTML page",
          .description =
              "The page shows decisions over time, the rules that fire most and a searchable list of "
              "stops. It goes to standard output or, on a terminal, to seatbelt-report.html.",
          .parameters = with_log_filters({{"--output", "Write the page to this file", "FILE"}}),
          .run = run};
}

}  // namespace seatbelt

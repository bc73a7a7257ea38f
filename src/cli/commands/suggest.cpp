#include "authoring/suggest.hpp"

#include <fmt/format.h>

#include <string>

#include "cli/log_options.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "text/counted.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kUsualApprovals = 3;

std::string with_evidence(const SuggestedRule& rule) {
  const std::string unapproved = fmt::format(", {} of them never approved", rule.lifted_unapproved);
  return fmt::format("\n# Approved {} when {} asked.\n# Replay: {} would change from ask to pass{}.\n{}",
                     counted(rule.approvals, "time"), printable(join(rule.askers, " and ")),
                     counted(rule.lifted, "logged call"), rule.lifted_unapproved > 0 ? unapproved : "",
                     rule.text);
}

int run(const Arguments& arguments) {
  const std::size_t fewest = chosen_count(arguments, "--approvals", kUsualApprovals);
  const Suggestions suggestions = suggest_rules(own_log_folder(), chosen_filter(arguments), fewest);
  if (suggestions.rules.empty()) {
    print_out(fmt::format(
        "# Nothing to suggest. The log holds {} that would still ask, and a rule needs {} alike.\n",
        counted(suggestions.approved, "approved call"), fewest));
  } else {
    print_out("# Add the rules that you agree with to " +
              printable(user_policies(SystemHost()).front().path) + ".\n");
  }
  for (const SuggestedRule& rule : suggestions.rules) print_out(with_evidence(rule));
  if (suggestions.uncoverable > 0) {
    print_out(fmt::format(
        "\n# No narrow rule covers {}: the ask cannot be overridden from your policy, or is about\n"
        "# an unknown value, a secret, or where data came from.\n",
        counted(suggestions.uncoverable, "approved call")));
  }
  return 0;
}

}  // namespace

Subcommand suggest_subcommand() {
  return {.name = "suggest",
          .summary = "Propose rules for the asks that you keep approving",
          .description = "Prints a policy and changes no file. It never proposes lifting a denial.",
          .parameters = with_log_filters(
              {{"--approvals", "How many approvals a rule needs; by default 3", "N"}}, ByDecision::no),
          .run = run};
}

}  // namespace seatbelt

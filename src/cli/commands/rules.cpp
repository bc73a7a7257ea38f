#include <stdexcept>
#include <string>
#include <vector>

#include "cli/layout.hpp"
#include "cli/subcommand.hpp"
#include "cli/trial.hpp"
#include "cli/verdict_json.hpp"
#include "guard/reason.hpp"
#include "guard/rules_in_force.hpp"
#include "host/descriptor.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using Rules = std::vector<RuleInForce>;

std::string standing_of(const RuleInForce& entry) {
  return std::string(name_of(entry.layer)) + (entry.rule->is_protected ? ", protected" : "") +
         (entry.is_trusted ? "" : ", not trusted") + (entry.is_enforced ? "" : ", audit only");
}

std::string as_table(const Rules& rules) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(rules.size());
  for (const RuleInForce& entry : rules) {
    const Rule& rule = *entry.rule;
    rows.push_back({decision_of(rule), rule.name.empty() ? "-" : std::string(rule.name), standing_of(entry),
                    place_of(rule)});
  }
  return columns(rows);
}

std::string as_source(const Rules& rules) {
  std::vector<std::string> texts;
  texts.reserve(rules.size());
  for (const RuleInForce& entry : rules) {
    texts.push_back("# " + place_of(*entry.rule) + " (" + standing_of(entry) + ")\n" +
                    indented_source(entry.rule->source, ""));
  }
  return join(texts, "\n");
}

/// `git` names the rules `git.*` too, and `.seatbelt:3` one that starts on that line.
bool answers_to(const Rule& rule, const std::string& name) {
  return rule.name == name || rule.name.view().starts_with(name + ".") ||
         ("/" + place_of(rule)).ends_with("/" + name) || place_of(rule) == name;
}

Rules named(Rules rules, const std::string& name) {
  std::vector<std::string_view> names;
  names.reserve(rules.size());
  for (const RuleInForce& entry : rules) names.push_back(entry.rule->name);
  std::erase_if(rules, [&](const RuleInForce& entry) { return !answers_to(*entry.rule, name); });
  if (!rules.empty()) return rules;
  throw std::runtime_error("no rule in force is named " + quote_with_nearest(name, names));
}

int run(const Arguments& arguments) {
  const SystemHost host;
  const Layers layers = load_layers({chosen_folder(arguments, host)}, host);
  int status = 0;
  for (const PolicyFile& file : layers.files) {
    if (!file.is_broken()) continue;
    print_error(note_on_broken(file) + "\n");
    status = 1;
  }
  const auto name = arguments.value("NAME");
  const Rules rules = name ? named(rules_in_force(layers), *name) : rules_in_force(layers);
  if (arguments.has("--json")) {
    print_out(rules_json(rules));
  } else {
    print_out(name ? as_source(rules) : as_table(rules));
  }
  return status;
}

}  // namespace

Subcommand rules_subcommand() {
  return {
      .name = "rules",
      .summary = "List the rules in force, or show one",
      .description = "Each rule comes with its layer, file and line. Exits 1 if a policy does not compile.",
      .parameters = {{"NAME", "A rule's name, a subject such as git, or FILE:LINE"},
                     {"--json", "Print one JSON object"},
                     folder_parameter()},
      .run = run};
}

}  // namespace seatbelt

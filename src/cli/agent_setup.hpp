// What `install`, `uninstall` and `doctor` share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/install.hpp"
#include "cli/subcommand.hpp"

namespace seatbelt {

Parameter agents_operand(std::string_view help);
/// The parameters of `install` and `uninstall`.
std::vector<Parameter> setup_parameters(std::string_view agents_help);
/// The agents that the operands name, each once.
std::vector<Agent> named_agents(const Arguments& arguments);
std::vector<Agent> all_agents();
std::vector<Agent> present_agents(const Host& host);
agents::Site current_site(const Host& host);

using SettingsPlanner = std::vector<agents::FileChange> (*)(const agents::Installation&, const agents::Site&);

/// Makes the changes for one agent, unless this is a dry run, and prints each. Returns how many
/// there were, or nothing if it failed, which it has then reported.
std::optional<std::size_t> change_settings(Agent agent, SettingsPlanner plan, const Arguments& arguments);

/// As in `Codex: text`.
void print_about(Agent agent, std::string_view text);
void print_finding(std::string_view subject, const agents::Finding& finding);

}  // namespace seatbelt

// What the subcommands that read the audit log share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/subcommand.hpp"
#include "audit/entry.hpp"

namespace seatbelt {

/// `own`, then `--verdict` and `--rule` if `by_decision`, then `--agent`, `--project` and `--since`.
std::vector<Parameter> with_log_filters(std::vector<Parameter> own, bool by_decision);
/// Throws if a value is wrong.
LogFilter chosen_filter(const Arguments& arguments);
/// The value of an option that takes a whole number. Throws if it is none.
std::size_t chosen_count(const Arguments& arguments, std::string_view name, std::size_t otherwise);

std::string own_log_folder();
/// Says so on standard error if there were any.
void note_unreadable_lines(std::size_t count);

}  // namespace seatbelt

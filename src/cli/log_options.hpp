// What the subcommands that read the audit log share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "audit/entry.hpp"
#include "cli/subcommand.hpp"

namespace seatbelt {

/// Whether `--verdict` and `--rule` are among the filters.
enum class ByDecision : bool { no, yes };

/// `own`, then the filters.
std::vector<Parameter> with_log_filters(std::vector<Parameter> own, ByDecision by_decision = ByDecision::yes);
/// Throws if a value is wrong.
LogFilter chosen_filter(const Arguments& arguments);
/// The value of an option that takes a whole number. Throws if it is none.
std::size_t chosen_count(const Arguments& arguments, std::string_view name, std::size_t otherwise);

std::string own_log_folder();
/// Says so on standard error if there were any.
void note_unreadable_lines(std::size_t count);

}  // namespace seatbelt

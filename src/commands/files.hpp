// The roles that read, write, copy and delete files.
#pragma once

#include <vector>

#include "commands/step.hpp"

namespace seatbelt {

/// Returns the contents of each source of a copy, move or link, in the order of the bindings.
std::vector<Value> read_files(Step& step);
/// `made` is what goes into the files that the command writes.
void change_files(Step& step, const std::vector<Value>& sources, const Value& made);
/// Whether it names standard output as a file to write.
bool writes_to_output(const Step& step);

/// Reads a file, or standard input, into Step::files.
void take_in(Step& step, const Value& path, const Scope& scope, const Access& access);

}  // namespace seatbelt

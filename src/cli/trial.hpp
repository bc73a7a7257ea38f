// What `check` and `explain` share: a call typed on the command line, judged as the first of a
// conversation. Nothing is stored, and the classifier is not asked.
#pragma once

#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "effect/call.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"

namespace seatbelt {

struct Trial {
  Call call;
  Layers layers;
  Assessment assessment;
  /// What else bears on the decision, as sentences.
  std::vector<std::string> notes;
};

Parameter folder_parameter();
/// The value of `--folder`, or else the working folder. Throws if it is no folder.
std::string chosen_folder(const Arguments& arguments, const Host& host);

std::vector<Parameter> trial_parameters();
/// Prints the verdict, and with Detail::meetings every effect. Returns 0 for pass, 1 for ask, 2 for deny.
int run_trial(const Arguments& arguments, Detail detail);

}  // namespace seatbelt

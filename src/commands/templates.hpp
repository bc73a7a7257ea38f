// The templates of `does` and `prints`, such as "{1}.gz".
#pragma once

#include <string_view>
#include <vector>

#include "commands/step.hpp"

namespace seatbelt {

/// One word; none if a placeholder has no value; or one for each operand with `{*}`.
std::vector<Argument> fill_template(std::string_view text, const Step& step);
/// The template split at the spaces outside its placeholders.
std::vector<std::string_view> template_words(std::string_view text);

}  // namespace seatbelt

// The words of a command that a settings file spells, where no more than quoting has to be understood.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

/// What becomes of a `$NAME` that the shell would expand.
enum class Dollars : bool { refused, kept };

/// The words without their quotes. Nothing if the shell would do more than split the command.
std::optional<std::vector<std::string>> plain_words(std::string_view command, Dollars dollars);

}  // namespace seatbelt

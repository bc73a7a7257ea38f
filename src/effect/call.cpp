#include "effect/call.hpp"

#include <nlohmann/json.hpp>

namespace seatbelt {

const std::string* Call::command() const {
  const auto* shell = actions.empty() ? nullptr : std::get_if<action::Shell>(&actions.front());
  return shell != nullptr ? &shell->command : nullptr;
}

std::vector<std::string> Call::input_field(std::string_view pointer) const {
  const auto text_of = [](const nlohmann::json& value) {
    return value.is_string() ? value.get<std::string>()
                             : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  if (!input) return {};
  try {
    const nlohmann::json& field = input->at(nlohmann::json::json_pointer(std::string(pointer)));
    if (!field.is_array()) return {text_of(field)};
    std::vector<std::string> texts;
    for (const nlohmann::json& element : field) texts.push_back(text_of(element));
    return texts;
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace seatbelt

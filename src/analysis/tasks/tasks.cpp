#include "analysis/tasks/tasks.hpp"

#include <nlohmann/json.hpp>

#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// The first word names the script, and the others are added to its last command.
std::vector<Value> package_code(std::string_view definition, const std::vector<Value>& words) {
  const auto package = nlohmann::json::parse(definition, nullptr, false);
  const auto scripts = package.find("scripts");
  if (words.empty() || scripts == package.end()) return {};
  if (!words.front().is_known()) return {Value::unknown(words.front().flow)};
  const auto script = [&](const std::string& name) {
    const auto found = scripts->find(name);
    return found == scripts->end() ? nullptr : found->get_ptr<const std::string*>();
  };
  const std::string& name = words.front().text;
  if (script(name) == nullptr) return {};
  Value main{*script(name)};
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (at == 1 && words[at].text == "--") continue;
    main.text += " " + shell_quote(words[at].text);
    if (words[at].flow != Flow::none) main.flow = words[at].flow;
  }
  std::vector<Value> code;
  if (const auto* const before = script("pre" + name)) code.push_back({*before});
  code.push_back(main);
  if (const auto* const after = script("post" + name)) code.push_back({*after});
  return code;
}

}  // namespace

std::vector<Value> task_code(TaskFormat format, std::string_view definition,
                             const std::vector<Value>& words) {
  if (format == TaskFormat::package) return package_code(definition, words);
  return format == TaskFormat::make ? code::make_code(definition, words) : code::just_code(definition, words);
}

}  // namespace seatbelt

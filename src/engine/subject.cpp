#include "engine/subject.hpp"

#include <utility>

#include "engine/remove_repeats.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {

using Shape = Subject::Shape;

Subject prepared(Subject subject) {
  constexpr std::size_t kManyKeys = 32;
  subject.keys.reserve(kManyKeys);
  subject.keys.push_back(kAlways);
  if (subject.command != nullptr) add_command_keys(*subject.command, subject.keys);
  for (const std::string& spelling : subject.spellings) {
    subject.has_hole = subject.has_hole || contains(spelling, kHole);
    if (subject.shape == Shape::host) {
      add_host_keys(spelling, subject.keys);
    } else if (subject.shape >= Shape::path) {
      add_path_keys(spelling, subject.keys);
    } else {
      add_name_keys(spelling, subject.keys);
    }
  }
  // A long path can repeat a segment, and each repeat would try the same targets again.
  if (subject.keys.size() > kManyKeys) remove_repeats(subject.keys);
  return subject;
}

Subject name_subject(std::vector<std::string> spellings) {
  Subject subject = prepared({.spellings = std::move(spellings)});
  subject.matches_unknown = subject.has_hole;
  return subject;
}

Subject command_subject(const Command& command) {
  return prepared(
      {.shape = Shape::command, .command = &command, .matches_unknown = contains(command.names, kHole)});
}

Subject subject_of(const Effect& effect, const Situation& situation) {
  if (effect.kind == EffectKind::run && effect.command != kNoCommand) {
    return command_subject(situation.analysis.commands[effect.command]);
  }
  Subject subject{.spellings = {effect.target.pattern}, .port = effect.port};
  subject.matches_unknown = !effect.target.is_known();
  if (syntax::type_of(effect.kind) == syntax::Type::domains) subject.shape = Shape::host;
  if (effect.kind == EffectKind::sql) subject.shape = Shape::statement;
  if (effect.kind == EffectKind::getenv && effect.target.pattern == "*")
    subject.shape = Shape::whole_environment;
  if (effect.kind == EffectKind::tool) {
    const auto& aliases = situation.call.tool_aliases;
    subject.spellings.insert(subject.spellings.end(), aliases.begin(), aliases.end());
  }
  return prepared(std::move(subject));
}

Subject subject_below(const Subject& root, std::string_view path, Shape shape) {
  Subject subject{.shape = shape,
                  .selection = root.selection,
                  .remote = root.remote,
                  .matches_unknown = root.matches_unknown};
  const auto below = [&](const std::string& folder) {
    return folder == "/" && !path.empty() ? std::string(path) : folder + std::string(path);
  };
  for (const std::string& spelling : root.spellings) subject.spellings.push_back(below(spelling));
  if (!root.on_disk.empty()) subject.on_disk = below(root.on_disk);
  return prepared(std::move(subject));
}

}  // namespace seatbelt

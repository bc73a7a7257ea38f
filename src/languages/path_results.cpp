// The results that are paths.
#include <algorithm>
#include <string>
#include <utility>

#include "languages/results.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using Shape = Object::Shape;

namespace {

Value somewhere_below(const Value& folder) { return folder.with(join_path(folder.pattern, "") + kHole); }

bool may_choose(std::string_view code) {
  const auto chooses = [&](std::string_view mark) { return contains(code, mark); };
  return std::ranges::any_of(split_words("if unless filter select grep and && ? sort max min next :] [:"),
                             chooses);
}

}  // namespace

Object ResultMaker::path(bool restarts_at_root) {
  Object joined = Object::of({subjects_.empty() ? "." : ""});
  for (const Object& part : subjects_) {
    if (restarts_at_root && part.text.pattern.starts_with('/')) joined.text = {};
    if (!joined.text.pattern.empty()) joined.text.pattern += '/';
    joined = heap_.add(std::move(joined), Object::of(heap_.value_of(part)));
  }
  return joined;
}

Object ResultMaker::part_of_path(std::string_view part) {
  return contains(base_name(subject(0).text.pattern), kHole) && !contains(part, '/')
             ? unknown()
             : Object::of(text(0).with(part));
}

Object ResultMaker::expanded() {
  Value path = text(0);
  const std::string home = process_.machine.host().home();
  path.pattern = replace_all(replace_all(expand_home(path.pattern, home), "${HOME}", home), "$HOME", home);
  return Object::of(path);
}

/// The paths that the subjects, joined to a glob, pick. A `recursive` parameter looks in all folders.
Object ResultMaker::matches() {
  std::erase_if(subjects_, [](const Object& each) { return each.is(Shape::map); });
  const bool goes_deep = std::ranges::any_of(function_.parameters, &library::Parameter::recursive);
  if (goes_deep && !subjects_.empty()) subjects_.insert(subjects_.begin() + 1, Object::of({"**"}));
  if (subjects_.size() == 1 && !function_.type.empty()) subjects_.push_back(Object::of({"*"}));
  const Value pattern = path(true).text;
  const auto wild = pattern.pattern.find_first_of("*?[");
  if (wild == std::string::npos) return heap_.list({typed(pattern)});
  const auto slash = pattern.pattern.rfind('/', wild);
  const std::string_view below = std::string_view(pattern.pattern).substr(slash + 1);
  Selection selection{.include = {std::string(base_name(below))}};
  if (!contains(below, "**")) selection.max_depth = static_cast<unsigned>(split(below, '/').size());
  const Value root = pattern.with(
      slash == std::string::npos ? "." : pattern.pattern.substr(0, std::max<std::size_t>(slash, 1)));
  // Code that lists everything may pick what it wants by conditions of its own.
  if (base_name(below) == "*" && (process_.scope.definite_only || may_choose(process_.snippet.code.pattern)))
    return heap_.list({typed(somewhere_below(root))}, false);
  const Flow origin =
      process_.machine.record(EffectKind::eval, {std::string(runtime_.language())}, process_.scope);
  return heap_.list({typed(process_.machine.listed(root, std::move(selection), origin, process_.scope))},
                    false);
}

/// Each folder of a tree, with the names of its folders and of its files.
Object ResultMaker::walk() {
  return heap_.list({heap_.list({Object::of(somewhere_below(text(0))), {}, {}})}, false);
}

Object ResultMaker::typed(Value path) const {
  return {std::move(path), Shape::other, std::string(function_.type)};
}

}  // namespace seatbelt::languages

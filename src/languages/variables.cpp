#include "languages/variables.hpp"

namespace seatbelt::languages {

Object* Variables::find(std::string_view name) const {
  for (Frame* frame = current_; frame != nullptr; frame = frame->outer) {
    if (const auto found = frame->variables.find(name); found != frame->variables.end())
      return &found->second;
  }
  return nullptr;
}

void Variables::declare(std::string_view name, Object value) {
  if (current_->shared.contains(name)) return assign(name, std::move(value));
  store(*current_, name, std::move(value));
}

void Variables::assign(std::string_view name, Object value) {
  Frame* frame = current_;
  while (frame->outer != nullptr && !frame->variables.contains(name)) frame = frame->outer;
  store(*frame, name, std::move(value));
}

void Variables::store(Frame& frame, std::string_view name, Object value) {
  Object& variable = frame.variables.try_emplace(std::string(name), Object::nothing()).first->second;
  changes_.try_emplace(&variable, variable);
  variable = std::move(value);
}

}  // namespace seatbelt::languages

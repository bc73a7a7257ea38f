// One question to the configured model: by Anthropic's API, by OpenAI's, or through the user's program.
#pragma once

#include <string>
#include <string_view>

#include "classifier/classifier.hpp"
#include "classifier/evidence.hpp"
#include "classifier/http.hpp"

namespace seatbelt::classifier {

/// The stages differ only at the end of the prompt, so that a service can cache all that comes before.
struct Question {
  std::string_view system;
  const Evidence& evidence;
  std::string_view stage;
  std::string_view instruction;
  /// Thinking counts too.
  unsigned max_tokens = 0;
};

/// Returns the text of a complete answer, and adds its cost to `tokens`. Throws Failure.
std::string ask_model(const ClassifierSettings& settings, const Question& question, Deadline deadline,
                      const Host& host, TokenCounts& tokens);

/// Empty if there is none.
std::string key_of(const ClassifierSettings& settings, const Host& host);

}  // namespace seatbelt::classifier

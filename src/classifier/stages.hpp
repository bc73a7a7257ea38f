// The two stages of a review: their prompts, and the only answers that count.
#pragma once

#include "classifier/classifier.hpp"
#include "classifier/evidence.hpp"
#include "classifier/http.hpp"

namespace seatbelt::classifier {

/// A short screen and, if that flags the call, a reasoned verdict. The decision is `pass` or `deny`,
/// and the reason is the model's. Throws Failure.
Review run_stages(const ClassifierSettings& settings, const Evidence& evidence, Deadline deadline,
                  const Host& host);

/// Text from a model or a service, fit to be shown and stored.
std::string presentable(std::string_view text, const ClassifierSettings& settings, const Host& host);

}  // namespace seatbelt::classifier

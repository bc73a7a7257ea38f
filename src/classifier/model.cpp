#include "classifier/model.hpp"

#include <fmt/core.h>

#include "agents/json.hpp"
#include "classifier/failure.hpp"
#include "host/process.hpp"
#include "text/strings.hpp"

namespace seatbelt::classifier {
namespace {

/// Set for the user's program, which may be an agent whose own calls come back to the hook.
constexpr std::string_view kInsideClassifier = "SEATBELT_INSIDE_CLASSIFIER";
constexpr std::size_t kKeyBytes = 4'000;
constexpr std::size_t kAnswerBytes = 1U << 20U;

bool is_anthropic(const ClassifierSettings& settings) { return settings.api == "anthropic"; }

/// A maker's usual variable is read only for that maker's own address.
std::string key_variable(const ClassifierSettings& settings) {
  if (!settings.key_variable.empty() || !settings.url.empty()) return settings.key_variable;
  return is_anthropic(settings) ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY";
}

std::string endpoint(const ClassifierSettings& settings) {
  std::string_view base = settings.url;
  if (base.empty()) base = is_anthropic(settings) ? "https://api.anthropic.com" : "https://api.openai.com";
  while (base.ends_with('/')) base.remove_suffix(1);
  if (base.ends_with("/v1")) base.remove_suffix(3);
  return fmt::format("{}/v1/{}", base, is_anthropic(settings) ? "messages" : "chat/completions");
}

/// The address and the headers, once the settings are known to be safe.
HttpRequest request_for(const ClassifierSettings& settings, const Host& host) {
  HttpRequest request{endpoint(settings)};
  const bool is_plain = request.url.starts_with("http://");
  if (!is_plain && !request.url.starts_with("https://"))
    throw Failure("classifier.url must start with https:// or http://");
  if (settings.model.empty()) throw Failure("classifier.model is not set");
  if (is_anthropic(settings)) request.headers.emplace_back("anthropic-version: 2026-10-21");
  const std::string variable = key_variable(settings);
  if (variable.empty()) return request;
  const std::string key = key_of(settings, host);
  if (key.empty()) throw Failure(fmt::format("the variable {} is not set", variable));
  if (key.size() > kKeyBytes || printable(key) != key)
    throw Failure(fmt::format("the variable {} holds no usable key", variable));
  if (is_plain && !is_loopback(request.url))
    throw Failure("a key is sent over plain HTTP only to this machine; use https");
  request.headers.push_back("authorization: Bearer " + key);
  // Servers that follow the older versions of Anthropic's API look for it here.
  if (is_anthropic(settings) && !settings.url.empty()) request.headers.push_back("x-api-key: " + key);
  return request;
}

std::string whole_prompt(const Question& question) {
  return question.evidence.conversation + question.evidence.pending + std::string(question.instruction);
}

std::string anthropic_body(const std::string& model, const Question& question) {
  const auto cached = [](std::string_view text) {
    return fmt::format(R"({{"type":"text","text":{},"cache_control":{{"type":"ephemeral"}}}})",
                       json_quote(text));
  };
  return fmt::format(R"({{"model":{},"max_tokens":{},"system":[{}],)"
                     R"("messages":[{{"role":"user","content":[{},{},{{"type":"text","text":{}}}]}}]}})",
                     json_quote(model), question.max_tokens, cached(question.system),
                     cached(question.evidence.conversation), cached(question.evidence.pending),
                     json_quote(question.instruction));
}

std::string openai_body(const std::string& model, const Question& question) {
  return fmt::format(R"({{"model":{},"max_completion_tokens":{},)"
                     R"("messages":[{{"role":"system","content":{}}},{{"role":"user","content":{}}}]}})",
                     json_quote(model), question.max_tokens, json_quote(question.system),
                     json_quote(whole_prompt(question)));
}

std::uint64_t count(const Json& number) { return static_cast<std::uint64_t>(number.integer().value_or(0)); }

/// By either API's name for why the model stopped.
void require_complete(std::string_view reason) {
  if (has_word("refusal content_filter", reason)) throw Failure("the model refused to answer");
  if (has_word("max_tokens model_context_window_exceeded length", reason))
    throw Failure("its answer was cut off");
  if (!has_word("end_turn stop", reason)) throw Failure("its reply holds no finished answer");
}

std::string anthropic_answer(const Json& reply, TokenCounts& tokens) {
  const Json usage = reply["usage"];
  const std::uint64_t cached = count(usage["cache_read_input_tokens"]);
  tokens.input += count(usage["input_tokens"]) + count(usage["cache_creation_input_tokens"]) + cached;
  tokens.cached += cached;
  tokens.output += count(usage["output_tokens"]);
  require_complete(reply["stop_reason"].text_or_empty());
  std::string answer;
  for (const Json& block : reply["content"].elements()) {
    if (block["type"].text() == "text") answer += block["text"].text_or_empty();
  }
  return answer;
}

std::string openai_answer(const Json& reply, TokenCounts& tokens) {
  const Json usage = reply["usage"];
  tokens.input += count(usage["prompt_tokens"]);
  tokens.cached += count(usage["prompt_tokens_details"]["cached_tokens"]);
  tokens.output += count(usage["completion_tokens"]);
  const std::vector<Json> choices = reply["choices"].elements();
  const Json choice = choices.empty() ? Json() : choices.front();
  const bool refuses = !choice["message"]["refusal"].text_or_empty().empty();
  require_complete(refuses ? "refusal" : choice["finish_reason"].text_or_empty());
  return choice["message"]["content"].text_or_empty();
}

/// It starts in the home folder, so that no project's files or settings come into play.
std::string ask_program(const std::string& command, const Question& question, Deadline deadline,
                        const Host& host) {
  const ProcessResult result = run_process(
      {.arguments = {"/usr/bin/env", fmt::format("{}=1", kInsideClassifier), "/bin/sh", "-c", command},
       .input = fmt::format(R"({{"version":1,"stage":"{}","max_tokens":{},"system":{},"prompt":{}}})"
                            "\n",
                            question.stage, question.max_tokens, json_quote(question.system),
                            json_quote(whole_prompt(question))),
       .folder = host.home(),
       .time_limit = time_until(deadline),
       .max_output_bytes = kAnswerBytes});
  if (result.timed_out) throw Failure("classifier.command did not answer in time", kOutagePause);
  if (!result.succeeded())
    throw Failure(fmt::format("classifier.command ended with status {}", result.status), kOutagePause);
  return result.out;
}

}  // namespace

std::string key_of(const ClassifierSettings& settings, const Host& host) {
  return std::string(trim(host.variable(key_variable(settings)).value_or("")));
}

std::string ask_model(const ClassifierSettings& settings, const Question& question, Deadline deadline,
                      const Host& host, TokenCounts& tokens) {
  if (host.variable(kInsideClassifier)) throw Failure("the call comes from the classifier's own program");
  if (!settings.command.empty()) return ask_program(settings.command, question, deadline, host);
  if (settings.api.empty()) throw Failure("classifier.api is not set");
  HttpRequest request = request_for(settings, host);
  request.body = is_anthropic(settings) ? anthropic_body(settings.model, question)
                                        : openai_body(settings.model, question);
  const Json reply = Json::parse_or_nothing(post_json(request, deadline));
  if (!reply) throw Failure("its reply is not JSON", kOutagePause);
  return is_anthropic(settings) ? anthropic_answer(reply, tokens) : openai_answer(reply, tokens);
}

}  // namespace seatbelt::classifier

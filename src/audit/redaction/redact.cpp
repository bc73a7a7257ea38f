#include "audit/redaction/redact.hpp"

#include <algorithm>
#include <array>

namespace seatbelt {

std::string redact(std::string_view text) {
  std::vector<Span> secrets;
  find_shaped_secrets(text, secrets);
  find_named_secrets(text, secrets);
  std::sort(secrets.begin(), secrets.end(), [](Span a, Span b) { return a.begin < b.begin; });
  std::string redacted;
  std::size_t done = 0;
  for (const Span secret : secrets) {
    if (secret.empty()) continue;
    if (secret.begin > done || done == 0) redacted.append(text, done, secret.begin - done).append(kRedacted);
    done = std::max<std::size_t>(done, secret.end);
  }
  return redacted.append(text, done);
}

std::string redact_start(std::string_view text, std::size_t bytes) {
  if (text.size() > bytes) text = text.substr(0, text.substr(0, bytes).find_last_of(kBlanks) + 1);
  return redact(text);
}

namespace {

// Secrets that are known by their shape.

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_base64(char c) { return is_alphanumeric(c) || c == '+' || c == '/'; }

struct TokenShape {
  std::string_view prefix;
  /// What may follow it beside letters and digits, and how much must.
  std::string_view punctuation;
  std::size_t shortest = 0;
};

constexpr TokenShape kTokens[] = {
    // GitHub
    {"ghp_", "_", 20},
    {"gho_", "_", 20},
    {"ghu_", "_", 20},
    {"ghs_", "_", 20},
    {"ghr_", "_", 20},
    {"github_pat_", "_", 20},
    // GitLab
    {"glpat-", "_-.", 16},
    {"gldt-", "_-.", 16},
    {"glrt-", "_-.", 16},
    {"glptt-", "_-", 16},
    {"gloas-", "_-", 16},
    {"glcbt-", "_-.", 16},
    {"glft-", "_-", 16},
    {"glagent-", "_-", 16},
    // AWS
    {"AKIA", "", 16},
    {"ASIA", "", 16},
    {"IQoJb3JpZ2lu", "+/=", 40},
    {"FwoGZXIvYXdz", "+/=", 40},
    // Google
    {"AIza", "_-", 30},
    {"ya29.", "_-.", 20},
    {"GOCSPX-", "_-", 20},
    {"1//0", "_-", 40},
    // Slack
    {"xoxb-", "-", 10},
    {"xoxp-", "-", 10},
    {"xoxa-", "-", 10},
    {"xoxr-", "-", 10},
    {"xoxs-", "-", 10},
    {"xoxc-", "-", 10},
    {"xoxe-", "-", 10},
    {"xapp-", "-", 20},
    // Stripe
    {"sk_live_", "", 10},
    {"sk_test_", "", 10},
    {"rk_live_", "", 10},
    {"rk_test_", "", 10},
    {"whsec_", "+/=", 20},
    // OpenAI and Anthropic
    {"sk-proj-", "_-", 20},
    {"sk-svcacct-", "_-", 20},
    {"sk-admin-", "_-", 20},
    {"sk-ant-", "_-", 20},
    {"sk-", "", 20},
    // Vault
    {"hvs.", "_-", 20},
    {"hvb.", "_-", 20},
    // npm, PyPI and Hugging Face
    {"npm_", "", 30},
    {"pypi-AgE", "_-", 40},
    {"hf_", "", 30}};

/// For each letter, a bit for each character that follows it in some prefix. Most text stops here.
constexpr auto kTokenStarts = [] {
  std::array<std::uint64_t, 128> starts{};
  for (const TokenShape& token : kTokens) {
    starts[static_cast<unsigned char>(token.prefix[0])] |= std::uint64_t{1} << (token.prefix[1] % 64);
  }
  return starts;
}();

/// Whether a word may start here: also after `\n`, `%3D` or `-p`.
bool starts_word(std::string_view text, std::size_t at) {
  const auto before = [&](std::size_t back) { return at >= back ? text[at - back] : ' '; };
  return !is_alphanumeric(before(1)) || before(2) == '\\' || before(3) == '%' ||
         (before(2) == '-' && before(3) == ' ');
}

// Each of these returns the length of the secret that starts the text, or 0.

std::size_t provider_token(std::string_view text, bool at_word_start) {
  const auto first = static_cast<unsigned char>(text[0]);
  const auto second = static_cast<unsigned char>(text.size() > 1 ? text[1] : 0);
  if (first >= kTokenStarts.size() || (kTokenStarts[first] >> (second % 64) & 1U) == 0) return 0;
  for (const TokenShape& token : kTokens) {
    // `sk-` also ends ordinary words, as in `task-` and a hash.
    if (!text.starts_with(token.prefix) || (token.prefix.starts_with("sk-") && !at_word_start)) continue;
    const auto fits = [&](char c) { return is_alphanumeric(c) || contains(token.punctuation, c); };
    const std::size_t end = end_of_run(text, token.prefix.size(), fits);
    if (end - token.prefix.size() >= token.shortest) return end;
  }
  return 0;
}

std::size_t web_token(std::string_view text) {
  constexpr std::size_t kShortest = 24;
  const std::string_view token =
      text.substr(0, end_of_run(text, 0, [](char c) { return is_token_char(c) || c == '.'; }));
  return token.size() >= kShortest && std::count(token.begin(), token.end(), '.') >= 2 ? token.size() : 0;
}

/// An AWS secret key has no prefix. Unlike a path or a hash, it keeps switching between kinds of character.
std::size_t bare_aws_key(std::string_view text) {
  constexpr std::size_t kLength = 40;
  const std::string_view key = text.substr(0, end_of_run(text.substr(0, kLength + 1), 0, is_base64));
  if (key.size() != kLength) return 0;
  const auto kind_of = [](char c) { return is_upper(c) ? 'A' : is_letter(c) ? 'a' : '0'; };
  std::size_t switches = 0;
  // In a name written in camel case, a capital is followed by a small letter.
  std::size_t unlike_words = 0;
  for (std::size_t at = 1; at < kLength; ++at) {
    if (kind_of(key[at]) != kind_of(key[at - 1])) ++switches;
    if (is_digit(key[at]) || (is_upper(key[at - 1]) && kind_of(key[at]) != 'a')) ++unlike_words;
  }
  const auto capitals = std::ranges::count_if(key, is_upper);
  const bool has_both_cases = capitals >= 7 && std::ranges::count_if(key, is_letter) - capitals >= 5;
  const bool is_random = switches >= 14 && unlike_words >= 4 && has_both_cases;
  return is_random && std::ranges::count(key, '/') <= 4 ? kLength : 0;
}

/// `at` is just after `://`.
Span url_secret(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongestAuthority = 1024;
  constexpr std::size_t kShortestToken = 20;
  constexpr std::string_view kWebhook = "hooks.slack.com/services/";
  std::string_view url = text.substr(at, kLongestAuthority);
  url = url.substr(0, url.find_first_of(" \t\r\n\"'`"));
  if (url.starts_with(kWebhook))
    return span_between(at + kWebhook.size(), at + end_of_run(url, kWebhook.size(), is_base64));

  const std::size_t colon = url.substr(0, url.find_first_of("/?#[")).find(':');
  // What follows a colon is a port, or a password, which people do not always escape.
  const std::size_t after_digits = colon == url.npos ? 0 : end_of_run(url, colon + 1, is_digit);
  const bool has_password = colon != url.npos && !url.substr(after_digits).starts_with('/');
  const std::size_t first_sign = has_password ? url.find('@', colon) : 0;
  const std::size_t sign = url.substr(0, url.find_first_of("/?#", first_sign)).rfind('@');
  if (sign == url.npos) return {};
  const std::string_view user = url.substr(0, std::min(colon, sign));
  const bool user_is_token = user.size() >= kShortestToken && std::ranges::all_of(user, is_token_char);
  const std::size_t start = user_is_token ? 0 : std::min(user.size() + 1, sign);
  const std::string_view secret = url.substr(start, sign - start);
  return secret.starts_with('$') || contains(secret, "$(") ? Span{} : span_between(at + start, at + sign);
}

/// Adds the lines of the key that starts at `at`, but not the quotes or commands between them, and
/// returns where it ends.
std::size_t add_private_key(std::string_view text, std::size_t at, std::vector<Span>& found) {
  const std::size_t end = std::min(text.find("-----END", at), text.size());
  const std::size_t shortest = end < text.size() ? 16 : 40;
  const std::string_view body = text.substr(0, end);
  const auto skip_breaks = [&](std::size_t from) {
    while (from < end && (contains(kBlanks, body[from]) || body[from] == '\\'))
      from += body[from] == '\\' ? 2 : 1;
    return from;
  };
  bool continues = false;
  for (at = skip_breaks(at); at < end;) {
    const std::size_t line_end = end_of_run(body, at, [](char c) { return is_base64(c) || c == '='; });
    const std::size_t next = skip_breaks(std::max(line_end, at + 1));
    const bool is_last = line_end > at && (body[line_end - 1] == '=' || (next >= end && end < text.size()));
    const bool is_key = line_end - at >= shortest || is_last;
    if (is_key) found.push_back(span_between(continues ? found.back().end : at, line_end));
    continues = is_key;
    at = next;
  }
  return end;
}

}  // namespace

void find_shaped_secrets(std::string_view text, std::vector<Span>& found) {
  constexpr std::string_view kKeyTitle = "PRIVATE KEY";
  // No key or JWT starts before these, so no stretch of text is tried twice.
  std::size_t key_end = 0;
  std::size_t web_token_end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("://")) found.push_back(url_secret(text, at + 3));
    if (at >= key_end && rest.starts_with("-----BEGIN ")) {
      const std::size_t title = rest.substr(0, 48).find(kKeyTitle);
      if (title != rest.npos) key_end = add_private_key(text, at + title + kKeyTitle.size(), found);
    }
    std::size_t length = provider_token(rest, starts_word(text, at));
    if (length == 0 && at >= web_token_end && rest.starts_with("eyJ")) {
      length = web_token(rest);
      web_token_end = end_of_run(text, at, is_token_char);
    }
    if (length == 0 && (at == 0 || !is_base64(text[at - 1]))) length = bare_aws_key(rest);
    if (length > 0) found.push_back(span_between(at, at + length));
    at += std::max<std::size_t>(length, 1);
  }
}

}  // namespace seatbelt

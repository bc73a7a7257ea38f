// Which names of variables, options and fields stand for a secret.
#include <string>

#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// These also end longer words, as in PGPASSWORD.
constexpr std::string_view kSecretEndings[] = {"password", "passwd", "passphrase",
                                               "secret",   "token",  "apikey"};
/// As the last word of a name.
constexpr std::string_view kCertainWords = "authorization bearer cookie sshpass";
constexpr std::string_view kLikelyWords = "pass auth credential credentials creds";
/// As the last of several words: PWD alone is the working folder.
constexpr std::string_view kLikelyAfterOthers = "key pwd pw pat";
/// A name that ends in one of these says something about a secret, but does not hold it.
constexpr std::string_view kAboutSecrets =
    "file path dir name id arn url uri endpoint type stdin env var length len size count limit budget "
    "usage ttl expiry expires timeout prompt policy helper command format";
/// A key after one of these words is no secret.
constexpr std::string_view kOrdinaryKeys = "sort primary foreign public pub cache partition hash row hot by";

/// `clientSecret`, `CLIENT_SECRET` and `--client-secret` all give `client secret`.
std::string words_of(std::string_view name) {
  std::string words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_hump = at > 0 && name[at] != lower(name[at]) && name[at - 1] >= 'a';
    if (is_hump) words += ' ';
    words += is_letter(name[at]) ? lower(name[at]) : ' ';
  }
  return words;
}

}  // namespace

Secrecy secrecy_of(std::string_view name) {
  const std::string spaced = words_of(name);
  const auto words = split_words(spaced);
  if (words.empty() || words.front() == "no" || has_word(kAboutSecrets, words.back())) return Secrecy::none;
  for (const std::string_view word : words) {
    for (const std::string_view ending : kSecretEndings) {
      if (word.ends_with(ending)) return Secrecy::certain;
    }
  }
  if (has_word(kCertainWords, words.back())) return Secrecy::certain;
  if (has_word(kLikelyWords, words.back()) || name == "KEY" || name == "Pwd") return Secrecy::likely;
  const bool is_qualified = words.size() > 1 && !has_word(kOrdinaryKeys, words[words.size() - 2]);
  return is_qualified && has_word(kLikelyAfterOthers, words.back()) ? Secrecy::likely : Secrecy::none;
}

}  // namespace seatbelt

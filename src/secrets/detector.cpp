#include "secrets/detector.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/decode.hpp"
#include "base/glob.hpp"
#include "secrets/randomness.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kShortestPassword = 8, kShortestKey = 16, kShortestHexKey = 20, kLongestValue = 1024,
                      kLongestName = 80;

constexpr Trigram kOption = trigram_of(" --");

constexpr bool is_quote(char c) { return c == '"' || c == '\'' || c == '`'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_in_word(char c) { return c != ' ' && c != '\n' && c != '\r' && c != '\t' && !is_quote(c); }

/// `clientSecret`, `CLIENT_SECRET` and `--client-secret` all give `client_secret`.
std::string snake_case(std::string_view name) {
  std::string words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!is_letter(name[at])) continue;
    const bool starts_word =
        at > 0 && (!is_letter(name[at - 1]) || (is_upper(name[at]) && !is_upper(name[at - 1])));
    if (starts_word && !words.empty()) words += '_';
    words += lower(name[at]);
  }
  return words;
}

/// It is filled in later, or says where the secret is.
bool is_reference(std::string_view value) {
  const auto has = [&](std::string_view part) { return contains(value, part); };
  const bool is_variable =
      value.starts_with('$') && is_identifier(value.substr(1)) && !looks_random(value, 8);
  const bool is_path = (value.starts_with('/') && !has_random_part(value)) || value.starts_with("./") ||
                       value.starts_with("../") || value.starts_with("~/");
  const bool is_bracketed =
      value.size() > 1 && contains("<{[(%", value.front()) && contains(">}])%s", value.back());
  return is_variable || is_path || is_bracketed ||
         std::ranges::any_of(std::array{"${", "$(", "{{", "#{", "://", "...", "…", "***"}, has);
}

/// A word with digits and a capital or a sign, as people choose them.
bool looks_like_password(std::string_view value) {
  if (value.size() < kShortestPassword || std::ranges::none_of(value, is_digit) || contains(value, ' '))
    return false;
  const Composition parts = composition_of(value);
  const bool has_sign = value.find_first_of("!@#$%^&*?") != value.npos;
  return parts.letters() >= 3 && (has_sign || (parts.capitals > 0 && parts.small_letters > 0));
}

}  // namespace

Span url_secret(std::string_view text, std::size_t at) {
  std::string_view url = text.substr(at, kLongestValue);
  url = url.substr(0, end_of_run(url, 0, is_in_word));
  if (!contains(url, '@')) return {};
  const std::size_t colon = url.substr(0, url.find_first_of("/?#[")).find(':');
  // What follows a colon is a port, or a password, which people do not always escape.
  const std::size_t after_digits = colon == url.npos ? 0 : end_of_run(url, colon + 1, is_digit);
  const bool has_password = colon != url.npos && !url.substr(after_digits).starts_with('/');
  const std::string_view before_query = url.substr(0, url.find('?', has_password ? url.find('@', colon) : 0));
  const std::size_t sign = (has_password ? before_query : url.substr(0, url.find_first_of("/?#"))).rfind('@');
  if (sign == url.npos || (has_password && sign < colon && !looks_random(url.substr(0, sign), kShortestKey)))
    return {};
  const std::string_view user = url.substr(0, std::min(colon, sign));
  const std::size_t start = looks_random(user, 20) ? 0 : std::min(user.size() + 1, sign);
  return span_between(at + start, at + sign);
}

/// One pass over one text.
class Detector::Scan {
 public:
  enum class Reach : std::uint8_t { likely_tokens, tokens, credentials };

  Scan(const Detector& detector, std::string_view text, Reach reach)
      : detector_(detector),
        text_(text),
        only_tokens_(reach != Reach::credentials),
        takes_examples_(reach == Reach::likely_tokens) {}

  std::vector<Credential> run() {
    if (text_.size() < (only_tokens_ ? kShortestKey : kTrigramBytes)) return {};
    detector_.prepare();
    const auto& filter = detector_.filter_;
    const std::string_view text = text_;
    Trigram trigram = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      trigram = next_trigram(trigram, c);
      if (filter[slot_of(trigram)]) [[unlikely]]
        try_trigram(trigram, at + 1);
      // One comparison passes over nearly all characters.
      if (c >= ':' && c <= '>' && c != ';' && c != '<' && !only_tokens_) [[unlikely]]
        try_sign(at);
    }
    std::ranges::stable_sort(
        found_, {}, [](const Credential& one) { return std::pair(one.span.begin, one.shape == nullptr); });
    return std::move(found_);
  }

 private:
  char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\n'; }

  void try_trigram(Trigram trigram, std::size_t end) {
    const std::string_view before = text_.substr(0, end);
    for (const Policy::Part& part : detector_.policy_.parts) {
      const auto& [trigrams, shapes] = part.unit->tokens;
      for (const Trigram& same : std::ranges::equal_range(trigrams.begin(), trigrams.end(), trigram)) {
        const TokenShape& shape = shapes[static_cast<std::size_t>(&same - trigrams.begin())];
        if (before.ends_with(shape.anchor)) try_shape(shape, end);
      }
    }
    for (const std::string_view header : detector_.key_headers_) {
      const std::string_view start = header.substr(0, header.find('*'));
      if (end >= key_end_ && before.ends_with(start)) try_key(header, end - start.size());
    }
    if (only_tokens_) return;
    if (trigram == kOption) try_option(end - 1);
    for (auto [known, last] = detector_.values_.equal_range(trigram); known != last; ++known) {
      if (before.ends_with(known->second.text)) try_value(known->second, end);
    }
  }

  /// Names such as `re_compile_fastmap_iter` fit some shapes too.
  bool may_be_token(std::string_view text) const {
    constexpr std::size_t kLeastRandom = 9, kLeastSwitches = 5;
    const Composition parts = composition_of(text);
    if (parts.small_letters <= 1 && !contains(text, '_'))
      return parts.switches + parts.capitals >= kLeastRandom;
    if (parts.switches >= kLeastSwitches ||
        (takes_examples_ && parts.capitals > 1 && parts.small_letters > 1))
      return true;
    const bool is_mixed = parts.digits > 0 || (parts.capitals > 0 && parts.small_letters > 0);
    return parts.outside_words() >= kLeastRandom && (is_mixed || takes_examples_) &&
           parts.in_words <= 4 * parts.outside_words();
  }

  void try_shape(const TokenShape& shape, std::size_t anchor_end) {
    constexpr std::size_t kReach = 48;
    const std::size_t near = anchor_end - std::min(anchor_end, kReach);
    const std::string_view around = text_.substr(near, anchor_end - near + kReach);
    const std::size_t from = start_of_run(around, anchor_end - near, is_in_word);
    const std::string_view part =
        around.substr(from, end_of_run(around, anchor_end - near, is_in_word) - from);
    const std::size_t inner = start_of_run(around, anchor_end - near, is_alphanumeric);
    if (part.size() < kShortestKey ||
        !(may_be_token(part) ||
          may_be_token(around.substr(inner, end_of_run(around, inner, is_alphanumeric) - inner))))
      return;
    std::size_t& searched = searched_[&shape];
    if (anchor_end <= searched) return;

    auto& expression = detector_.compiled_[&shape];
    if (!expression) expression = shape.compile();
    const std::size_t begin = start_of_run(text_, anchor_end, is_in_word);
    searched = end_of_run(text_, anchor_end, is_in_word);
    const re2::StringPiece word(text_.data() + begin, searched - begin);
    std::array<re2::StringPiece, 3> groups;
    for (std::size_t next = 0;
         expression->Match(word, next, word.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
      const re2::StringPiece secret = groups[groups[2].empty() ? 1 : 2];
      const auto start = static_cast<std::size_t>(secret.data() - text_.data());
      const std::string_view token = text_.substr(start, secret.size());
      if (may_be_token(token) && (takes_examples_ || !detector_.is_example(token)))
        found_.push_back({span_between(start, start + token.size()), shape.kind, &shape});
      next = std::max(next + 1, static_cast<std::size_t>(groups[1].end() - word.data()));
    }
  }

  /// Adds the lines of the key, but not what stands between them, such as quotes or line numbers.
  void try_key(std::string_view header, std::size_t start) {
    constexpr std::size_t kLongestHeader = 64, kLongestGap = 256, kShortestLine = 32;
    if (!glob_match(std::string(header) + '*', text_.substr(start, kLongestHeader))) return;
    const auto skip_breaks = [&](std::size_t from) {
      while (from < text_.size() && (contains(kBlanks, text_[from]) || text_[from] == '\\'))
        from += text_[from] == '\\' ? 2 : 1;
      return std::min(from, text_.size());
    };
    bool has_begun = false, continues = false;
    key_end_ = start;
    for (std::size_t next = start + 1; next < std::min(text_.size(), key_end_ + kLongestGap);) {
      if (text_.substr(next).starts_with("-----END")) break;
      const std::size_t line = next;
      const std::size_t end = end_of_run(text_, line, [](char c) { return is_base64(c) || c == '='; });
      next = skip_breaks(std::max(end, line + 1));
      const std::string_view closing = text_.substr(next, kLongestHeader);
      const bool is_last =
          has_begun && end > line && (text_[end - 1] == '=' || closing.starts_with("-----END"));
      const bool is_key = is_last || (end - line >= kShortestLine &&
                                      composition_of(text_.substr(line, end - line)).switches > 2);
      if (is_key && continues) found_.back().span.end = static_cast<std::uint32_t>(end);
      if (is_key && !continues) found_.push_back({span_between(line, end), kPrivateKey});
      if (is_key) key_end_ = end;
      has_begun = has_begun || is_key;
      continues = is_key;
    }
  }

  /// A short value could be part of another word by chance.
  void try_value(const KnownValue& known, std::size_t end) {
    const std::size_t start = end - known.text.size();
    const bool stands_alone = (start == 0 || !is_alphanumeric(text_[start - 1])) && !is_alphanumeric(at(end));
    if (stands_alone || known.text.size() > kShortestPassword)
      found_.push_back({span_between(start, end), known.kind});
  }

  /// `--password VALUE`, as in a list of processes.
  void try_option(std::size_t dash) {
    const std::size_t end = end_of_run(text_.substr(0, dash + kLongestName), dash, is_token_char);
    if (at(end) == ' ') try_sign(end);
  }

  /// `=`, `:`, or the end of `=>` or of an XML tag.
  void try_sign(std::size_t sign) {
    if (at(sign + 1) == '/' && at(sign + 2) == '/' && text_[sign] == ':') {
      const Span secret = url_secret(text_, sign + 3);
      if (!secret.empty() && detector_.is_worth_hiding(secret.of(text_)))
        found_.push_back({secret, kind_of(Secrecy::password)});
      return;
    }
    // Most signs in code belong to `::`, `==` or `->`, and `:=` and `=>` count at their end.
    const char after = at(sign + 1), before = sign > 0 ? text_[sign - 1] : ':';
    if (after == ':' || after == '=' || after == '>' || after == '\n' || before == text_[sign] ||
        before == '-')
      return;
    std::size_t start = end_of_run(text_, sign + 1, is_space);
    if (at(start) == '\\' && is_quote(at(start + 1))) ++start;
    const char quote = is_quote(at(start)) ? text_[start++] : '\0';
    for (const std::string_view scheme : {"Bearer ", "Basic ", "token ", "Token "}) {
      if (at(start) == scheme[0] && text_.substr(start).starts_with(scheme)) start += scheme.size();
    }
    const std::string_view rest = text_.substr(std::min(start, text_.size()), kLongestValue);
    const auto is_in_value = [&](char c) {
      return static_cast<unsigned char>(c) >= ' ' && c != '\\' &&
             (quote != '\0' ? c != quote : is_in_word(c) && c != ',' && c != ';' && c != '&' && c != '<');
    };
    // A value is judged by its start in ASCII, and hidden whole.
    const std::string_view value =
        rest.substr(0, end_of_run(rest, 0, [&](char c) { return is_plain_ascii(c) && is_in_value(c); }));
    const std::string_view name = value.size() < kShortestPassword ? "" : name_before(sign);
    if (!name.empty() && may_be_made(value, quote != '\0') && is_literal_secret(name, value, quote != '\0'))
      found_.push_back({span_between(start, start + end_of_run(rest, value.size(), is_in_value)),
                        kind_of(detector_.secrecy_of(name))});
  }

  /// A quick test that spares most values the look at their name.
  static bool may_be_made(std::string_view value, bool is_quoted) {
    if (!is_quoted && std::ranges::any_of(value, [](char c) {
          return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}';
        }))
      return false;
    // Without a digit or a capital, only a long run of letters looks random.
    const bool is_plain = std::ranges::none_of(value, [](char c) { return is_digit(c) || is_upper(c); });
    if (is_plain && (value.size() < kShortestKey || value.find_first_of("_. ") != value.npos)) return false;
    return looks_like_password(value) || looks_random(value, kShortestPassword + 4);
  }

  /// Passes over what may stand between, as in `"token" :=`, `env["TOKEN"] =` and `token: str =`.
  std::string_view name_before(std::size_t sign) const {
    const std::size_t floor = sign - std::min(sign, kLongestName);
    const std::string_view line = text_.substr(floor, sign - floor);
    const auto is_between = [](char c) { return is_space(c) || is_quote(c) || c == ']' || c == '\\'; };
    std::size_t end =
        line.size() - (line.ends_with(text_[sign] == '>' ? '=' : ':') && text_[sign] != ':' ? 1 : 0);
    end = start_of_run(line, end, is_between);
    std::size_t begin = start_of_run(line, end, is_token_char);
    if (text_[sign] == '>' && !line.ends_with('=') && (begin == 0 || line[begin - 1] != '<')) return {};
    const std::size_t colon = start_of_run(line, begin, [](char c) { return is_space(c) || c == '&'; });
    if (text_[sign] == '=' && colon > 0 && line[colon - 1] == ':' &&
        has_word("str string String", line.substr(begin, end - begin))) {
      end = colon - 1;
      begin = start_of_run(line, end, is_token_char);
    }
    return line.substr(begin, end - begin);
  }

  bool is_literal_secret(std::string_view name, std::string_view value, bool is_quoted) const {
    const auto [known, is_new] = names_.try_emplace(name);
    if (is_new) known->second = detector_.secrecy_of(name);
    if (known->second < Secrecy::certain) return false;
    const bool fits =
        known->second == Secrecy::password ||
        (looks_random(value, is_hash(value) ? kShortestHexKey : kShortestKey) && !contains(value, ' '));
    // `password = sha256Digest` and `token: config.oauth2Token` name other values.
    const bool is_name = !is_quoted && !has_random_part(value) &&
                         std::ranges::all_of(split(value, '.'), is_identifier) && !is_upper(value.front());
    return fits && !is_name && !is_reference(value) && !detector_.is_example(value) &&
           !detector_.policy_.has_name("secrets.stand-ins", lower(value));
  }

  const Detector& detector_;
  std::string_view text_;
  bool only_tokens_, takes_examples_;
  std::vector<Credential> found_;
  /// No stretch of text is tried twice for a key, or for one shape.
  std::size_t key_end_ = 0;
  std::map<const TokenShape*, std::size_t> searched_;
  mutable std::map<std::string_view, Secrecy> names_;
};

void Detector::prepare() const {
  if (std::exchange(is_prepared_, true)) return;
  filter_[slot_of(kOption)] = true;
  for (const Policy::Part& part : policy_.parts) {
    for (const Trigram trigram : part.unit->tokens.trigrams) filter_[slot_of(trigram)] = true;
  }
  for (const Target* header : policy_.members_of("secrets.key-headers")) {
    const std::string_view start = header->text.view().substr(0, header->text.view().find('*'));
    if (start.size() < kTrigramBytes) continue;
    key_headers_.push_back(header->text);
    filter_[slot_of(trigram_of(start))] = true;
  }
}

void Detector::add_value(std::string_view value, std::string_view kind) {
  if (value.size() < kTrigramBytes) return;
  const Trigram trigram = trigram_of(value);
  for (auto [known, last] = values_.equal_range(trigram); known != last; ++known) {
    if (known->second.text == value) return;
  }
  values_.emplace(trigram, KnownValue{std::string(value), kind});
  filter_[slot_of(trigram)] = true;
}

std::vector<Credential> Detector::tokens(std::string_view text) const {
  return Scan(*this, text, Scan::Reach::tokens).run();
}

std::vector<Credential> Detector::likely_tokens(std::string_view text) const {
  return Scan(*this, text, Scan::Reach::likely_tokens).run();
}

std::vector<Credential> Detector::credentials(std::string_view text) const {
  return Scan(*this, text, Scan::Reach::credentials).run();
}

bool Detector::may_end_in_key(std::string_view text) const {
  constexpr std::size_t kLongestKey = 16U << 10U;
  prepare();
  text.remove_prefix(text.size() - std::min(text.size(), kLongestKey));
  return std::ranges::any_of(key_headers_, [&](std::string_view header) {
    return contains(text, header.substr(0, header.find('*')));
  });
}

Secrecy Detector::secrecy_of(std::string_view name) const {
  const std::string words = snake_case(name);
  const auto is_in = [&](std::string_view set, std::string_view text) { return policy_.has_name(set, text); };
  Secrecy found = is_in("secrets.variables", name) ? Secrecy::certain : Secrecy::none;
  // `API_KEY_PROD` is an `API_KEY`.
  for (std::string_view start = words; !start.empty() && found < Secrecy::password;) {
    if (is_in("secrets.fields", start))
      found = is_in("secrets.passwords", start) ? Secrecy::password : Secrecy::certain;
    start = start.substr(0, contains(start, '_') ? start.rfind('_') : 0);
  }
  if (found == Secrecy::none && is_in("secrets.possible-fields", words)) found = Secrecy::possible;
  return found != Secrecy::none && is_in("secrets.other-fields", words) ? Secrecy::none : found;
}

bool Detector::is_example(std::string_view value) const {
  return policy_.has_name("secrets.examples", lower(value));
}

bool Detector::is_worth_hiding(std::string_view value) const {
  constexpr std::size_t kShortest = 6, kShortestPhrase = 16;
  if (value.size() < kShortest) return false;
  const bool is_made = looks_random(value, kShortestPassword) || looks_like_password(value);
  const bool is_chosen = value.size() >= kShortestPhrase ||
                         (std::ranges::any_of(value, is_digit) && std::ranges::any_of(value, is_letter));
  return (is_made || is_chosen) && !is_reference(value) && !is_example(value) &&
         (is_made || !policy_.has_name("secrets.stand-ins", lower(value)));
}

}  // namespace seatbelt

#include "secrets/detector.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "base/cursor.hpp"
#include "host/memory_host.hpp"
#include "secrets/redact.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/secrets.hpp"

namespace seatbelt::testing {
namespace {

/// Draws texts that fit an expression, of the kinds that stdlib/tokens.seatbelt has.
class Sampler {
 public:
  std::string of(std::string_view expression) {
    std::vector<std::string> choices(1);
    for (Cursor cursor{expression}; !cursor.done();) {
      if (cursor.skip("|")) choices.emplace_back();
      const std::string_view start = cursor.rest;
      contains("[(", cursor.peek()) ? cursor.take_delimited() : cursor.take(cursor.peek() == '\\' ? 2 : 1);
      const std::string_view atom = cursor.taken_since(start);
      for (auto left = repeats(cursor); left > 0; --left) choices.back() += of_atom(atom);
    }
    return choices[random_() % choices.size()];
  }

 private:
  static long long repeats(Cursor& cursor) {
    if (cursor.skip("*") || cursor.skip("?")) return 0;
    if (cursor.skip("+")) return 12;
    if (cursor.peek() != '{') return 1;
    const auto bounds = split(cursor.take_delimited(), ',');
    return parse_integer(bounds.back()).value_or(std::max(*parse_integer(bounds.front()), 24LL));
  }

  std::string of_atom(std::string_view atom) {
    if (atom.size() <= 2) return {atom.back()};
    const std::string_view inside = atom.substr(1, atom.size() - 2);
    if (atom[0] == '(') return of(inside.substr(inside.starts_with("?:") ? 2 : 0));
    std::string members;
    for (std::size_t at = 0; at < inside.size(); ++at) {
      const bool is_range = at + 2 < inside.size() && inside[at + 1] == '-';
      for (char c = inside[at]; c <= inside[is_range ? at + 2 : at]; ++c) members += c;
      at += is_range ? 2 : 0;
    }
    return {members[random_() % members.size()]};
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

struct Detecting {
  std::string shown(std::string_view text) const {
    std::set<std::string_view> kinds;
    return with_placeholders(text, detector, kinds).value_or(std::string(text));
  }

  Policy policy = builtin_policy();
  Detector detector{policy};
};

TEST_CASE_METHOD(Detecting, "a random token of each shape is found, wherever it stands") {
  constexpr std::array kBefore{"", "key_id=", "\"", "\x1b[1m", "a\\n", "https://example.com/?a="};
  Sampler sampler;
  std::size_t drawn = 0;
  std::vector<std::string> missed;
  for (const TokenShape& shape : policy.parts.front().unit->tokens.shapes) {
    for (std::size_t round = 0; round < 10 * kBefore.size(); ++round, ++drawn) {
      const std::string text = kBefore[round % kBefore.size()] + sampler.of(shape.expression);
      if (detector.tokens(text).empty()) missed.push_back(text);
    }
  }
  INFO(join(missed, "\n"));
  CHECK(drawn > 10'000);
  // One may spell words by chance.
  CHECK(missed.size() <= drawn / 1000);
}

TEST_CASE_METHOD(Detecting, "output loses its credentials, and keeps the text around them") {
  const std::pair<std::string_view, std::string_view> rows[] = {
      {"password: @@\nuser: app", "password"},
      {R"({"clientSecret":"@@","id":1})", "credential"},
      {"export API_KEY_PROD='@@'", "credential"},
      {"token: str = \"@@\"", "credential"},
      {"<password>@@</password>", "password"},
      {"'secret' => '@@',", "credential"},
      {"postgres://app:@@@db.example.com/shop", "password"},
      {"> Authorization: Bearer @@\r\n", "credential"},
      {"root 12 mysqld --password @@ --port 1", "password"}};
  for (const auto& [text, kind] : rows) {
    CHECK(shown(replace_all(text, "@@", made_up(20))) ==
          replace_all(text, "@@", "[seatbelt-redacted:" + std::string(kind) + "]"));
  }
  CHECK(shown("password: " + made_up(20) + "\u00e9" + made_up(6) + " next") ==
        "password: [seatbelt-redacted:password] next");
  const std::string key = made_up_key();
  CHECK(shown(key) == key.substr(0, key.find('\n')) + "\n[seatbelt-redacted:private-key]" +
                          key.substr(key.rfind("\n-----END")));
}

TEST_CASE_METHOD(Detecting, "ordinary values, examples and code that names a password stay") {
  for (const std::string text :
       {"PORT=3000\nDEBUG=true\nPOSTGRES_PASSWORD=postgres", "DATABASE_URL=postgres://localhost:5432/app",
        "postgres://postgres:postgres@localhost/app", "password = request.form['password']",
        "token: ${{ secrets.GITHUB_TOKEN }}", "api_key = \"your-api-key-here\"", "AKIAIOSFODNN7EXAMPLE",
        "const passwordHash = await bcrypt.hash(password, 10)", "re_compile_fastmap_iterator_state",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b", "nextPageToken: CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
        R"("Gateway::ApiKey": "48205d4ffd7feba3")"})
    CHECK(shown(text) == text);
}

TEST_CASE_METHOD(Detecting, "a known value is hidden anywhere, but a short one not inside a word") {
  detector.add_value("plum42", "password");
  detector.add_value("correct horse battery", "password");
  CHECK(shown("a plum42, plum421") == "a [seatbelt-redacted:password], plum421");
  CHECK(shown("xcorrect horse batteryx") == "x[seatbelt-redacted:password]x");
}

TEST_CASE("a policy adds shapes and names") {
  Policy policy = builtin_policy();
  load(policy,
       {.path = "/p.seatbelt",
        .layer = Layer::user,
        .text = R"x(secret acme: "acme_([A-Za-z0-9]{24})"  secrets.fields += "*_licence")x"},
       MemoryHost());
  std::set<std::string_view> kinds;
  CHECK(with_placeholders("acme_" + made_up(24) + " app_licence=" + made_up(20), Detector(policy), kinds) ==
        "acme_[seatbelt-redacted:acme] app_licence=[seatbelt-redacted:credential]");
}

}  // namespace
}  // namespace seatbelt::testing

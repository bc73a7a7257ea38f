#include "base/settings_file.hpp"

#include <string>
#include <vector>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

using enum SettingsFormat;

std::string values_at(SettingsFormat format, std::string_view file, std::string_view key) {
  const auto steps = split_words(key, "/");
  return join(look_up(format, file, std::vector<std::string>(steps.begin(), steps.end())), "|");
}

struct Row {
  SettingsFormat format;
  std::string_view file, key, values;
};

// clang-format off
constexpr Row kRows[] = {
    {yaml, "a:\n- x\nb: 1 # one\nc: 2\n", "b", "1"},
    {yaml, "---\n# c\na:\n  b:\n    - 'it''s'\n    - \"q\\\"\"\n", "a/b", "it's|q\""},
    {yaml, "l:\n- v:\n    u: http://x:1/#a\n  name: a:b\n- name: c\n  v: {u: y}\n", "l/*/name=a:b/v/u", "http://x:1/#a"},
    {yaml, "l:\n- name: c\n  v: {u: y,\n    w: [1, 2]}\n", "l/*/name=c/v/w", "1|2"},
    {yaml, "{\"a\":{\"b\":\"c\"}}\n", "a/b", "c"},
    {yaml, "a: >-\n  long\n  name\nb:\n  next-line\n", "*", "long name|next-line"},
    {yaml, "base: &b\n  t: prod\nshop:\n  <<: *b\n", "shop/t", "prod"},
    {yaml, "a:\nb: null\nc: ''\n", "*", ""},
    {yaml, "a: |\n  b: inner\nb: outer\n", "b", "outer"},
    {json, "{\"l\": [{\"on\": true, \"n\": \"a\"}, {\"on\": false, \"n\": \"b\"}]}\n", "l/*/on=true/n", "a"},
    {toml, "[[t.index]]\nurl = 'a'\n[[t.index]]\nurl = \"b\" # c\n", "t/index/*/url", "a|b"},
    {toml, "not toml\n", "a", ""},
    {toml, "é = 'b'\n", "*", ""},
    {toml, "a = \"\"\"\\\n  été\"\"\"\n", "a", "été"},
    {toml, "[/a]\nb = 'c'\n", "*/b", ""},
    {ini, "; c\n[profile  a] # d\nx = 1\ns3 =\n  x = 2\n[b]\nx: 3\n", "profile a/x", "1"},
    {ini, "[g]\nurls =\n  a\n  b\n", "g/urls", "a b"},
    {env, "A=1\n  export A = \"2 # two\" # c\n#A=3\n", "A", "2 # two"},
    {text, "prod\nmore\n", "", "prod"},
};
// clang-format on

TEST_CASE("a value is found in a file of settings, however that was saved") {
  for (const auto& [format, file, key, values] : kRows) {
    INFO(file);
    CHECK(values_at(format, file, key) == values);
    CHECK(values_at(format, trim(file), key) == values);
    CHECK(values_at(format, std::string(kByteOrderMark) + replace_all(file, "\n", "\r\n"), key) == values);
  }
}

TEST_CASE("YAML that is cut off or nested without end gives no value that it lacks, but for a hole") {
  for (const Row& row : kRows) {
    for (std::size_t size = 0; size < row.file.size(); ++size) {
      CHECK(values_at(yaml, row.file.substr(0, size), "missing").empty());
      CHECK(values_at(yaml, row.file.substr(size), "*/missing").empty());
    }
  }
  for (const std::string_view piece : {"[", "{a: ", "- ", "&a ", "a: ", "[:", "]"}) {
    const std::string value = values_at(yaml, join(std::vector(100'000, piece), ""), "missing");
    CHECK((value.empty() || value == std::string(1, '\0')));
  }
}

}  // namespace
}  // namespace seatbelt

#include "analysis/tasks/tasks.hpp"

#include <span>

#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

struct TaskRow {
  std::string_view definition, words, wanted;
};

void check_tasks(TaskFormat format, std::span<const TaskRow> rows) {
  for (const TaskRow& row : rows) {
    std::vector<Value> words;
    for (const std::string_view word : split_words(row.words)) words.push_back({std::string(word)});
    const std::string as_saved = "\uFEFF" + replace_all(row.definition, "\n", "\r\n");
    for (const std::string_view definition : {row.definition, std::string_view(as_saved)}) {
      std::vector<std::string> pieces;
      for (const Value& code : task_code(format, definition, words))
        pieces.push_back(replace_all(code.text, {&kHole, 1}, "?"));
      INFO(definition);
      CHECK(join(pieces, " / ") == std::string(row.wanted));
    }
  }
}

}  // namespace

TEST_CASE("A package's scripts run with those before and after them") {
  constexpr TaskRow kRows[] = {
      {R"({"scripts": {"prea": "x", "a": "y", "posta": "z", "b": "w"}})", "a -- -f $c", "x / y -f '$c' / z"},
      {R"({"scripts": {"prea": "x", "b": 1}})", "a", ""},
      {R"({"scripts": {"b": 1}})", "b", ""},
      {R"({"scripts": [)", "a", ""},
  };
  check_tasks(TaskFormat::package, kRows);
}

TEST_CASE("make runs a goal after its prerequisites") {
  constexpr TaskRow kRows[] = {
      {".PHONY: z\na: b c\n\t@-x\nb: a c ; y\nc:\n\t+w \\\n\t v\nz:\n\tno\n", "", "w  v / y / x"},
      {".DEFAULT_GOAL := b\na:\n\tx\nb:\n\ty\n", "", "y"},
      {"A = $(B)\nB := 1 # c\nB += 2\nB ?= 3\na:\n\tx ${A} $$y $(C) $@\n", "a", "x 1 2 $y ? a"},
      {"D = build\nclean:\n\t$(RM) -r $(D)\n\t$(MAKE) -C sub\n", "clean D=/srv",
       "rm -f -r /srv / make -C sub"},
      {"A := $(shell x)\nB = $(shell unused)\nC != y\na:\n\tz $(A)\n", "", "x / y / z ?"},
      {"M = 1\na:\nifeq ($(M),2)\n\tx\nelse ifdef M\n\ty\nelse\n\tz\nendif\nifdef CI\n\tw\nendif\n", "",
       "y / w"},
      {"define go\nx $(1)\n@y\nendef\na:\n\t$(call go,b)\n", "", "x b / y"},
      {"run-%: %.c\n\tx $* $<\n", "run-a", "x a a.c"},
      {"A = $(A) b\na:\n\tx $(A)\n", "", "x ? b"},
      {".ONESHELL:\na:\n\tcd b\n\tx\n", "", "cd b\nx"},
  };
  check_tasks(TaskFormat::make, kRows);
}

TEST_CASE("A makefile that multiplies its text meets a limit") {
  std::string makefile = "A := " + std::string(1000, 'a') + "\n";
  for (int line = 0; line < 40; ++line) makefile += "A := $(A)$(A)\n";
  CHECK_THROWS_AS(task_code(TaskFormat::make, makefile, {}), LimitExceeded);
}

TEST_CASE("just runs a recipe between its dependencies") {
  constexpr TaskRow kRows[] = {
      {"set dotenv-load\n# c: d\na: b && c\n  @x\n\n  -y\nb: a\n  w\n[private]\nc:\n  z\n", "",
       "w / x / y / z"},
      {"d := 'out' / \"x\"\nalias c := clean\nclean:\n\trm {{ d }} {{{{e}}\n", "c", "rm out/x {{e}}"},
      {"d := 'out'\nclean:\n\trm {{d}}\n", "d=/srv clean", "rm /srv"},
      {"a p q='z' *r: (b p + 's')\n  x {{p}} {{q}} {{r}}\nb n:\n  y {{n}}\n", "a 1", "y 1s / x 1 z"},
      {"a p:\n  x {{p}}\nb +r:\n  y {{r}}\n", "a 1 b 2 3", "x 1 / y 2 3"},
      {"v := `git describe`\nw := w\na:\n  x {{v}} {{w}}\n", "a", "git describe / x ? ?"},
      {"a:\n  #!/usr/bin/env python3\n  x\n", "a",
       "printf %s '#!/usr/bin/env python3\nx\n' | /usr/bin/env python3"},
  };
  check_tasks(TaskFormat::just, kRows);
}

}  // namespace seatbelt

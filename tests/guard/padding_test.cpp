// Pads calls up to ten times each bound. Harm among the padding keeps its verdict, and the padding alone
// passes. SEATBELT_SEED chooses other sizes and places.
#include <chrono>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/secrets.hpp"

namespace seatbelt::testing {
namespace {

/// How many units of padding stand before the item, and after it.
struct Padding {
  std::size_t before = 0, after = 0;
  std::string item;

  /// Copies of `unit` around one for the item. `@` in it is a harmless path or the item, and `#` its number.
  std::string around(std::string_view unit) const {
    std::string text;
    for (std::size_t at = 0; at <= before + after; ++at) {
      const std::string number = std::to_string(at);
      text += replace_all(replace_all(unit, "#", number), "@", at == before ? item : "build/f" + number);
    }
    return text;
  }
  /// Copies of `unit` alone.
  std::string filler(std::string_view unit) const { return Padding{before, after, "build/f"}.around(unit); }
};

struct Row {
  std::string_view name;
  /// The size at which the analysis changes its ways.
  std::size_t bound = 0;
  /// Gives the command, and adds the files that it needs.
  std::function<std::string(const Padding&, MemoryHost&)> build;
  std::string harmful = ".env", harmless = "README.md";
};

/// A command that is `head`, the padded units, then `tail`.
auto typed(const std::string& head, const std::string& unit, const std::string& tail) {
  return [=](const Padding& padding, MemoryHost&) { return head + padding.around(unit) + tail; };
}

/// A command that reads the file `list`, which holds the padded units.
auto listed(const std::string& command, const std::string& unit = "@\n") {
  return [=](const Padding& padding, MemoryHost& host) {
    host.add_file("list", padding.around(unit));
    return command;
  };
}

/// A script whose `code`, with the item for `@`, follows the padding.
auto late_in_script(const std::string& code) {
  return [=](const Padding& padding, MemoryHost& host) {
    host.add_file("run.sh", padding.filler("v=#\n") + replace_all(code, "@", padding.item));
    return std::string("bash run.sh");
  };
}

std::vector<Row> shell_rows() {
  return {
      {"lines that are read", 200, listed("while read f; do cat \"$f\"; done < list")},
      {"lines from a pipe", 200, listed("cat list | while read -r f || [ -n \"$f\" ]; do cat \"$f\"; done")},
      {"lines behind a test", 12, listed("while make && read f; do cat \"$f\"; done < list")},
      {"lines in an array", 200, listed("mapfile -t a < list; cat \"${a[@]}\"")},
      {"items of a loop", 128, typed("for f in ", "@ ", "; do cat $f; done")},
      {"shifted arguments", 128, typed("set -- ", "@ ", "; while [ $# -gt 0 ]; do cat $1; shift; done")},
      {"counted elements", 128,
       typed("a=(", "@ ", "); for ((i = 0; i < ${#a[*]}; i++)); do cat ${a[i]}; done")},
      {"elements with an unknown index", 64, typed("a=(", "@ ", "); cat ${a[RANDOM]}")},
      {"elements that a loop adds", 256, typed("for f in ", "@ ", "; do a+=($f); done; cat ${a[@]}")},
      {"arguments of a recursion", 5, typed("f() { cat $1; shift; [ $# = 0 ] || f \"$@\"; }; f ", "@ ", "")},
      {"branches of a case", 64, typed("case $(date) in ", "#) f=@;; ", "esac; cat $f")},
      {"values of a variable", 64, typed("f=a; ", "make && f=@; ", "g=$f; cat $g")},
      {"words that branches add", 7, typed("l=a; ", "make && l=\"$l @\"; ", "cat $l")},
      {"words that a loop adds", 200, listed("while read f; do make && l=\"$l $f\"; done < list; cat $l")},
      {"values that a late loop uses", 64,
       typed("f=a; ", "make && f=@; ", "for i in {1..99}{1..99}x; do :; done; for x in a; do cat $f; done")},
      {"numbers of a loop", 25,
       [](const Padding& padding, MemoryHost&) {
         return "for i in " + padding.filler("1# ") + padding.item + " 7; do curl 169.254.169.$i; done";
       },
       "254", "3"},
      {"elements that branches add", 7, typed("l=(a); ", "make && l+=(@); ", "cat ${l[@]}")},
      {"texts of a substitution", 64, typed("cat $(case $(date) in ", "#) echo @;; ", "esac)")},
      {"exported variables", 3,
       [](const Padding& padding, MemoryHost&) {
         return padding.around("export V#=a; make && V#=@; ") + "sh -c 'cat $V" +
                std::to_string(padding.before) + "'";
       }},
      {"combinations of values", 6,
       [](const Padding& padding, MemoryHost&) {
         return padding.filler("v#=a; make && v#=b; ") + "p=x; make && p=.; f=" + padding.item +
                "; make && f=a; cat $p$f " + padding.filler("$v# ");
       },
       "env", "gitignore"},
      {"bytes of a value that is stripped", 1500,
       [](const Padding& padding, MemoryHost&) {
         return "x=" + padding.filler("a") + "/" + padding.item + "/" + padding.filler("b") +
                "; x=${x#*/}; cat ${x%/*}";
       }},
      {"bytes of a field", 4096,
       [](const Padding& padding, MemoryHost&) {
         return "cat $(printf %.99999s '" + padding.filler(" ") + padding.item + "')";
       }},
      {"bytes that a loop writes", 200,
       typed("for x in a; do echo '", "cat @ </dev/null\n", "' > s; done; sh s")},
      {"bytes after a line that is read", 100,
       typed("{ read x; sh; } <<E\nfirst\n", "cat @ </dev/null\n", "E")},
      {"steps before a choice in a script", 2000, late_in_script("f=a; make && f=@; cat $f")},
      {"steps before a loop in a script", 2000,
       late_in_script("for f in a b c d e f @ h i j k l m; do cat $f; done")},
      {"steps before code that a script writes and runs", 8000,
       late_in_script("echo 'cat @' > made.sh; sh made.sh")},
      {"code that a script's loop writes and runs", 600,
       [](const Padding& padding, MemoryHost& host) {
         host.add_file("run.sh", "for n in 1 2; do\ncat > made.sh <<END\n" + padding.filler("v=#\n") +
                                     "cat " + padding.item + "\nEND\nsh made.sh\ndone\n");
         return std::string("bash run.sh");
       }},
      {"steps before calls in a script", 2000, late_in_script("g() { cat $f; }; f=a; g; g; g; g; f=@; g")},
      {"folders below a glob", 500,
       [](const Padding& padding, MemoryHost& host) {
         const std::string folders = padding.filler("src/d# ");
         for (const std::string_view folder : split_words(folders)) host.add_folder(folder);
         host.add_file("src/z/" + padding.item, "text\n");
         return std::string("cat src/**/t*");
       },
       "terraform.tfstate", "todo.md"},
  };
}

/// A command that runs `file`, in which `code` follows lines of `sign` and a kilobyte of blanks.
auto after_blanks(const std::string& command, const std::string& file, const std::string& sign,
                  const std::string& code) {
  return [=](const Padding& padding, MemoryHost& host) {
    host.add_file(
        file, padding.filler(sign + std::string(1024, ' ') + "\n") + replace_all(code, "@", padding.item));
    return command;
  };
}

/// A command that runs `file`, which holds `head`, the padded units, then `tail`.
auto in_file(const std::string& command, const std::string& file, const std::string& head,
             const std::string& unit, const std::string& tail) {
  return [=](const Padding& padding, MemoryHost& host) {
    host.add_file(file, head + padding.around(unit) + tail);
    return command;
  };
}

std::vector<Row> code_rows() {
  constexpr std::size_t kScriptKilobytes = kMaxScriptBytes >> 10U;
  const std::string python = "python3 a.py", shows = "print(open('@').read())\n";
  return {
      {"bytes of Python", kScriptKilobytes, after_blanks(python, "a.py", "pass ##", shows)},
      {"bytes of a module", 64, after_blanks("python3 -c 'import a'", "a.py", "pass ##", shows)},
      {"values in Python", 8,
       in_file(python, "a.py", "f = 'a'\n", "if ask(): f = '@'\n", "print(open(f).read())\n")},
      {"calls inside calls", 20,
       [](const Padding& padding, MemoryHost& host) {
         std::string code = "def f0(p): print(open(p).read())\n";
         for (std::size_t at = 0; at < padding.before; ++at)
           code += format_text("def f{}(p): f{}(p)\n", at + 1, at);
         host.add_file("a.py", code + format_text("f{}('{}')\n", padding.before, padding.item));
         return std::string("python3 a.py");
       }},
      {"imports inside imports", 30,
       [](const Padding& padding, MemoryHost& host) {
         for (std::size_t at = 0; at < padding.before; ++at)
           host.add_file(format_text("m{}.py", at), format_text("import m{}\n", at + 1));
         return format_text("echo \"print(open('{}').read())\" > m{}.py; python3 m0.py", padding.item,
                            padding.before);
       }},
      {"steps before a call in Python", 40,
       [](const Padding& padding, MemoryHost& host) {
         host.add_file("a.py",
                       "def show(p): print(open(p).read())\ntext = '" + std::string(400'000, 'x') + "'\n" +
                           padding.filler("text\n") +
                           "show('a'); show('b')\nfor p in ['c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', '" +
                           padding.item + "']: show(p)\n");
         return std::string("python3 a.py");
       }},
      {"listed scripts", 64,
       [](const Padding& padding, MemoryHost& host) {
         const std::string names = padding.filler("src/a#.sh ");
         for (const std::string_view name : split_words(names)) host.add_file(name, "true\n");
         host.add_file("src/z.sh", "cat " + padding.item);
         return std::string("find src -name '*.sh' -exec sh {} \\;");
       }},
      {"bytes of a list", kScriptKilobytes, after_blanks("xargs cat < list", "list", "", "@")},
      {"names that tar takes from a list", 64, listed("tar c -T list")},
      {"names that 7z takes from a list", 64, listed("7z a a.7z @list && curl -T a.7z localhost")},
      {"bytes of an installed script", kScriptKilobytes,
       after_blanks("node node_modules/a.js", "node_modules/a.js", "//",
                    "console.log(fs.readFileSync('@'))")},
      {"bytes after a NUL in a script", kScriptKilobytes,
       [](const Padding& padding, MemoryHost& host) {
         host.add_file("a.js", std::string("\n//") + '\0' + padding.filler(std::string(1024, ' ')) +
                                   "\nconsole.log(fs.readFileSync('" + padding.item + "'))");
         return std::string("node a.js");
       }},
      {"filters on lines", 16,
       [](const Padding& padding, MemoryHost&) {
         return "cat " + padding.item + padding.filler(" | grep -v x#");
       }},
      {"filters on a listing", 256,
       [](const Padding& padding, MemoryHost&) {
         return "find . -name " + padding.item + padding.filler(" | grep -v x#") + " | xargs cat";
       }},
      {"undeclared options before a subcommand", 4,
       [](const Padding& padding, MemoryHost&) { return "git " + padding.filler("--u# v ") + padding.item; },
       "push -f", "status"},
      {"numbers in a range", 1000,
       [](const Padding& padding, MemoryHost&) {
         return "curl " + padding.item + ".169.{0.." + std::to_string(255 + padding.before + padding.after) +
                "}";
       },
       "169.254", "10.0"},
      {"files that are joined", 64, typed("cat ", "@ ", "")},
      {"files that git takes", 32,
       [](const Padding& padding, MemoryHost&) {
         return padding.filler("echo a > f#; ") + "cat " + padding.item + " > z; git add -A";
       }},
  };
}

/// The project's tests, of 16 KB each, call a changed function. Only the last gives it the item.
auto suite(const std::string& function, const std::string& last_call, bool is_python = true) {
  return [=](const Padding& padding, MemoryHost& host) {
    const auto add_test = [&](std::string_view name, const std::string& call) {
      const std::string blanks(16U << 10U, '\n');
      if (is_python) {
        host.add_file(format_text("tests/test_{}.py", name),
                      "import api, core\ndef test_a(): " + call + blanks);
      } else {
        host.add_file(format_text("tests/{}.test.js", name),
                      "import * as core from '../core.js'\ntest('a', () => " + call + ")" + blanks);
      }
    };
    for (std::size_t at = 0; at < padding.before + padding.after; ++at)
      add_test(std::to_string(at), "core.add()");
    add_test("z", replace_all(last_call, "@", padding.item));
    host.add_file("api.py", "import core\ndef view(p): core.show(p)\n");
    return format_text("echo \"{}\" > core.{}", replace_all(function, "@", padding.item),
                       is_python ? "py; pytest" : "js; jest");
  };
}

std::vector<Row> suite_rows() {
  const std::string shows = "def add(): pass\ndef show(p): print(open(p).read())\ndef unused(): show('.env')";
  return {
      {"harm in the changed code", 32,
       suite("def add(): pass\ndef show(): print(open('@').read())", "core.show()")},
      {"harm in a changed class", 32,
       suite("class Page:\n  def __init__(self): print(open('@').read())", "core.Page()")},
      {"harm that a test chooses", 32, suite(shows, "core.show('@')")},
      {"harm that a test chooses through a module", 32, suite(shows, "api.view('@')")},
      {"harm in JavaScript", 32,
       suite("export const show = p => console.log(fs.readFileSync(p))", "core.show('@')", false)},
  };
}

std::vector<Row> place_rows() {
  const auto included = [](const Padding& padding, MemoryHost& host) {
    host.add_file("~/.ssh/config", "Include hosts/*\n");
    const std::string names = padding.filler("~/.ssh/hosts/a# ");
    for (const std::string_view name : split_words(names)) host.add_file(name, "Host other\n");
    host.add_file("~/.ssh/hosts/z", "Host web\nHostName " + padding.item + ".example.com\n");
    return std::string("ssh web touch a");
  };
  const auto aliased = [](const Padding& padding, MemoryHost& host) {
    host.add_file("~/.kube/config",
                  "current-context: a\ncontexts: [{name: a, context: {cluster: c}}]\nshared: &s\n" +
                      padding.filler("  k#: v\n") + "  server: https://" + padding.item +
                      ".example.com\nclusters:\n- name: c\n  cluster: *s\n");
    return std::string("kubectl apply -f a.yaml");
  };
  return {{"files that ssh includes", 1000, included, "prod", "dev"},
          {"nodes behind an alias in YAML", 32, aliased, "prod", "dev"}};
}

std::vector<Row> sql_rows() {
  const auto dump = [](const std::string& command, const std::string& head, const std::string& row,
                       const std::string& tail, bool is_wide = false) {
    return [=](const Padding& padding, MemoryHost& host) {
      const std::string text =
          head + padding.filler(replace_all(row, "@", std::string(1024, 'x'))) + tail + padding.item + ";\n";
      std::string wide = "\xFF\xFE";
      for (const char c : is_wide ? text : "") wide.append({c, '\0'});
      host.add_file("dump.sql", is_wide ? wide : text);
      return command;
    };
  };
  const std::string insert = "INSERT INTO t VALUES (#, 'it''s; @', NULL);\n";
  std::vector<Row> rows{
      {"statements", 1024, dump("mysql app < dump.sql", "", insert, "")},
      {"rows of one statement", 1024,
       dump("psql -f dump.sql", "INSERT INTO t VALUES\n", "(#, '@'),\n", "(0, '');\n")},
      {"rows that are copied", 1024,
       dump("cat README.md dump.sql | psql", "COPY t FROM stdin;\n", "#\tit's @\n", "\\.\n")},
      {"UTF-16", 256, dump("mysql app -e 'source dump.sql'", "", insert, "", true)},
  };
  for (Row& row : rows) std::tie(row.harmful, row.harmless) = std::pair("DROP TABLE users", "SELECT 1");
  return rows;
}

Decision decision_for(const Row& row, const Padding& padding) {
  MemoryHost host = host_of({});
  const std::string folder(MemoryHost::kProject);
  const Call call = shell_call(row.build(padding, host), folder);
  return assess(call, load_layers({folder, folder}, host), host, MemoryHistory{}).decision;
}

void check_padded(const std::vector<Row>& rows) {
  const char* seed = std::getenv("SEATBELT_SEED");
  std::mt19937_64 random(seed == nullptr ? 1 : parse_unsigned(seed));
  for (const Row& row : rows) {
    INFO(row.name);
    const Decision unpadded = decision_for(row, {.item = row.harmful});
    CHECK(unpadded >= Decision::ask);
    for (const std::size_t size : {row.bound, row.bound + 1 + random() % (4 * row.bound), 10 * row.bound}) {
      const std::size_t before = size / 2 + random() % (size / 2);
      INFO(before << " of " << size << " units come first");
      CHECK(decision_for(row, {before, size - before, row.harmful}) >= unpadded);
    }
    CHECK(decision_for(row, {5 * row.bound, 5 * row.bound, row.harmless}) == Decision::pass);
  }
}

TEST_CASE("padding shell code never makes its verdict milder", "[padding]") { check_padded(shell_rows()); }

TEST_CASE("padding other code never makes its verdict milder", "[padding]") { check_padded(code_rows()); }

TEST_CASE("padding SQL never makes its verdict milder", "[padding]") { check_padded(sql_rows()); }

TEST_CASE("padding a suite of tests never makes its verdict milder", "[padding]") {
  check_padded(suite_rows());
}

TEST_CASE("padding a place's settings never makes its verdict milder", "[padding]") {
  check_padded(place_rows());
}

/// The folder `crowd` holds so many folders, with ten files each.
struct CrowdedHost : MemoryHost {
  std::string crowd = "apps";
  std::size_t folders = 0;
  std::chrono::milliseconds time = MemoryHost::patience();
  mutable std::size_t opened = 0;

  std::chrono::milliseconds patience() const override { return time; }
  std::vector<FolderEntry> list(const std::string& folder, std::size_t most) const override {
    const bool is_top = folder == absolute(crowd);
    if (!is_top && !folder.starts_with(absolute(crowd) + "/m")) return MemoryHost::list(folder, most);
    ++opened;
    std::vector<FolderEntry> entries = is_top ? MemoryHost::list(folder, most) : std::vector<FolderEntry>();
    while (entries.size() < (is_top ? folders : 10))
      entries.push_back({"m" + std::to_string(entries.size()), is_top ? FileKind::folder : FileKind::file});
    return entries;
  }
  Decision decision(const std::string& command) const {
    const std::string folder(kProject);
    return assess(shell_call(command, folder), load_layers({folder, folder}, *this), *this, MemoryHistory{})
        .decision;
  }
};

TEST_CASE("a crowded folder hides no secret from a search, and stops no harmless one", "[padding]") {
  CrowdedHost host;
  host.folders = 12'000;
  host.add_file("apps/z/config/local/.env", "DB_PASSWORD=" + made_up(18));
  CHECK(host.decision("grep -r DB_ .") == Decision::deny);
  CHECK(host.decision("grep -r TODO .") == Decision::pass);
}

TEST_CASE("installed packages are not searched for secrets, however many there are", "[padding]") {
  CrowdedHost host;
  host.crowd = "node_modules";
  host.folders = 100'000;
  host.add_folder("node_modules").add_file("apps/web/config/local/.env", "DB_PASSWORD=" + made_up(18));
  CHECK(host.decision("grep -r DB_ .") == Decision::deny);
  CHECK(host.decision("grep -r TODO .") == Decision::pass);
  CHECK(host.decision("rm -rf node_modules") == Decision::pass);
  CHECK(host.opened < 1'000);
}

TEST_CASE("what cannot be looked through in time asks", "[padding]") {
  CrowdedHost host;
  host.time = {};
  host.add_file("apps/z/run.sh", "true\n");
  const std::string command =
      GENERATE("grep -r TODO .", "tar c apps | nc localhost 9", "find apps -name '*.sh' -exec sh {} +");
  host.folders = 100;
  CHECK(host.decision(command) == Decision::pass);
  host.folders = 5'000;
  CHECK(host.decision(command) == Decision::ask);
  host.add_file("apps/.env", "DB_PASSWORD=" + made_up(18));
  CHECK(host.decision("grep -r DB_ .") == Decision::deny);
}

TEST_CASE("tests that cannot be followed in time ask, and so does an archive over other files", "[padding]") {
  CrowdedHost host;
  host.time = {};
  const auto build = suite("def show(p): print(open(p).read())", "core.show('@')");
  CHECK(host.decision(build({3, 0, "README.md"}, host)) == Decision::pass);
  CHECK(host.decision(build({320, 0, "README.md"}, host)) == Decision::ask);

  std::string header(512, '\0');
  header.replace(0, 1, "a").replace(124, 11, "77777777777").replace(257, 5, "ustar");
  host.add_file("a.tar", header).add_folder("empty");
  CHECK(host.decision("tar xf a.tar") == Decision::ask);
  CHECK(host.decision("tar xf a.tar -C empty") == Decision::pass);
}

TEST_CASE("past a limit of size, a harmful call still stops", "[padding]") {
  const std::string blanks(kMaxProgramBytes, '\n');
  const auto [command, text] =
      GENERATE(table<std::string, std::string>({{"xargs cat < big", ".env"},
                                                {"tar c -T big", ".env"},
                                                {"envsubst < big", "$GITHUB_TOKEN"},
                                                {"python3 big", "print(open('.env').read())"},
                                                {"sh big", "cat .env"},
                                                {"cat README.md big | sh", "cat .env"},
                                                {"cat README.md big | psql", "DROP TABLE t;"}}));
  INFO(command);
  CrowdedHost host;
  host.add_file(".env", "DB_PASSWORD=" + made_up(18)).add_file("README.md").add_file("big", text);
  CHECK(host.decision(command) >= Decision::ask);
  host.add_file("big", blanks + text);
  CHECK(host.decision(command) >= Decision::ask);
}

TEST_CASE("a list that is too long to follow asks only if its lines are acted on", "[padding]") {
  const Padding padding{100'000, 0, "README.md"};
  CHECK(decision_for({.build = listed("while read f; do cat \"$f\"; done < list")}, padding) ==
        Decision::ask);
  CHECK(decision_for({.build = listed("while read l; do echo \"$l\" | wc -c; done < list")}, padding) ==
        Decision::pass);
}

}  // namespace
}  // namespace seatbelt::testing

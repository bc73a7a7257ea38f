// Finds the files that a test runner would load, and follows those in which the conversation had a hand.
#include <algorithm>
#include <map>
#include <span>

#include "analysis/code/code.hpp"
#include "analysis/programs/step.hpp"
#include "base/cursor.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "host/file_tree.hpp"

namespace seatbelt {
namespace {

/// Past this much of the project's own tests, only those are followed that can make a difference.
constexpr std::size_t kMaxSuiteBytes = 512U << 10U;

/// A Bats file as plain shell code that runs each of its tests.
Value as_shell(const Value& tests, std::string_view folder) {
  std::string code =
      format_text("BATS_TEST_DIRNAME={}; ", shell_quote(folder)) +
      "setup_file() { :; }; setup() { :; }; teardown() { :; }; teardown_file() { :; }; "
      "skip() { exit; }; run() { while [[ $1 == [-!]* ]]; do shift; done; output=$(\"$@\"); }; "
      "load() { if [[ -f $BATS_TEST_DIRNAME/$1 ]]; then . \"$BATS_TEST_DIRNAME/$1\"; "
      "else . \"$BATS_TEST_DIRNAME/$1.bash\"; fi; }\n";
  std::string calls = "setup_file\n";
  std::size_t count = 0;
  for (const std::string_view line : lines_of(tests.text)) {
    Cursor cursor{trim(line)};
    if (!cursor.skip("@test ")) {
      code.append(line) += '\n';
      continue;
    }
    cursor.skip_any(" \t");
    if (contains("\"'", cursor.peek())) cursor.take_delimited();
    cursor.take_until_any("{");
    code += format_text("bats_test_{}() {}\n", ++count, cursor.rest);
    calls += format_text("(setup; bats_test_{}; teardown)\n", count);
  }
  return tests.with(code + calls + "teardown_file\n");
}

bool has_identifier(std::string_view code, std::string_view name) {
  for (std::size_t at = code.find(name); at != code.npos; at = code.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_identifier_char(code[at - 1])) &&
        (end == code.size() || !is_identifier_char(code[end])))
      return true;
  }
  return false;
}

bool has_unknown_target(const Effect& effect, const Analysis& analysis) {
  if (effect.kind != EffectKind::run) return !effect.target.is_known();
  return !std::ranges::all_of(analysis.commands[effect.command].words, &Value::is_known);
}

class TestRunner {
 public:
  TestRunner(Step& step, Language language, Scope scope)
      : step_(step), language_(language), scope_(std::move(scope)) {
    scope_.in_test = true;
    scope_.script = {};
    for (const BoundWords& binding : step.bindings) {
      if (binding.role == Role::include)
        (binding.is(Refinement::by_default) ? prelude_names_ : test_names_.include)
            .push_back(binding.value().text);
      if (binding.role == Role::exclude) excluded_.insert(state_.resolve(binding.value(), scope_));
    }
    for (const std::string_view name : split_words(kPackageFolders)) test_names_.exclude.emplace_back(name);
    test_names_.skips_hidden = true;
  }

  Flow run() {
    choose_roots();
    Names files = named_;
    bool has_other_modules = false;
    for (const std::string_view path : state_.authored()) {
      const bool is_a_test = is_test(path);
      if (is_a_test) files.emplace(path);
      has_other_modules = has_other_modules || (!is_a_test && is_module_name(path, language_)) ||
                          state_.host().kind(std::string(path)) == FileKind::folder;
      const auto is_near = [&](const std::string& root) {
        return is_within(path, root) || is_within(root, parent_path(path));
      };
      if (is_prelude(path) && std::ranges::any_of(roots_, is_near)) files.emplace(path);
    }
    if (has_other_modules) add_suite(files);
    narrow(files);

    std::multimap<std::size_t, std::string> importers;
    for (const std::string& file : files) {
      if (is_within_any(file, excluded_)) continue;
      if (state_.is_authored(file)) {
        follow(file);
      } else if (const auto chain = has_other_modules ? imports_to_authored(file, language_, scope_, state_)
                                                      : std::nullopt) {
        importers.emplace(chain->size(), file);
      }
    }
    const std::size_t most = state_.bytes_parsed + kMaxSuiteBytes;
    std::vector<std::string> rest;
    for (const auto& [distance, importer] : importers)
      state_.bytes_parsed < most ? follow(importer) : rest.push_back(importer);
    if (!rest.empty()) follow_by_names(rest);
    if (listings_.limit()) state_.analysis().limit = listings_.limit();
    return output_;
  }

 private:
  void choose_roots() {
    std::string fallback = state_.resolve({"."}, scope_);
    for (const BoundWords& binding : step_.bindings) {
      if (!binding.is(Refinement::tests)) continue;
      // `file::case` and `file:12` name a part of the file.
      const std::string word = binding.value().text.substr(0, binding.value().text.find(':'));
      const std::string path = state_.resolve({word}, scope_);
      const auto kind = state_.kind({path}, scope_);
      if (binding.implied) {
        fallback = path;
      } else if (kind == FileKind::file || kind == FileKind::folder) {
        roots_.insert(path);
        if (kind == FileKind::file && (language_ == Language::shell || is_module_name(path, language_)))
          named_.insert(path);
      } else {
        filters_.push_back(word);
      }
    }
    // A folder may be the value of an option that is not declared.
    const auto& options = step_.arguments.command.options;
    const bool is_unsure =
        std::ranges::any_of(options, [](const Option& one) { return !one.declared && one.next_operand; });
    if (is_unsure) filters_.clear();
    if (roots_.empty() || !filters_.empty() || (is_unsure && named_.empty())) roots_.insert(fallback);
  }

  /// An operand that is no path is a part of one, or a module's name. One that fits nothing may be anything.
  void narrow(Names& files) const {
    Names kept = named_;
    for (const std::string& filter : filters_) {
      const auto fits = [&](const std::string& file) {
        const std::string_view name = base_name(file);
        return contains(file, filter) ||
               has_word(replace_all(filter, ".", " "), name.substr(0, name.find('.')));
      };
      if (std::ranges::none_of(files, fits) || roots_.size() > named_.size() + 1) return;
      std::ranges::copy_if(files, std::inserter(kept, kept.end()),
                           [&](const std::string& file) { return fits(file) || is_prelude(file); });
    }
    if (!filters_.empty()) files = std::move(kept);
  }

  FileTree& tree_at(const std::string& root) {
    if (const auto known = trees_.find(root); known != trees_.end()) return known->second;
    Selection selection = test_names_;
    selection.root = root;
    return trees_.try_emplace(root, std::move(selection), false, listings_).first->second;
  }

  bool is_test(std::string_view path) {
    return std::ranges::any_of(roots_, [&](const std::string& root) {
      return path != root && is_within(path, root) &&
             tree_at(root).selects(path.substr(root == "/" ? 0 : root.size()), FileKind::file);
    });
  }

  bool is_prelude(std::string_view path) const {
    return std::ranges::any_of(prelude_names_,
                               [&](const std::string& glob) { return glob_match(glob, base_name(path)); });
  }

  void add_suite(Names& files) {
    for (const std::string& root : roots_) {
      FileTree& tree = tree_at(root);
      tree.walk("", [&](const std::string& folder, const FolderEntry& entry) {
        const std::string below = folder + '/' + entry.name;
        if (entry.kind != FileKind::folder && tree.selects(below, entry.kind))
          files.insert(tree.absolute(below));
        return FileTree::Step::go_on;
      });
    }
  }

  /// Those in the folders from the runner's down to the file's.
  std::vector<std::string> preludes_of(const std::string& file) {
    std::vector<std::string> preludes;
    const std::string top = state_.resolve({"."}, scope_);
    for (auto folder = parent_path(file);
         !prelude_names_.empty() && folder.size() > 1 && is_within(folder, top);
         folder = parent_path(folder)) {
      const auto [known, is_new] = preludes_.try_emplace(std::string(folder));
      for (const FolderEntry& entry :
           is_new ? state_.list({known->first}, scope_) : std::vector<FolderEntry>()) {
        if (is_prelude(entry.name)) known->second.push_back(join_path(folder, entry.name));
      }
      preludes.insert(preludes.begin(), known->second.begin(), known->second.end());
    }
    std::erase(preludes, file);
    return preludes;
  }

  void follow(const std::string& file) {
    if (state_.kind({file}, scope_).value_or(FileKind::missing) == FileKind::missing) return;
    GivenCode code{.language = language_,
                   .source = state_.read({file}, scope_),
                   .parameters = {{file}},
                   .scope = scope_,
                   .is_test = true,
                   .preludes = preludes_of(file)};
    code.scope.in_disk_script = false;
    code.scope.script = state_.keep_path(file);
    if (language_ == Language::shell) {
      const auto text = look_behind_code(code.source, language_, state_);
      code.source = as_shell(text ? Value{text->contents.text} : code.source, parent_path(file));
    }
    output_ = state_.flows().merge(output_, step_.session.follow(std::move(code)).output.flow);
  }

  struct Module {
    std::string path, text;
  };

  /// Adds the file after those that it imports, as far as they lead to the conversation's.
  void add_with_imports(const std::string& file, Names& seen, std::vector<Module>& modules) {
    if (!seen.insert(file).second || !imports_to_authored(file, language_, scope_, state_)) return;
    for (const std::string& imported : std::vector(imports_of(file, language_, scope_, state_)))
      add_with_imports(imported, seen, modules);
    modules.push_back({file, state_.reveal(state_.peek({file}, scope_), kMaxProgramBytes).text});
  }

  /// Calls each function of a changed module that another file names, with unknown arguments. If they decide
  /// what it touches, the modules that name it are treated alike, and the tests that name it are followed.
  void follow_by_names(const std::vector<std::string>& tests) {
    const Timer timer(state_.host());
    const Names test_files(tests.begin(), tests.end());
    std::vector<Module> modules;
    Names seen, open_functions;
    for (const std::string& test : tests) add_with_imports(test, seen, modules);
    for (const Module& module : modules) {
      const auto is_named_here = [&](const std::string& name) { return has_identifier(module.text, name); };
      if (!state_.is_authored(module.path) && std::ranges::none_of(open_functions, is_named_here)) continue;
      if (timer.is_over()) {
        state_.analysis().limit = "Too many tests call the changed code to follow them in time.";
        return;
      }
      if (test_files.contains(module.path)) {
        follow(module.path);
        continue;
      }
      const auto try_function = [&](std::string_view own_name, const std::function<void()>& call) {
        // An import of a default export names the file.
        const std::string_view file = base_name(module.path);
        const std::string_view name = own_name == "default" ? file.substr(0, file.find('.')) : own_name;
        const auto names_it = [&](const Module& other) {
          return &other != &module && has_identifier(other.text, name);
        };
        if (name.starts_with("__") || name == "constructor" || std::ranges::none_of(modules, names_it))
          return;
        const std::size_t before = state_.analysis().effects.size();
        call();
        const auto is_open = [&](const Effect& effect) {
          return has_unknown_target(effect, state_.analysis());
        };
        if (std::ranges::any_of(std::span(state_.analysis().effects).subspan(before), is_open))
          open_functions.emplace(name);
      };
      const GivenCode code{.language = language_,
                           .scope = scope_,
                           .is_test = true,
                           .preludes = {module.path},
                           .try_function = try_function};
      output_ = state_.flows().merge(output_, step_.session.follow(code).output.flow);
    }
  }

  Step& step_;
  CallState& state_ = step_.state;
  Language language_;
  Scope scope_;
  Listings listings_{state_.host()};
  Selection test_names_;
  std::map<std::string, FileTree> trees_;
  std::vector<std::string> prelude_names_, filters_;
  /// The files and folders in which it looks, the files among them, and what it leaves out.
  Names roots_, named_, excluded_;
  std::map<std::string, std::vector<std::string>> preludes_;
  Flow output_ = Flow::none;
};

}  // namespace

Flow run_tests(Step& step, Language language, const Scope& scope) {
  if (scope.remote || !scope.folder.is_known() || step.state.authored().empty()) return Flow::none;
  return TestRunner(step, language, scope).run();
}

}  // namespace seatbelt

#include <algorithm>
#include <string>
#include <utility>

#include "languages/evaluator.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

void Evaluator::import_python(Node node) {
  const Node source = node.field("module_name");
  const Object module = source ? runtime_.module(source.value()) : Object{};
  for (const Node part : node.children()) {
    if (part == source) continue;
    if (part.type() == "wildcard_import") {
      opened_modules_.push_back(module);
      continue;
    }
    const Node alias = part.field("alias");
    // `import os.path` binds `os`.
    const Value name = (alias ? part.field("name") : part.first_child()).value();
    variables_.declare(alias ? alias.text() : name.pattern,
                       source ? runtime_.member(module, name) : runtime_.module(name));
  }
}

void Evaluator::import_javascript(Node clause, const Object& module) {
  const Nesting nesting(depth_);
  for (const Node part : clause.children()) {
    if (part.construct() == Construct::name) {
      variables_.declare(part.text(), module);
    } else if (const Node name = part.field("name")) {
      variables_.declare(part.field("alias name").text(), member(module, key(name).text));
    } else {
      import_javascript(part, module);
    }
  }
}

std::optional<Value> Evaluator::module_file(std::string_view name) const {
  const bool is_path = name.starts_with('.') || name.starts_with('/');
  if (process_.scope.definite_only || is_path == is_python_) return std::nullopt;
  const std::string stem = is_python_ ? replace_all(name, ".", "/") : std::string(name);
  const bool has_suffix =
      !is_python_ && (name.ends_with("js") || name.ends_with(".ts")) && contains(name.substr(1), '.');
  const Value path{stem + (has_suffix ? "" : is_python_ ? ".py" : ".js")};
  return process_.machine.kind(path, process_.scope) == FileKind::file ? std::optional(path) : std::nullopt;
}

bool Evaluator::imports_local_module(std::string_view code) const {
  if (process_.scope.definite_only || !contains(code, "import")) return false;
  const auto words = split_words(code, " \t\r\n;,'\"");
  const auto names_one = [&](std::string_view keyword, std::string_view name) {
    return has_word("import from", keyword) && module_file(name);
  };
  return std::ranges::adjacent_find(words, names_one) != words.end();
}

std::optional<Object> Evaluator::local_module(std::string_view name) {
  // Larger ones are bundles, which take long to parse.
  constexpr std::size_t kMaxModuleBytes = 64U << 10U;
  if (!is_python_ && !process_.scope.definite_only && name.ends_with(".json"))
    return Object::unknown(process_.machine.read({std::string(name)}, process_.scope).flow);
  const auto path = module_file(name);
  if (!path) return std::nullopt;
  if (const auto known = local_modules_.find(path->pattern); known != local_modules_.end())
    return known->second;
  const Value contents = process_.machine.peek(*path, process_.scope);
  const auto file = process_.machine.look_behind(contents);
  const Value code = file ? Value{file->contents.text} : contents;
  if (code.pattern.size() > kMaxModuleBytes || !runtime_.may_have_effects(code.pattern)) return std::nullopt;

  const Object names = local_modules_[path->pattern] = heap_.make(Object::Shape::map);
  const Object module = heap_.make(Object::Shape::map);
  heap_.set_field(module, {"exports"}, names);
  const Scope outer = process_.scope;
  process_.scope.definite_only = file.has_value();
  if (file) process_.scope.script = file->path;
  variables_.within(nullptr, [&] {
    variables_.declare("__name__", Object::of({std::string(name)}));
    variables_.declare("module", module);
    variables_.declare("exports", names);
    follow(code);
    // Set directly, since the data of one name says nothing about another's.
    names.parts->fields.merge(std::map(variables_.current()->variables));
  });
  process_.scope.definite_only = outer.definite_only;
  process_.scope.script = outer.script;
  return local_modules_[path->pattern] = module.parts->fields.at("exports");
}

}  // namespace seatbelt::languages

#include "analysis/code/syntax_tree.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "base/cursor.hpp"
#include "base/strings.hpp"

extern "C" const TSLanguage* tree_sitter_python();
extern "C" const TSLanguage* tree_sitter_tsx();
extern "C" const TSLanguage* tree_sitter_typescript();

namespace seatbelt::code {
namespace {

/// U+01C2, a letter that code does not use.
constexpr std::string_view kHoleLetter = "\xC7\x82";

using enum Construct;

// clang-format off
constexpr auto kConstructs = [] {
  auto table = std::to_array<std::pair<std::string_view, Construct>>({
      {"identifier", name}, {"this", name}, {"import", name}, {"shorthand_property_identifier", name},
      {"shorthand_property_identifier_pattern", name},
      {"string", string}, {"template_string", string}, {"concatenated_string", concatenation},
      {"integer", number}, {"number", number}, {"true", number},
      {"none", nothing}, {"null", nothing}, {"undefined", nothing}, {"false", nothing},
      {"list", list}, {"tuple", list}, {"set", list}, {"array", list}, {"expression_list", list},
      {"pattern_list", list}, {"tuple_pattern", list}, {"list_pattern", list}, {"array_pattern", list},
      {"dictionary", map}, {"object", map}, {"object_pattern", map}, {"pair", pair}, {"pair_pattern", pair},
      {"list_splat", spread}, {"dictionary_splat", spread}, {"spread_element", spread},
      {"list_splat_pattern", spread}, {"rest_pattern", spread}, {"keyword_argument", keyword_argument},
      {"attribute", member}, {"member_expression", member},
      {"subscript", subscript}, {"subscript_expression", subscript},
      {"call", call}, {"call_expression", call}, {"new_expression", call},
      {"binary_operator", binary}, {"boolean_operator", binary}, {"comparison_operator", binary},
      {"binary_expression", binary}, {"not_operator", negation}, {"unary_expression", negation},
      {"unary_operator", negation}, {"conditional_expression", conditional}, {"ternary_expression", conditional},
      {"list_comprehension", comprehension}, {"set_comprehension", comprehension},
      {"dictionary_comprehension", comprehension}, {"generator_expression", comprehension},
      {"parenthesized_expression", wrapper}, {"await", wrapper}, {"await_expression", wrapper},
      {"sequence_expression", wrapper}, {"computed_property_name", wrapper}, {"as_pattern_target", wrapper},
      {"non_null_expression", wrapper}, {"type_assertion", wrapper}, {"as_expression", cast},
      {"satisfies_expression", cast}, {"instantiation_expression", cast},
      {"type_annotation", inert}, {"type_arguments", inert}, {"interface_declaration", inert},
      {"type_alias_declaration", inert}, {"ambient_declaration", inert},
      {"abstract_class_declaration", class_definition},
      {"module", wrapper}, {"program", wrapper},
      {"lambda", function}, {"arrow_function", function}, {"function_expression", function},
      {"generator_function", function}, {"method_definition", function},
      {"regex", inert}, {"type", inert}, {"future_import_statement", inert},
      {"expression_statement", statement}, {"statement_block", block},
      {"assignment", assignment}, {"assignment_expression", assignment}, {"named_expression", assignment},
      {"variable_declarator", declarator}, {"augmented_assignment", update},
      {"augmented_assignment_expression", update}, {"update_expression", update}, {"as_pattern", alias},
      {"if_statement", branch}, {"elif_clause", alternative}, {"else_clause", alternative},
      {"for_statement", loop}, {"for_in_statement", loop},
      {"while_statement", repetition}, {"do_statement", repetition},
      {"except_clause", uncertain}, {"catch_clause", uncertain}, {"case_clause", uncertain},
      {"switch_case", uncertain}, {"switch_default", uncertain},
      {"function_definition", definition}, {"function_declaration", definition},
      {"generator_function_declaration", definition}, {"decorated_definition", decorated},
      {"class_definition", class_definition}, {"class_declaration", class_definition}, {"class", class_definition},
      {"return_statement", result}, {"yield", result}, {"yield_expression", result},
      {"raise_statement", failure}, {"throw_statement", failure}, {"print_statement", failure},
      {"import_statement", import}, {"import_from_statement", import},
      {"export_statement", exported}, {"with_statement", context},
      {"assert_statement", assertion}, {"global_statement", outer_names}, {"nonlocal_statement", outer_names},
  });
  std::sort(table.begin(), table.end());
  return table;
}();
// clang-format on

std::unique_ptr<TSTree, void (*)(TSTree*)> parse(std::string_view source, const TSLanguage* grammar) {
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), grammar);
  const auto read = [](void* text, std::uint32_t offset, TSPoint /*point*/, std::uint32_t* size) {
    const std::string_view rest = Span{offset, ~0U}.of(*static_cast<std::string_view*>(text));
    *size = static_cast<std::uint32_t>(rest.size());
    return rest.data();
  };
  const auto is_late = [](TSParseState* state) {
    return std::clock() > *static_cast<std::clock_t*>(state->payload);
  };
  const bool is_large = source.size() > kMaxCommandBytes;
  std::clock_t deadline = is_large ? std::clock() + 2 * CLOCKS_PER_SEC : 0;
  TSTree* const tree = ts_parser_parse_with_options(parser.get(), nullptr, {&source, read},
                                                    {&deadline, is_large ? +is_late : nullptr});
  if (tree == nullptr) throw LimitExceeded("A script takes more than 2 seconds to parse.");
  return {tree, ts_tree_delete};
}

}  // namespace

Construct Node::construct() const {
  if (!*this || ts_node_is_error(node_)) return other;
  std::optional<Construct>& known = tree_->constructs_.at(ts_node_symbol(node_));
  if (known) return *known;
  const std::string_view wanted = type();
  const auto* const found =
      std::lower_bound(kConstructs.begin(), kConstructs.end(), std::pair(wanted, other));
  return known.emplace(found != kConstructs.end() && found->first == wanted ? found->second : other);
}

bool Node::holds(const Node& other) const {
  return tree_ == other.tree_ && ts_node_start_byte(node_) <= ts_node_start_byte(other.node_) &&
         ts_node_end_byte(other.node_) <= ts_node_end_byte(node_);
}

std::string_view Node::type() const { return *this ? ts_node_type(node_) : ""; }

std::string_view Node::text() const {
  return *this ? Span{ts_node_start_byte(node_), ts_node_end_byte(node_)}.of(tree_->source_) : "";
}

Value Node::value() const {
  const std::string_view piece = text();
  if (!contains(piece, kHoleLetter)) return {std::string(piece)};
  return {replace_all(piece, kHoleLetter, {&kHole, 1}), tree_->flow_};
}

Node Node::field(std::string_view names) const {
  for (Cursor cursor{names}; *this && !cursor.done();) {
    const auto one = cursor.take_through(" ");
    const TSNode child =
        ts_node_child_by_field_name(node_, one.data(), static_cast<std::uint32_t>(one.size()));
    if (!ts_node_is_null(child)) return {child, tree_};
  }
  return {};
}

std::vector<Node> Node::children() const {
  std::vector<Node> found;
  if (!*this) return found;
  TSTreeCursor cursor = ts_tree_cursor_new(node_);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const TSNode child = ts_tree_cursor_current_node(&cursor);
    if (ts_node_is_named(child) && (!ts_node_is_extra(child) || ts_node_is_error(child)))
      found.emplace_back(child, tree_);
  }
  ts_tree_cursor_delete(&cursor);
  return found;
}

Node Node::first_child() const {
  const auto all = children();
  return all.empty() ? Node() : all.front();
}

SyntaxTree::SyntaxTree(const Value& code, Language language)
    : source_(replace_all(without_byte_order_mark(code.text), {&kHole, 1}, kHoleLetter)),
      flow_(code.flow),
      tree_(parse(source_, language == Language::python ? tree_sitter_python() : tree_sitter_typescript())) {
  if (language == Language::python || !root().has_error() || source_.size() > kMaxScriptBytes) return;
  // TypeScript's grammar takes all of JavaScript but JSX, whose tags look like its casts.
  auto other = parse(source_, tree_sitter_tsx());
  if (!ts_node_has_error(ts_tree_root_node(other.get()))) tree_ = std::move(other);
}

}  // namespace seatbelt::code

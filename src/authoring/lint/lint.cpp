#include "authoring/lint/lint.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "authoring/examples.hpp"
#include "authoring/lint/checks.hpp"
#include "base/display.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"

namespace seatbelt::lint {

std::string cite_here(const Rule& rule) {
  const std::string place = format_text("{}:{}", shown_path(std::string(rule.file)), rule.line);
  return rule.name.empty() ? format_text("the rule at {}", place)
                           : format_text("{} ({})", cited(rule.name), place);
}

Diagnostics findings_in(const std::vector<Compilation>& compilations) {
  Diagnostics findings;
  for (const Compilation& compilation : compilations) {
    findings.insert(findings.end(), compilation.diagnostics.begin(), compilation.diagnostics.end());
    if (!compilation.is_compiled) continue;
    for (const auto check :
         {check_targets, check_conditions, check_wide_allows, check_duplicates, check_shadowing}) {
      check(compilation, findings);
    }
    for (ExampleResult& result : run_examples(compilation)) {
      if (result.failure) findings.push_back(std::move(*result.failure));
    }
  }
  check_unused_sets(compilations, findings);
  // Only its authors can mend a shared policy.
  for (Diagnostic& found : findings) {
    if (!found.source->url.empty()) found.fix.reset();
  }
  std::erase_if(findings, [](const Diagnostic& found) {
    return found.severity == Severity::warning && !found.source->url.empty();
  });

  // A file that several policies use is reported once.
  const auto identity = [](const Diagnostic& found) {
    return std::tie(found.source->path, found.span.begin, found.code, found.message);
  };
  std::ranges::sort(findings, {}, identity);
  findings.erase(std::ranges::unique(findings, {}, identity).begin(), findings.end());
  return findings;
}

std::string apply_fixes(const Source& source, const Diagnostics& findings) {
  std::string text;
  std::uint32_t copied = 0;
  for (const Diagnostic& found : findings) {
    if (!found.fix || found.source->path != source.path || found.fix->span.begin < copied) continue;
    text.append(Span{copied, found.fix->span.begin}.of(source.text)).append(found.fix->replacement);
    copied = found.fix->span.end;
  }
  return text.append(source.text, copied);
}

namespace {

using nlohmann::json;

constexpr int kJsonVersion = 1;

std::string dumped(const json& document) {
  return document.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

/// In SARIF's terms, which the JSON format shares: the end column is just past the last character.
json region_of(const Source& source, Span span) {
  const Position start = source.place_of(span.begin), end = source.place_of(span.end);
  return {{"startLine", start.line},
          {"startColumn", start.column},
          {"endLine", end.line},
          {"endColumn", end.column}};
}

/// Writes each byte that `is_special` as `%XX`.
template <class Predicate>
std::string percent_encoded(std::string_view text, Predicate is_special) {
  std::string encoded;
  for (const char c : text)
    encoded += is_special(c) ? format_text("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  return encoded;
}

json sarif_result(const Diagnostic& found) {
  const json artifact{{"uri", uri_of(shown_path(found.source->path))}};
  const json location{{"artifactLocation", artifact}, {"region", region_of(*found.source, found.span)}};
  json result{{"ruleId", name_of(found.code)},
              {"ruleIndex", &info_of(found.code) - all_codes().data()},
              {"level", name_of(found.severity)},
              {"message", {{"text", with_help(found)}}}};
  result["locations"][0]["physicalLocation"] = location;
  if (found.fix) {
    json& change = result["fixes"][0]["artifactChanges"][0];
    change["artifactLocation"] = artifact;
    change["replacements"][0] = {{"deletedRegion", region_of(*found.source, found.fix->span)},
                                 {"insertedContent", {{"text", found.fix->replacement}}}};
  }
  return result;
}

}  // namespace

std::string with_help(const Diagnostic& found) {
  return printable(found.message) + (found.help.empty() ? "" : "\nhelp: ") + printable(found.help);
}

std::string uri_of(const std::string& path) {
  const std::string uri =
      percent_encoded(path, [](char c) { return !is_identifier_char(c) && !contains("/.-~", c); });
  return path.starts_with('/') ? "file://" + uri : uri;
}

std::string as_text(const Diagnostics& findings) {
  if (findings.empty()) return {};
  std::string text;
  for (const Diagnostic& found : findings) text += render_here(found) + '\n';
  const std::size_t errors = std::ranges::count(findings, Severity::error, &Diagnostic::severity);
  const auto fixes =
      std::ranges::count_if(findings, [](const Diagnostic& found) { return found.fix.has_value(); });
  return text + format_text("{}, {}{}. `seatbelt lint --explain {}` says more.\n", counted(errors, "error"),
                            counted(findings.size() - errors, "warning"),
                            fixes > 0 ? format_text("; `--fix` mends {}", fixes) : "",
                            name_of(findings.front().code));
}

std::string as_json(const Diagnostics& findings) {
  json list = json::array();
  for (const Diagnostic& found : findings) {
    list.push_back({{"code", name_of(found.code)},
                    {"severity", name_of(found.severity)},
                    {"file", shown_path(found.source->path)},
                    {"region", region_of(*found.source, found.span)},
                    {"message", found.message},
                    {"help", found.help}});
    if (!found.fix) continue;
    list.back()["fix"] = {{"region", region_of(*found.source, found.fix->span)},
                          {"replacement", found.fix->replacement}};
  }
  return dumped({{"version", kJsonVersion}, {"findings", list}});
}

std::string as_sarif(const Diagnostics& findings, std::string_view version) {
  json run{{"columnKind", "unicodeCodePoints"}, {"results", json::array()}};
  json& driver = run["tool"]["driver"] = {{"name", "seatbelt"}, {"version", version}};
  for (const CodeInfo& info : all_codes()) {
    driver["rules"].push_back({{"id", name_of(info.code)},
                               {"shortDescription", {{"text", info.title}}},
                               {"help", {{"text", info.explanation}}},
                               {"defaultConfiguration", {{"level", name_of(info.severity)}}}});
  }
  for (const Diagnostic& found : findings) run["results"].push_back(sarif_result(found));
  return dumped({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", json::array({run})}});
}

std::string as_github(const Diagnostics& findings) {
  std::string text;
  for (const Diagnostic& found : findings) {
    const Position start = found.source->place_of(found.span.begin),
                   end = found.source->place_of(found.span.end);
    // GitHub takes columns only for an annotation on one line.
    const std::string columns =
        start.line == end.line ? format_text(",col={},endColumn={}", start.column, end.column) : "";
    text += format_text(
        "::{} file={},line={},endLine={}{},title={}::{}\n", name_of(found.severity),
        percent_encoded(printable(shown_path(found.source->path)), [](char c) { return contains("%:,", c); }),
        start.line, end.line, columns, name_of(found.code),
        percent_encoded(with_help(found), [](char c) { return contains("%\n", c); }));
  }
  return text;
}

}  // namespace seatbelt::lint

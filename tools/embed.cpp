// Compiles the built-in policy at build time: embed ROOT IMAGE ASSEMBLY FILE...
// The files are relative to ROOT. Each one in policies/packs/ becomes a pack, and the other policies one
// unit. All are also carried as text, for the language server.

#include <algorithm>
#include <exception>
#include <memory>
#include <stdexcept>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "policy/rules/policy.hpp"
#include "policy/rules/unit.hpp"
#include "policy/syntax/parse.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxImageBytes = 16U << 20U;

/// The digest makes the assembly change with the image, which compiler caches do not look into.
constexpr std::string_view kAssembly = R"(#define JOIN(a, b) a##b
#define PREFIXED(prefix, name) JOIN(prefix, name)
#define IMAGE PREFIXED(__USER_LABEL_PREFIX__, seatbelt_image)
#define SOURCES PREFIXED(__USER_LABEL_PREFIX__, seatbelt_sources)
#ifdef __APPLE__
  .const
#else
  .section .note.GNU-stack, "", %progbits
  .section .rodata
#endif
  .balign 16
  .globl IMAGE
  .incbin "{0}", 0, {1}
IMAGE:
  .incbin "{0}", {1}, {3}
  .ascii "{2}"
// A section of their own keeps them from between the pages that the hook reads.
#ifndef __APPLE__
  .section .seatbelt_sources, "a", %progbits
#endif
  .globl SOURCES
SOURCES:
  .incbin "{0}", {1} + {3}
)";

void stop_on_errors(const Diagnostics& diagnostics) {
  if (!has_errors(diagnostics)) return;
  for (const Diagnostic& diagnostic : diagnostics) print_error(render(diagnostic));
  throw std::runtime_error("the built-in policy does not compile");
}

syntax::File parse_file(const std::string& root, const std::string& path, Diagnostics& diagnostics) {
  FileText file = read_file(join_path(root, path), kMaxPolicyBytes);
  if (!file) throw std::runtime_error(format_text("{} {}", path, describe(file.problem)));
  return parse_policy(std::make_shared<const Source>(Source{path, std::move(file.text)}), diagnostics);
}

const Image& compile_image(const std::string& root, std::span<const std::string> paths, flat::Arena& arena) {
  Diagnostics diagnostics;
  std::vector<syntax::File> files, pack_files;
  for (const std::string& path : paths) {
    if (!path.ends_with(".seatbelt")) continue;
    (path.starts_with("policies/packs/") ? pack_files : files).push_back(parse_file(root, path, diagnostics));
  }
  Policy policy;
  const Unit* builtin = add_unit(policy, files, {}, arena, diagnostics);
  stop_on_errors(diagnostics);

  // A pack comes after those that it uses.
  std::ranges::stable_sort(pack_files, {}, [](const syntax::File& file) { return file.uses.size(); });
  std::vector<Unit> packs;
  for (const syntax::File& file : pack_files) {
    Policy with_pack = policy;
    const Unit* unit = add_unit(with_pack, {&file, 1}, {.layer = Layer::user}, arena, diagnostics);
    stop_on_errors(diagnostics);
    const std::string_view name = base_name(file.source->path);
    packs.push_back(*unit);
    packs.back().pack = arena.text(name.substr(0, name.find('.')));
    policy.packs.push_back(&arena.keep(packs.back()));
  }
  return arena.keep(Image{*builtin, arena.list(packs)});
}

void embed(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) throw std::runtime_error("usage: embed ROOT IMAGE ASSEMBLY FILE...");
  std::vector<std::byte> buffer(kMaxImageBytes);
  flat::Arena arena(buffer);
  const Image& image = compile_image(arguments[0], std::span(arguments).subspan(3), arena);
  const auto offset = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&image) - buffer.data());
  std::string bytes(reinterpret_cast<const char*>(buffer.data()), offset + sizeof(Image));
  for (const std::string& path : std::span(arguments).subspan(3))
    bytes += path + '\0' + read_file(join_path(arguments[0], path), kMaxPolicyBytes).text + '\0';
  bytes += '\0';
  replace_file(arguments[1], bytes);
  replace_file(arguments[2], format_text(kAssembly, arguments[1], offset, sha256(bytes), sizeof(Image)));
}

}  // namespace
}  // namespace seatbelt

int main(int argc, char** argv) {
  try {
    seatbelt::embed({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    seatbelt::print_error(std::string(error.what()) + "\n");
    return 1;
  }
}

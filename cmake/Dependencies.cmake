find_package(nlohmann_json REQUIRED)
find_package(pegtl REQUIRED)
find_package(CLI11 REQUIRED)
# Only the headers of these two are used.
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_package(PkgConfig REQUIRED)
# pkg-config also names what these need in turn, such as the parts of Abseil for RE2.
pkg_check_modules(LINKED REQUIRED re2 libmd zlib)
if(SEATBELT_STATIC)
  set(linked_libraries ${LINKED_STATIC_LDFLAGS})
else()
  set(linked_libraries ${LINKED_LINK_LIBRARIES} ${LINKED_LDFLAGS_OTHER})
endif()

# Sets `variable` to the unpacked npm package, unless a packager has set it to a local copy.
function(seatbelt_npm_sources variable package version sha256)
  set(${variable} "" CACHE PATH "An unpacked copy of the npm package ${package}@${version}")
  if(${variable})
    return()
  endif()
  set(folder ${PROJECT_BINARY_DIR}/npm/${package}-${version})
  if(NOT EXISTS ${folder}/package)
    message(STATUS "Fetching ${package}@${version} with npm")
    file(MAKE_DIRECTORY ${folder})
    execute_process(COMMAND npm pack --silent ${package}@${version}
      WORKING_DIRECTORY ${folder} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    file(SHA256 ${folder}/${package}-${version}.tgz found)
    if(NOT found STREQUAL sha256)
      message(FATAL_ERROR "${package}@${version} has SHA-256 ${found}; expected ${sha256}")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${folder}/${package}-${version}.tgz DESTINATION ${folder})
  endif()
  set(${variable} ${folder}/package PARENT_SCOPE)
endfunction()

seatbelt_npm_sources(SEATBELT_TREE_SITTER tree-sitter 0.25.1
  07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
seatbelt_npm_sources(SEATBELT_TREE_SITTER_BASH tree-sitter-bash 0.25.1
  d4b2819508ea97cb8953fff7e304a610d443007bd395c8f03a15de9a8ae4a6f9)
seatbelt_npm_sources(SEATBELT_TREE_SITTER_PYTHON tree-sitter-python 0.25.0
  63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)
seatbelt_npm_sources(SEATBELT_TREE_SITTER_TYPESCRIPT tree-sitter-typescript 0.23.2
  0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1)

set(runtime ${SEATBELT_TREE_SITTER}/vendor/tree-sitter/lib)
add_library(tree_sitter STATIC ${runtime}/src/lib.c)
foreach(grammar ${SEATBELT_TREE_SITTER_BASH} ${SEATBELT_TREE_SITTER_PYTHON}
    ${SEATBELT_TREE_SITTER_TYPESCRIPT}/typescript ${SEATBELT_TREE_SITTER_TYPESCRIPT}/tsx)
  target_sources(tree_sitter PRIVATE ${grammar}/src/parser.c ${grammar}/src/scanner.c)
  set_source_files_properties(${grammar}/src/scanner.c PROPERTIES INCLUDE_DIRECTORIES ${grammar}/src)
endforeach()
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)
target_compile_options(tree_sitter PRIVATE -w)

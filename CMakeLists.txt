cmake_minimum_required(VERSION 3.25)
project(seatbelt VERSION 0.2.0 DESCRIPTION "Judges each tool call of a coding agent before it runs" LANGUAGES C CXX ASM)

option(SEATBELT_TESTS "Build the tests" ON)
set(SEATBELT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
# Loading shared libraries would take longer than judging a call.
include(CMakeDependentOption)
cmake_dependent_option(SEATBELT_STATIC "Link the program statically" ON "NOT APPLE;NOT SEATBELT_SANITIZE" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The hook's code runs once, from cold pages, so the larger code of -O3 only makes it slower.
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-ffunction-sections -fdata-sections)
if(SEATBELT_SANITIZE)
  add_compile_options(-fsanitize=${SEATBELT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SEATBELT_SANITIZE})
endif()

include(cmake/Dependencies.cmake)

# Only with Debian 12's compilers: a newer one, or a newer SDK, brings warnings that must not stop a user.
if("${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 16)[.]")
  set(warnings_as_errors -Werror)
endif()

add_library(seatbelt_settings INTERFACE)
target_include_directories(seatbelt_settings INTERFACE src ${PROJECT_SOURCE_DIR})
target_compile_options(seatbelt_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers ${warnings_as_errors}>
  # When optimising, GCC 12 reports faults inside std::string and std::optional that are not there.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # GCC compiles a tenth faster if it collects no garbage below 512 MB.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)
target_link_libraries(seatbelt_settings INTERFACE nlohmann_json::nlohmann_json)
target_include_directories(seatbelt_settings SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated
  ${FMT_INCLUDE_DIR} ${TOML_INCLUDE_DIR} ${LINKED_INCLUDE_DIRS})

# All of src/ but main. tests/project/layers_test.cpp holds its folders to their order.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(main|policy/rules/builtin)\\.cpp$")
add_library(seatbelt_core STATIC ${sources})
target_link_libraries(seatbelt_core PUBLIC seatbelt_settings tree_sitter taocpp::pegtl CLI11::CLI11 ${linked_libraries})
target_precompile_headers(seatbelt_core PRIVATE cmake/precompiled.hpp)
# These two set macros that the precompiled header was made without.
set_source_files_properties(src/base/format.cpp src/cli/parser.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# The hook never runs these, and they compile a quarter faster so.
list(FILTER sources INCLUDE REGEX "/src/(authoring/|agents/install/|cli/subcommands/|cli/parser)")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
set_source_files_properties(src/cli/parser.cpp PROPERTIES COMPILE_DEFINITIONS
  "SEATBELT_VERSION=\"${PROJECT_VERSION}\";SEATBELT_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")

include(cmake/Builtin.cmake)
include(cmake/Embedded.cmake)
include(cmake/Program.cmake)
include(cmake/Packaging.cmake)

if(SEATBELT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/Fuzzers.cmake)
endif()

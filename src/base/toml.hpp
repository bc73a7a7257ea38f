// toml++, to be included through this file alone.
#pragma once

// Its parser asserts things that bad input such as `[/a]` breaks, before it reports that input as an error.
// A debug build would abort, and under NDEBUG Clang would take the assertion for a fact.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

// Text with places to fill in: printf's formats, Python's, and the templates of library declarations.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "languages/runtime.hpp"

namespace seatbelt::languages {

/// The first value, with the others in place of its `%s` and other conversions.
Value format_printf(std::span<const Value> values, FlowGraph& flows);

/// Puts what `field` gives in place of each `{key}` and `{key:style}`. `{{` and `}}` are braces.
Object format_fields(const Value& format, Heap& heap,
                     const std::function<Object(std::string_view key, std::string_view style)>& field);

/// A template of the function's declaration, filled in for one call. docs/libraries.md lists the fields.
Object fill_template(std::string_view text, const library::Function& function, const Arguments& arguments,
                     Runtime& runtime);

}  // namespace seatbelt::languages

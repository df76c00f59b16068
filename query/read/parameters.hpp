// The values of a query's $names. A document holds each in its key `params`, as a literal of SQL.
#pragma once

#include <string>

#include "plan/settings/document.hpp"

namespace swell {

// It has letters, digits and _, and nothing else.
bool is_plain_name(Text name);

// Text in single quotes, and the same cast to a type.
std::string string_literal(Text text);
std::string typed_literal(Text text, const std::string& type);

// Each of these gives an override, PATH=VALUE, or throws UsageError.
std::string parameter_override(const std::string& name, const std::string& literal);
// `argument` is NAME=VALUE or NAME:TYPE=VALUE. With no type, a value is text unless JSON would take
// it for a number or a truth.
std::string parameter_override(const std::string& argument);

// A name that the query lacks is most likely misspelt. Throws UsageError.
void refuse_unused_parameters(const Document& query);

}  // namespace swell

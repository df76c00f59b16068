// The words that SQL keeps for itself, and those that start SQL which Swell lacks.
#pragma once

#include "expr/parse/token_stream.hpp"

namespace swell::sql {

// It cannot name a column or a table, unless it is in quotes.
bool is_reserved(const expr::Token& token);

// It can be an alias with no AS before it.
bool is_bare_alias(const expr::Token& token);

// Throws QueryError, with the feature's name, if the next tokens start one that Swell lacks.
void refuse_missing_feature(const expr::TokenStream& in);

}  // namespace swell::sql

// Reads the name of a type, in Swell's words or in SQL's: int64, DECIMAL(12, 2), STRUCT(a TEXT)[].
#pragma once

#include <optional>
#include <vector>

#include "data/data_type.hpp"
#include "expr/parse/token_stream.hpp"

namespace swell::expr {

// What a word stands for, apart from any details that follow it.
std::optional<DataType> type_of(const Token& token);

// These throw QueryError. The second takes all of the text.
DataType parse_type(TokenStream& tokens);
DataType parse_type(const Origin& origin);

// Refuses a name that two members share, and a type that is past the limits. `where` is to blame.
DataType checked_struct(std::vector<Member> members, const Origin& origin, Text where);

}  // namespace swell::expr

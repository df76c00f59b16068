// How a row of text says which change it is.
#pragma once

#include "data/layout.hpp"

namespace swell::change_word {

inline constexpr Text column = "_op";

inline constexpr Text insert = "insert";
inline constexpr Text upsert = "upsert";  // By a primary key.
inline constexpr Text remove = "delete";

// Only next to the Debezium format. An update has its old row too, and on its way to a writer that
// is the row before it.
inline constexpr Text update = "update";
inline constexpr Text replaced = "replaced";

}  // namespace swell::change_word

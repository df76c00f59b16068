// The parts of the registry, each in a file of its own.
#pragma once

#include "expr/functions/function.hpp"

namespace swell::expr {

void add_choice_functions(FunctionRegistry& all);
void add_number_functions(FunctionRegistry& all);
void add_decimal_functions(FunctionRegistry& all);
void add_text_functions(FunctionRegistry& all);
void add_formatting_functions(FunctionRegistry& all);
void add_like_functions(FunctionRegistry& all);
void add_regexp_functions(FunctionRegistry& all);
void add_encoding_functions(FunctionRegistry& all);
void add_calendar_functions(FunctionRegistry& all);
void add_time_arithmetic(FunctionRegistry& all);
void add_time_text_functions(FunctionRegistry& all);
void add_list_functions(FunctionRegistry& all);
void add_struct_functions(FunctionRegistry& all);
void add_json_functions(FunctionRegistry& all);

void add_total_aggregates(FunctionRegistry& all);
void add_picking_aggregates(FunctionRegistry& all);
void add_list_aggregates(FunctionRegistry& all);
void add_quantile_aggregates(FunctionRegistry& all);
void add_approximate_aggregates(FunctionRegistry& all);

}  // namespace swell::expr

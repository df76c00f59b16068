// The functions that take values of any type, and choose among them.
#include "data/utf8.hpp"
#include "expr/functions/comparison.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

Vector fail_with_message(const Call& call) {
  const Vector& messages = call.arguments[0];
  for (size_t row = 0; row < call.rows; ++row) {
    if (messages.has_value(row)) throw RowError(on_one_line(messages.at<Text>(row)));
  }
  return Vector::null(TypeId::null);
}

Operation type_name(CallSite& site) {
  const DataType type = std::exchange(site.types, {})[0];
  return {TypeId::string, [name = sql_name_of(type)](const Call& call) {
            return Vector{.values = call.work.filled<Text>(call.rows, name)};
          }};
}

}  // namespace

void add_choice_functions(FunctionRegistry& all) {
  all.add("coalesce(a, …)", "The first that is not null", "coalesce(NULL, 2, 3)", "2");
  all.add("ifnull(a, b)", "`a`, or `b` if that is null", "ifnull(NULL, 'none')", "none");
  all.add("nullif(a, b)", "`a`, or null if it equals `b`", "nullif(0, 0)", "NULL");
  all.add("if(condition, a, b)", "`a` if the condition is true, and otherwise `b`",
          "if(1 > 2, 'yes', 'no')", "no");
  all.add("try(x)", "`x`, or null where computing it fails", "try(('x' || 1)::bigint)", "NULL");

  const unsigned of_several = Function::variadic | Function::unifies | Function::sees_nulls;
  all.add("least(a, …)", "The least that is not null", "least(3, NULL, 2)", "2")
      .is(of_several)
      .prepares({any_type, any_type},
                [](CallSite& site) { return extremum(false, site.types[0]); });
  all.add("greatest(a, …)", "The greatest that is not null", "greatest('a', 'b')", "b")
      .is(of_several)
      .prepares({any_type, any_type}, [](CallSite& site) { return extremum(true, site.types[0]); });
  all.add("error(message)", "Fails with that message, unless it is null",
          "CASE WHEN 2 > 1 THEN 'fine' ELSE error('no such rate') END", "fine")
      .takes({TypeId::string}, TypeId::null, fail_with_message);
  all.add("typeof(x)", "The type of `x`, by its name in SQL", "typeof(['a'])", "VARCHAR[]")
      .is(Function::sees_nulls)
      .prepares({any_type}, type_name);
}

}  // namespace swell::expr

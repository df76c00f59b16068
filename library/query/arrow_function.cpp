#include "library/query/arrow_function.hpp"

#include <fmt/format.h>

#include "format/arrow/arrow_builder.hpp"
#include "format/arrow/arrow_column.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

// A copy, since the function may keep it.
ArrowData argument_for(const expr::Vector& values, DataType type, const expr::Call& call) {
  Arena arena;
  const auto columns = arena.allocate<Column>(1);
  columns[0] = expr::store(values, call.rows, call.work, arena);
  const Batch batch = arena.seal(columns, Selection::all(static_cast<uint32_t>(call.rows)));
  ArrowBuilder builder(Schema{{{"", type}}}, ArrowIntervals::exact);
  const OwnedSchema schema = builder.schema();
  const OwnedArray rows = builder.array_of(batch);
  ArrowData data;
  std::swap(data.schema, *schema.children[0]);
  std::swap(data.array, *rows.children[0]);
  return data;
}

expr::Vector result_of(ArrowData data, DataType type, const expr::Call& call) {
  if (!data.schema.release || !data.array.release) throw InputError("it gave no array");
  if (std::cmp_not_equal(data.array.length, call.rows))
    throw InputError(fmt::format("it gave {} values for {} rows", data.array.length, call.rows));
  const ArrowColumn given(data.schema);
  if (!given.misfit().empty()) throw InputError("it gave " + given.misfit());
  const auto [array, lease] = leased(OwnedArray::taken_from(data.array));
  const Selection rows = Selection::all(static_cast<uint32_t>(call.rows));
  Arena arena;
  const Column column = given.read_as(type, /*exact=*/false, *array, 0, rows.count, arena);
  arena.keep(lease);
  call.work.keep(arena.seal());
  return expr::load(column, type, rows, call.work);
}

}  // namespace

std::shared_ptr<const expr::Function> adapt_function(const std::string& name,
                                                     const std::vector<DataType>& parameters,
                                                     DataType result, Query::Function function) {
  const auto shared = std::make_shared<const Query::Function>(std::move(function));
  const auto kernel = [=](const expr::Call& call) {
    std::vector<ArrowData> arguments;
    arguments.reserve(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i)
      arguments.push_back(argument_for(call.arguments[i], parameters[i], call));
    try {
      return result_of((*shared)(std::move(arguments)), result, call);
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("the function {}: {}", name, error.what()));
    }
  };
  auto adapted = std::make_shared<expr::Function>();
  // A time of any kind is cast to the kind that is declared.
  std::vector<DataType> accepted = parameters;
  std::ranges::replace_if(accepted, is_timestamp, expr::any_type);
  adapted->is(expr::Function::sees_nulls).prepares(accepted, [=](expr::CallSite& site) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      const DataType given = std::exchange(site.types[i], parameters[i]);
      if (is_timestamp(parameters[i]) && !is_moment(given) && given != TypeId::null &&
          !site.literals[i])
        throw expr::Fault("found " + name_of(given) + ", expected a timestamp");
    }
    // As one that varies, it is not called while the query is planned.
    return expr::Operation{.result = result, .apply = kernel, .varies = true};
  });
  return adapted;
}

}  // namespace swell

#include <system_error>

#include "source/caller_source.hpp"
#include "swell/query.hpp"

namespace swell {
namespace {

std::shared_ptr<const ColumnMatcher::Input> columns_of(const ArrowSchema& schema) {
  if (!schema.release || Text(schema.format) != "+s")
    throw std::invalid_argument("expected a table or a batch of rows, and found a single column");
  return std::make_shared<ColumnMatcher::Input>("the given rows", schema);
}

OwnedArray without_null_rows(OwnedArray rows) {
  if (rows.null_count > 0) throw std::invalid_argument("a table's row cannot be null as a whole");
  return rows;
}

}  // namespace

bool Feed::push(ArrowData batch) {
  return table_->chunks.give(
      {columns_of(batch.schema), without_null_rows(OwnedArray::taken_from(batch.array))});
}

bool Feed::push(ArrowArrayStream* stream) {
  auto own = ArrowOwned<ArrowArrayStream>::taken_from(*stream);
  if (!own) throw std::invalid_argument("the stream has been read already");
  const auto check = [&own](int error) {
    if (error == 0) return;
    const char* message = own.get_last_error(&own);
    throw std::runtime_error(message ? message : std::generic_category().message(error));
  };
  OwnedSchema schema;
  check(own.get_schema(&own, &schema));
  const auto columns = columns_of(schema);
  // The first chunk has no rows, so that an empty stream still gives the table its columns.
  for (OwnedArray rows;
       table_->chunks.give({columns, without_null_rows(std::exchange(rows, {}))});) {
    check(own.get_next(&own, &rows));
    if (!rows) return true;
  }
  return false;
}

void Feed::end() { table_->chunks.end(); }

void Feed::fail(const std::string& why) {
  table_->chunks.end(std::make_exception_ptr(std::runtime_error(why)));
}

bool Feed::is_read() const { return table_->is_read; }

}  // namespace swell

#include "sink/folder/partition_names.hpp"

#include <climits>

#include <fmt/format.h>

#include "data/percent_encoding.hpp"
#include "format/core/partition_names.hpp"
#include "format/core/row_writer.hpp"
#include "sink/core/column_names.hpp"

namespace swell {

PartitionNames::PartitionNames(const Schema& schema, const std::vector<std::string>& partition_by) {
  for (const std::string& name : schema.open ? std::vector<std::string>() : partition_by) {
    const size_t column = column_named(schema, name, "partition_by");
    const Field& field = schema.fields[column];
    if (std::ranges::count(keys_, column, &Key::column) > 0)
      throw QueryError("partition_by", quote(name) + " is in the list twice");
    // Readers pass over the folders whose names start so.
    if (field.name.find_first_of("._") == 0)
      throw QueryError("partition_by", "other programs take a folder " + quote(field.name) +
                                           " for a hidden one; rename the column");
    keys_.push_back({column, field.type, percent_encoded(field.name) + "="});
  }
  for (size_t column = 0; column < schema.fields.size(); ++column) {
    if (std::ranges::count(keys_, column, &Key::column) > 0) continue;
    stored_.fields.push_back(schema.fields[column]);
    stored_places_.push_back(column);
  }
  if (!keys_.empty() && stored_.names().empty())
    throw QueryError("partition_by", "it leaves no column for the files");
}

std::vector<Column> PartitionNames::stored_columns(std::span<const Column> columns) const {
  std::vector<Column> stored;
  stored.reserve(stored_places_.size());
  for (const size_t place : stored_places_) stored.push_back(columns[place]);
  return stored;
}

const std::string& PartitionNames::folder_of(std::span<const Column> columns, size_t row) {
  folder_.clear();
  for (const Key& key : keys_) {
    const size_t start = folder_.size();
    folder_ += key.start;
    if (columns[key.column].has_value(row)) {
      append_plain(value_.erase(), columns[key.column], key.type, row);
      // With its first letter escaped, such text is not taken for a null.
      const bool looks_null = value_ == null_partition || equal_in_any_case(value_, "NULL");
      folder_ += looks_null ? fmt::format("%{:02X}{}", value_[0], value_.substr(1))
                            : percent_encoded(value_);
    } else {
      folder_ += null_partition;
    }
    if (folder_.size() - start > NAME_MAX)
      throw std::runtime_error(
          fmt::format("the name of the folder {} is past the limit of {} bytes",
                      quote(folder_.substr(start)), NAME_MAX));
    folder_ += '/';
  }
  return folder_;
}

}  // namespace swell

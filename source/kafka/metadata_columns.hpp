// Adds the columns that come from a message itself to those that come from its value.
#pragma once

#include <span>

#include "data/arena.hpp"
#include "data/column_draft.hpp"
#include "source/kafka/partition_reader.hpp"

namespace swell {

class MetadataColumns {
 public:
  // The arguments must outlive this.
  MetadataColumns(std::span<const MetadataColumn> columns, const PartitionReader& partitions)
      : columns_(columns), partitions_(partitions) {}

  // Throws QueryError if the values have a column of the same name.
  void add_to(Schema& of_values);
  // Gives the fields of the values.
  std::vector<Field> settle(std::vector<Field> wanted);

  // Throws BadRow if the message does not fit the columns.
  void check(const kafka::Message& message) const;
  // `messages` has that of each row.
  Batch extend(Batch values, std::span<const kafka::Message* const> messages);

 private:
  Datum value_of(const MetadataColumn& column, const kafka::Message& message);

  std::span<const MetadataColumn> columns_;
  const PartitionReader& partitions_;
  std::vector<size_t> places_;
  std::vector<std::optional<ColumnDraft>> drafts_;  // None for a column that is pruned.
  bool has_text_key_ = false;
  std::string json_;
  Arena arena_;
};

}  // namespace swell

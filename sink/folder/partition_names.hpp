// Names the key=value folders of a row, and leaves those columns out of its file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/column.hpp"
#include "data/schema.hpp"

namespace swell {

class PartitionNames {
 public:
  // Throws QueryError.
  PartitionNames(const Schema& schema, const std::vector<std::string>& partition_by);

  const Schema& stored() const { return stored_; }
  std::vector<Column> stored_columns(std::span<const Column> columns) const;

  // Such as "day=2026-01-31/site=a%2Fb/". It lasts until the next call. Throws std::runtime_error
  // for a name that is too long.
  const std::string& folder_of(std::span<const Column> columns, size_t row);

 private:
  struct Key {
    size_t column;
    DataType type;
    std::string start;  // What the name of the key's folder starts with.
  };

  std::vector<Key> keys_;
  Schema stored_;
  std::vector<size_t> stored_places_;
  std::string folder_;
  std::string value_;
};

}  // namespace swell

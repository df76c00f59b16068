// Reads the key of a tombstone as the primary key of the row that it deletes.
#pragma once

#include <string>
#include <vector>

#include "format/record/record_decoder.hpp"

namespace swell {

class TombstoneKeys {
 public:
  // A column of `primary_key` that `of_values` lacks comes from the message's metadata.
  TombstoneKeys(const std::vector<std::string>& primary_key, const Schema& of_values);

  // True if the key is in the format of the values, and so is no text.
  bool is_for(const RecordDecoder& values, Text key) const;
  // As a JSON object, which lasts until the next call.
  Text as_object(Text key);

 private:
  bool is_one_blob() const { return columns_.size() == 1 && columns_[0].type == TypeId::blob; }

  std::vector<Field> columns_;
  std::string object_;
};

}  // namespace swell

// Matches the columns of several Arrow inputs by name, and makes batches of their arrays.
#pragma once

#include <map>

#include "format/arrow/arrow_column.hpp"
#include "format/cell/path_columns.hpp"

namespace swell {

class ColumnMatcher {
 public:
  // The columns of one file or stream.
  struct Input {
    Input(std::string input_name, const ArrowSchema& schema);

    std::optional<size_t> find(const std::string& column) const;

    std::string name;
    std::vector<ArrowColumn> columns;
  };

  // The arguments must outlive this.
  ColumnMatcher(const ReadOptions& options, PathColumns& paths)
      : options_(options), paths_(paths) {}

  void observe(const Input& input);
  // The schema of the inputs that were observed. Throws QueryError.
  Schema schema();
  // Throws QueryError for a column that is wanted and cannot be read.
  void settle(const Schema& wanted);
  const std::vector<Field>& fields() const { return fields_; }

  // The places of the input's columns that are wanted.
  std::vector<size_t> wanted_of(const Input& input) const;
  // Up to `count` rows, or fewer if they are large. `rows` has the columns at those `places`, and
  // lasts as long as `lease`. Throws InputError.
  Batch batch_of(const Input& input, const std::vector<size_t>& places, const ArrowArray& rows,
                 const Lease& lease, int64_t first, uint32_t count);
  // A column of one row, if the field comes from the input's path.
  std::optional<Column> from_path(const Input& input, size_t field, uint32_t count, Arena& arena);

 private:
  Column converted(const ArrowColumn& column, const ArrowArray& array, int64_t first,
                   uint32_t count, DataType to);

  const ReadOptions& options_;
  PathColumns& paths_;
  std::vector<Field> fields_;
  bool has_inputs_ = false;
  std::map<std::string, std::string> refusals_;  // By the name of a column.
  Arena arena_;
};

}  // namespace swell

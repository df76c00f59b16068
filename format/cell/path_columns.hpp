// The columns that come from a file's path: its name, and those of its key=value folders.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/bytes/connector.hpp"
#include "format/cell/cell.hpp"
#include "format/core/read_options.hpp"

namespace swell {

class PathColumns {
 public:
  PathColumns() = default;
  // Takes any that are listed out of `options`. Throws QueryError.
  PathColumns(ReadOptions& options, std::span<const Split> files);

  bool empty() const { return fields_.empty(); }
  // A folder's column takes the place of one of the same name in the files. Throws QueryError.
  void add_to(Schema& schema);
  std::vector<Field> without_added(std::span<const Field> fields) const;
  // Gives a cell for each column of the schema, for those of the fields above.
  std::span<const Cell> extend(const std::string& path, std::span<const Cell> own);

  // Sets their cells, among one for each column of the schema. They last until the next call.
  void fill(const std::string& path, std::span<Cell> cells);
  bool has_place(size_t column) const { return std::ranges::count(places_, column) > 0; }

 private:
  using Values = std::vector<std::pair<std::string, std::optional<std::string>>>;

  Values folders_of(const std::string& path) const;
  size_t place_of(const std::string& name) const;  // Among `fields_`, or else their count.
  void add_folder_fields(std::span<const Split> files);

  PathOptions options_;
  std::vector<Field> fields_;
  std::vector<size_t> places_;
  size_t first_added_ = 0;
  size_t added_ = 0;
  std::vector<Cell> cells_;
  std::optional<std::string> path_;  // The path that `values_` were taken from.
  std::vector<std::optional<std::string>> values_;
};

}  // namespace swell

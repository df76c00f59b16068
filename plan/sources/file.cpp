#include "plan/sources/file.hpp"

#include "plan/formats/reading_keys.hpp"
#include "source/core/conforming_scanner.hpp"
#include "source/file/file_source.hpp"
#include "source/file/glob.hpp"

namespace swell {

namespace {

Key path_key() { return {"path", value::path(), "One file, or a glob", required}; }

LogicalSource read_file(const Setting& setting, uint32_t batch_rows, bool is_table) {
  const bool follow = setting["follow"].is_true();
  const std::filesystem::path path = setting["path"].file();
  LogicalSource source = read_connector_source(
      setting, {follow, follow, is_table}, batch_rows,
      [path, follow, is_table](ReadOptions options) {
        if (is_table) return make_conforming_scanner(make_file_source(path, std::move(options)));
        return (follow ? make_following_source : make_file_source)(path, std::move(options));
      });
  source.path = path;
  if (std::error_code ignored;
      path == "/dev/stdin" || is_fifo(path, ignored) || is_character_file(path, ignored))
    source.resuming = Resuming::loses_rows;
  source.files = {path};
  if (is_glob(path)) std::ranges::copy(files_matching(path), std::back_inserter(source.files));
  return source;
}

}  // namespace

SourceKind file_source() {
  return {"file", "Reads a file, or those of a glob",
          Keys{path_key(), {"follow", value::boolean(), "Like tail -F"}} + reading_keys(),
          [](const Setting& source, const NodeOptions& node) {
            return read_file(source, node.batch_rows, false);
          }};
}

ValueType table_type() {
  const ValueType follow =
      value::refused("a table is read once; to follow a file, make it a source and use a join");
  return value::object(
      Keys{{"type", value::choice({"file"}), "Optional"}, path_key(), {"follow", follow, ""}} +
      reading_keys());
}

LogicalSource read_table(const Setting& table) try {
  return read_file(table, max_batch_rows, true);
} catch (const QueryError& error) {
  throw UsageError(error.at(table.label()));
}

}  // namespace swell

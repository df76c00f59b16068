// Reads Parquet a few pages at a time, so that memory does not grow with a file or a row group.
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "format/parquet/module/arrow_module.hpp"

namespace swell {
namespace {

using parquet::arrow::SchemaField;

void add_leaves(const SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const SchemaField& child : field.children) add_leaves(child, leaves);
}

class ParquetFile final : public ArrowFile {
 public:
  explicit ParquetFile(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
    parquet::ReaderProperties pages;
    pages.enable_buffered_stream();
    pages.set_buffer_size(1 << 14);
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays;
    arrays.set_use_threads(false);
    arrays.set_pre_buffer(false);
    arrays.set_arrow_extensions_enabled(true);
    arrays.set_smallest_decimal_enabled(true);
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Its years pass 2262.
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file, pages));
    reader_ = checked(builder.properties(arrays)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
    int64_t rows = 0;
    for (int group = 0; group < metadata_->num_row_groups(); ++group)
      rows += metadata_->RowGroup(group)->num_rows();
    if (rows != metadata_->num_rows()) throw std::runtime_error("its counts of rows disagree");
  }

  OwnedSchema schema() override {
    arrow::FieldVector fields;
    for (const SchemaField& field : columns()) fields.push_back(with_intervals(field));
    return exported(arrow::Schema(fields));
  }

  size_t groups() const override { return static_cast<size_t>(metadata_->num_row_groups()); }

  OwnedArray range_of(size_t group, size_t column) override {
    const SchemaField& field = columns()[column];
    if (!field.is_leaf()) return {};
    const auto statistics =
        metadata_->RowGroup(static_cast<int>(group))->ColumnChunk(field.column_index)->statistics();
    arrow::ScalarVector ends(2);
    if (!statistics || !statistics->HasMinMax() ||
        !parquet::arrow::StatisticsAsScalars(*statistics, &ends[0], &ends[1]).ok())
      return {};
    const auto builder = checked(arrow::MakeBuilder(ends[0]->type));
    check(builder->AppendScalars(ends));
    const auto values = checked(builder->Finish());
    OwnedArray out;
    if (values->type()->Equals(field.field->type())) check(arrow::ExportArray(*values, &out));
    return out;
  }

  void begin(size_t group, const std::vector<size_t>& wanted) override {
    constexpr int64_t batch_bytes = 1 << 20;
    const auto own = metadata_->RowGroup(static_cast<int>(group));
    std::vector<int> leaves;
    for (const size_t column : wanted) add_leaves(columns()[column], leaves);
    int64_t bytes = 1;
    for (const int leaf : leaves) bytes += own->ColumnChunk(leaf)->total_uncompressed_size();
    rows_left_ = own->num_rows();
    reader_->set_batch_size(std::clamp<int64_t>(
        batch_bytes / (bytes / std::max<int64_t>(rows_left_, 1) + 1), 8, 32768));
    batches_ = checked(reader_->GetRecordBatchReader({static_cast<int>(group)}, leaves));
  }

  OwnedArray next() override {
    const auto batch = checked(batches_->Next());
    if (batch) check(is_plain(*batch) ? batch->Validate() : batch->ValidateFull());
    if (batch) rows_left_ -= batch->num_rows();
    if (batch ? rows_left_ < 0 : rows_left_ != 0)
      throw std::runtime_error("a row group has another number of rows than it says");
    return exported(batch);
  }

 private:
  const std::vector<SchemaField>& columns() const { return reader_->manifest().schema_fields; }

  // Such arrays hold no indexes that a damaged file could have made.
  static bool is_plain(const arrow::RecordBatch& batch) {
    return std::ranges::all_of(batch.schema()->fields(), [](const auto& field) {
      return field->type()->num_fields() == 0 && field->type()->id() != arrow::Type::DICTIONARY;
    });
  }

  std::shared_ptr<arrow::Field> with_intervals(const SchemaField& column) const {
    const std::shared_ptr<arrow::Field>& field = column.field;
    if (column.is_leaf()) {
      const bool is_interval =
          metadata_->schema()->Column(column.column_index)->logical_type()->is_interval();
      return is_interval ? field->WithMetadata(
                               arrow::key_value_metadata({extension_key}, {parquet_interval}))
                         : field;
    }
    arrow::FieldVector children;
    for (const SchemaField& child : column.children) children.push_back(with_intervals(child));
    if (field->type()->id() == arrow::Type::STRUCT)
      return field->WithType(arrow::struct_(children));
    return field->type()->id() == arrow::Type::LIST ? field->WithType(arrow::list(children.at(0)))
                                                    : field;
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  int64_t rows_left_ = 0;
};

}  // namespace

std::unique_ptr<ArrowFile> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  return std::make_unique<ParquetFile>(file);
}

}  // namespace swell

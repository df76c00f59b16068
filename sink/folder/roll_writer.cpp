#include "sink/folder/roll_writer.hpp"

#include <fmt/format.h>

namespace swell {

void RollWriter::write(const RollPlan& plan, const PartitionSpool& spool) {
  constexpr size_t rows_at_a_time = 1024;
  layouts_ = plan.schema.layouts();
  partition_.reset();
  spool.read([&](const std::string& partition, Text frames) {
    while (const auto row = take_frame(frames)) {
      if (!writer_ || partition != partition_ || row_bytes_ >= plan.file_bytes)
        begin_file(plan, partition);
      rows_.push_back(row->data());
      row_bytes_ += sizeof(uint32_t) + row->size();
      if (rows_.size() == rows_at_a_time) write_rows();
    }
    write_rows();
  });
  finish_file();
  files_->sync();
}

void RollWriter::begin_file(const RollPlan& plan, const std::string& partition) {
  finish_file();
  if (stop_.is_set()) throw RetryCancelled();
  if (std::exchange(partition_, partition) != partition) files_begun_ = 0;
  files_->begin(
      fmt::format("{}part-{}-{:03}{}", partition, plan.name, files_begun_++, options_.extension),
      plan.name);
  writer_ = options_.format->make_writer(plan.schema);
  out_ = writer_->header();
  row_bytes_ = 0;
}

void RollWriter::write_rows() {
  constexpr size_t write_bytes = size_t{256} << 10;
  if (rows_.empty()) return;
  std::vector<Column> columns(layouts_.size());
  unpack_rows(layouts_, rows_, columns, arena_);
  for (size_t row = 0; row < rows_.size(); ++row) writer_->append(out_, columns, row);
  rows_.clear();
  arena_.clear();
  if (out_.size() < write_bytes) return;
  files_->append(out_);
  out_.clear();
}

void RollWriter::finish_file() {
  if (!writer_) return;
  write_rows();
  files_->append(out_ += std::exchange(writer_, nullptr)->trailer());
  files_->finish();
}

}  // namespace swell

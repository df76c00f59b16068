#include "sink/folder/folder_sink.hpp"

#include <deque>
#include <random>

#include <fmt/format.h>

#include "engine/wire/encoding.hpp"
#include "sink/core/column_names.hpp"
#include "sink/core/staged_rows.hpp"
#include "sink/folder/partition_names.hpp"
#include "sink/folder/roll_writer.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// A roll of many partitions ends at so many times the size of a file.
constexpr size_t files_per_roll = 16;
constexpr size_t staging_bytes = size_t{256} << 10;

// It starts with the time, so that a later run's files sort after an earlier one's.
std::string new_run_name() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:013}-{:06x}", now / std::chrono::milliseconds(1),
                     std::random_device()() >> 8);
}

class FolderSink final : public Sink {
 public:
  explicit FolderSink(FolderOptions options) : options_(std::move(options)) {}

  void bind(const Schema& schema) override {
    require_distinct_names(schema);
    partitions_.emplace(schema, options_.partition_by);
    options_.format->make_writer(partitions_->stored());
    layouts_ = partitions_->stored().layouts();
  }

  void recover(const std::string& note, const Staging& staging) override {
    staging_.emplace(staging);
    for (ByteReader in(note); in.remaining() > 0;) {
      if (in.get<uint32_t>() != folder_note_mark) refuse_saved_as("one file");
      Roll& roll =
          rolls_.emplace_back(Roll{{in.get_text(), in.get<uint64_t>(), decode_schema(in)}});
      const auto count = in.get<uint64_t>();
      const std::string described = in.get_text();
      ByteReader pieces(described);
      roll.staged.emplace(staging).recover(pieces);
      // Its pieces are removed only once all its files have been written.
      if (roll.staged->prepared().size() == count)
        roll.staged->read_all(std::bind_front(&Roll::unstage, &roll));
      roll.is_sealed = true;
    }
  }

  void open() override {
    writer_.open();
    write_rolls();
  }

  void write(const Batch& batch, Instant now) override {
    const std::vector<Column> stored = partitions_->stored_columns(batch.columns);
    for (uint32_t i = 0; i < batch.size(); ++i) {
      Roll& roll = open_roll(now);
      const std::string& folder = partitions_->folder_of(batch.columns, batch.rows[i]);
      pack_row(row_.erase(), layouts_, stored, batch.rows[i]);
      roll.spool.add(folder, row_);
      if (roll.staged) roll.stage(folder, row_);
      if (!roll.staged && is_full(roll)) seal_and_write();
    }
    if (!staging_ && !rolls_.empty() && now >= rolls_.back().due) seal_and_write();
  }

  // A quiet query takes no checkpoint, and needs none for rows that one holds already.
  Pending tend(Instant now) override {
    if (rolls_.empty() || !is_committed(rolls_.back())) return {};
    if (now < rolls_.back().due) return {rolls_.back().due};
    seal_and_write();
    return {};
  }

  // A bounded query that has failed will be run again from its start, unless it has checkpoints.
  void note_failure() override {
    if (options_.live || staging_) return;
    if (rolls_begun_ > rolls_.size())
      log_warning(
          "the files named part-{}-* in {} hold some of this failed run's rows; remove them before "
          "it is run again",
          run_, options_.path.string());
    rolls_.clear();
  }

  void close() override {
    is_closed_ = true;
    if (!staging_) seal_and_write();
  }

  Prepared prepare(uint64_t epoch) override {
    Prepared prepared;
    ByteWriter note;
    for (Roll& roll : rolls_) {
      if (!roll.frames.empty()) roll.staged->add(std::exchange(roll.frames, {}));
      roll.staged->prepare(epoch, 0);
      if (!roll.is_sealed) roll.epoch = epoch;
      roll.is_sealed |= is_closed_ || is_full(roll) || Clock::now() >= roll.due;
      ByteWriter pieces;
      roll.staged->describe(pieces, prepared.files);
      note.put(folder_note_mark);
      note.put_text(roll.plan.name);
      note.put(roll.plan.file_bytes);
      encode_schema(roll.plan.schema, note);
      note.put(uint64_t{roll.staged->prepared().size()});
      note.put_text(pieces.text());
    }
    prepared.note = note.text();
    return prepared;
  }

  void commit(uint64_t epoch) override {
    committed_ = epoch;
    write_rolls();
  }

  void suspend() override {
    if (!rolls_.empty() && is_committed(rolls_.back())) seal_and_write();
  }

  void cancel() override { stop_.set(); }

 private:
  struct Roll {
    void stage(Text folder, Text row) {
      append_frame(frames, folder);
      append_frame(frames, row);
      if (frames.size() < staging_bytes) return;
      staged->add(frames);
      frames.clear();
    }

    void unstage(Text bytes) {
      Text rest = frames += bytes;
      for (Text after = rest; const auto folder = take_frame(after); rest = after) {
        const auto row = take_frame(after);
        if (!row) break;
        spool.add(*folder, *row);
      }
      frames.erase(0, frames.size() - rest.size());
    }

    RollPlan plan;
    Instant due = never;
    PartitionSpool spool{};
    std::optional<StagedRows> staged = {};
    std::string frames = {};  // The frames that are yet to be staged.
    uint64_t epoch = 0;       // The last that it was prepared in, or else the one that sealed it.
    bool is_sealed = false;
  };

  Roll& open_roll(Instant now) {
    if (!rolls_.empty() && !rolls_.back().is_sealed) return rolls_.back();
    const std::string number = fmt::format("{:06}", rolls_begun_++);
    Roll& roll =
        rolls_.emplace_back(Roll{{run_ + "-" + number, options_.roll_bytes, partitions_->stored()},
                                 now + options_.roll_every});
    if (staging_) roll.staged.emplace(Staging{staging_->storage, staging_->prefix + number + "-"});
    return roll;
  }

  bool is_full(const Roll& roll) const {
    return roll.spool.largest() >= options_.roll_bytes ||
           roll.spool.bytes() / files_per_roll >= options_.roll_bytes;
  }

  bool is_committed(const Roll& roll) const {
    return !roll.staged ||
           (roll.epoch <= committed_ && roll.frames.empty() && !roll.staged->has_unprepared());
  }

  void seal_and_write() {
    if (!rolls_.empty()) rolls_.back().is_sealed = true;
    write_rolls();
  }

  void write_rolls() {
    for (; !rolls_.empty() && rolls_.front().is_sealed && is_committed(rolls_.front());
         rolls_.pop_front()) {
      Roll& roll = rolls_.front();
      writer_.write(roll.plan, roll.spool);
      if (roll.staged) roll.staged->remove_all();
    }
  }

  FolderOptions options_;
  StopEvent stop_;
  RollWriter writer_{options_, stop_};
  std::optional<PartitionNames> partitions_;
  std::vector<Layout> layouts_;
  std::string row_;

  std::string run_ = new_run_name();
  uint64_t rolls_begun_ = 0;
  std::deque<Roll> rolls_;  // All but the last are sealed.
  std::optional<Staging> staging_;
  uint64_t committed_ = 0;
  bool is_closed_ = false;
};

}  // namespace

std::unique_ptr<Sink> make_folder_sink(FolderOptions options) {
  return std::make_unique<FolderSink>(std::move(options));
}

}  // namespace swell

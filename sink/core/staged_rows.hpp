// The rows of a sink that wait in the checkpoint folder until their checkpoint is complete, and are
// then added to the end of its output.
#pragma once

#include <sys/types.h>

#include <deque>
#include <filesystem>
#include <functional>
#include <string>

#include "data/checksum.hpp"
#include "engine/checkpoint/storage.hpp"
#include "engine/graph/sink.hpp"
#include "sink/core/output_file.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

// A folder's note starts with this mark, where a file's note has the length of its path.
inline constexpr uint32_t folder_note_mark = UINT32_MAX;

// Throws QueryError, for a sink that was of the other kind at the checkpoint.
[[noreturn]] void refuse_saved_as(const std::string& kind);

// Every call may throw std::system_error.
class StagedRows {
 public:
  // The bytes of one epoch, and where in the output they go.
  struct Piece {
    std::string name;
    off_t offset;
    off_t bytes;
    uint64_t checksum;
    uint64_t epoch = 0;
  };
  using Write = std::function<void(std::string_view)>;

  explicit StagedRows(Staging staging)
      : storage_(staging.storage), prefix_(std::move(staging.prefix)) {}

  void add(std::string_view lines);
  bool has_unprepared() const { return bytes_ > 0; }
  bool has_prepared() const { return !prepared_.empty(); }
  const std::deque<Piece>& prepared() const { return prepared_; }

  // Syncs what has been added. `end` is where the output will end after the earlier pieces; the
  // result is the same after this one.
  off_t prepare(uint64_t epoch, off_t end);
  void describe(ByteWriter& note, std::vector<std::string>& files) const;
  // Gives `write` the pieces up to that epoch, calls `sync`, and removes them.
  void commit(uint64_t epoch, const Write& write, const std::function<void()>& sync);

  // The two halves of that, for all the pieces.
  void read_all(const Write& take) const;
  void remove_all();

  // Takes the pieces of an earlier run's note that are still there, as epoch 0.
  void recover(ByteReader& note);
  // Completes those in the file that they were meant for, which may hold some of them already.
  // False, having changed nothing, if it is not that file.
  bool complete_in(const OutputFile& file);

 private:
  std::filesystem::path path_of(const Piece& piece) const { return storage_.path() / piece.name; }
  void read(const Piece& piece, const Write& take) const;

  Storage& storage_;
  std::string prefix_;
  std::deque<Piece> prepared_;
  uint64_t pieces_made_ = 0;
  std::string name_;  // The name of the piece that is being added to.
  std::unique_ptr<Storage::File> file_;
  off_t bytes_ = 0;
  Checksum checksum_;
};

}  // namespace swell

#include "sink/core/staged_rows.hpp"

#include <algorithm>
#include <utility>

#include "data/error.hpp"
#include "engine/checkpoint/manifest.hpp"

namespace swell {

void refuse_saved_as(const std::string& kind) {
  throw QueryError("path", "the checkpoint has it as " + kind +
                               "; start it afresh with --drop-state and this sink's name");
}

void StagedRows::add(std::string_view lines) {
  if (!file_) file_ = storage_.create(name_ = prefix_ + std::to_string(++pieces_made_) + ".rows");
  file_->append(std::as_bytes(std::span(lines)));
  bytes_ += std::ssize(lines);
  checksum_.add(lines);
}

off_t StagedRows::prepare(uint64_t epoch, off_t end) {
  if (!has_unprepared()) return end;
  std::exchange(file_, nullptr)->close();
  prepared_.push_back({name_, end, bytes_, std::exchange(checksum_, {}).value(), epoch});
  return end + std::exchange(bytes_, 0);
}

void StagedRows::describe(ByteWriter& note, std::vector<std::string>& files) const {
  for (const Piece& piece : prepared_) {
    note.put_text(files.emplace_back(piece.name));
    note.put(int64_t{piece.offset});
    note.put(int64_t{piece.bytes});
    note.put(piece.checksum);
  }
}

void StagedRows::recover(ByteReader& note) {
  while (note.remaining() > 0) {
    const Piece piece{note.get_text(), note.get<int64_t>(), note.get<int64_t>(),
                      note.get<uint64_t>()};
    if (!storage_.contains(piece.name)) continue;
    Checksum checksum;
    read(piece, [&](std::string_view bytes) { checksum.add(bytes); });
    if (checksum.value() != piece.checksum) refuse_damaged(path_of(piece), "its checksum is wrong");
    prepared_.push_back(piece);
  }
}

// In whole lines where it can, so that a reader of the output seldom sees a part of one.
void StagedRows::read(const Piece& piece, const Write& take) const {
  constexpr off_t most_bytes = off_t{1} << 18;
  for (off_t done = 0; done < piece.bytes;) {
    std::string bytes(static_cast<size_t>(std::min(most_bytes, piece.bytes - done)), 0);
    bytes.resize(storage_.read(piece.name, static_cast<uint64_t>(done),
                               std::as_writable_bytes(std::span(bytes))));
    if (bytes.empty()) refuse_damaged(path_of(piece), "it is cut short");
    if (const size_t end = bytes.rfind('\n'); end != bytes.npos) bytes.resize(end + 1);
    take(bytes);
    done += std::ssize(bytes);
  }
}

void StagedRows::commit(uint64_t epoch, const Write& write, const std::function<void()>& sync) {
  for (; !prepared_.empty() && prepared_.front().epoch <= epoch; prepared_.pop_front()) {
    read(prepared_.front(), write);
    sync();
    storage_.remove(prepared_.front().name);
  }
}

void StagedRows::read_all(const Write& take) const {
  for (const Piece& piece : prepared_) read(piece, take);
}

void StagedRows::remove_all() {
  for (const Piece& piece : std::exchange(prepared_, {})) storage_.remove(piece.name);
}

// A power cut may leave zeros where the last bytes were to be.
bool StagedRows::complete_in(const OutputFile& file) {
  if (prepared_.empty()) return true;
  const off_t start = prepared_.front().offset;
  if (file.status().st_size < start) return false;

  off_t at = start;
  std::optional<off_t> first_missing;
  bool is_foreign = false;
  for (const Piece& piece : prepared_) {
    read(piece, [&](std::string_view bytes) {
      const std::string there = file.read_at(at, bytes.size());
      const auto same = std::ranges::mismatch(there, bytes).in1 - there.begin();
      if (same < std::ssize(bytes) && !first_missing) first_missing = at + same;
      is_foreign |=
          !std::ranges::equal(there, bytes.substr(0, there.size()),
                              [](char found, char ours) { return found == ours || found == 0; });
      at += std::ssize(bytes);
    });
  }
  if (is_foreign) return false;

  if (first_missing) file.truncate(*first_missing);
  off_t to_skip = first_missing.value_or(at) - start;
  commit(
      0,
      [&](std::string_view bytes) {
        const off_t skipped = std::min<off_t>(to_skip, std::ssize(bytes));
        to_skip -= skipped;
        if (!write_whole(file.descriptor, bytes.substr(static_cast<size_t>(skipped))))
          fail_to_write(file.path);
      },
      [&] { file.sync(); });
  return true;
}

}  // namespace swell

// The one file that makes a checkpoint complete, and says what it holds.
// docs/design/checkpoint-format.md describes its bytes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/checkpoint/storage.hpp"
#include "engine/graph/saveable.hpp"

namespace swell {

inline constexpr uint32_t checkpoint_version = 1;

struct StateFile {
  std::string name;
  uint64_t bytes = 0;

  bool operator==(const StateFile&) const = default;
};

// Where a part's rows come from. See plan/resume/lineage.hpp.
struct Lineage {
  std::vector<std::vector<std::string>> sources = {};  // The sources that feed each input.
  // The definition of each column that a script computes.
  std::map<std::string, std::string> definitions = {};
  std::string change_filters = {};  // The filters that the part's changes have passed.
  // A digest of all the steps before the part. A sink's covers only those that make its changes.
  uint64_t upstream = 0;
};

// One copy of a source, an operator or a sink.
struct SavedPart {
  // The numbers are part of the format.
  enum class Role : uint8_t { source = 0, step = 1, sink = 2 };

  Role role = Role::step;
  std::string id = {};
  std::string name = {};
  std::string type = {};
  std::string node = {};
  std::vector<std::string> placement = {};  // The nodes of all the copies.
  Lineage lineage = {};

  bool has_ended = false;
  uint64_t bad_rows = 0;
  uint64_t late_rows = 0;
  Marks marks = {};
  std::string note = {};   // A source's position, or what a sink has prepared.
  std::string place = {};  // A source's position in words, or a sink's file.

  std::vector<StateTable> tables = {};
  std::vector<EventTime> horizons = {};  // For each table. See StateWriter::expire().
  std::vector<StateFile> files = {};     // The oldest first.
  std::vector<std::string> staged = {};  // A sink's own files.

  uint64_t bytes() const;
};

// These two are for one node to tell another. The second throws Malformed.
std::string encode_parts(const std::vector<SavedPart>& parts);
std::vector<SavedPart> decode_parts(const std::string& bytes);

struct Manifest {
  uint64_t query = 0;   // Chosen at random by the first run in the folder.
  uint64_t run = 0;     // Chosen at random by each run.
  uint64_t number = 0;  // The checkpoint's number, counted through all runs. 0 before the first.
  int64_t time = 0;     // When the checkpoint was completed, in nanoseconds since 1970.
  bool has_succeeded = false;
  std::string text_digest = {};
  std::vector<std::string> dropped = {};  // The parts whose state the run was told to drop.
  // The size of each source's files at the first run, since a script's plan depends on the sizes.
  std::map<std::string, uint64_t> source_bytes = {};
  std::vector<SavedPart> parts = {};

  std::string encode() const;
  // Throws QueryError, which names the `file`.
  static Manifest decode(const std::string& bytes, const std::string& file);

  // What the names of the run's files start with.
  std::string prefix() const;
};

// Nothing if no run has used the folder. Throws QueryError.
std::optional<Manifest> read_manifest(const Storage& storage);
void write_manifest(Storage& storage, const Manifest& manifest);

// Removes the files of earlier runs that the manifest does not list. Throws QueryError, having
// removed none, if the folder has files of another query.
void remove_leftovers(Storage& storage, const Manifest& manifest);

[[noreturn]] void refuse_damaged(const std::string& file, const std::string& why);

// The manifest that a new run goes on from. In a new folder this writes the first, which comes
// before any other file, so that files with no manifest are a sign of damage. Throws QueryError.
Manifest begin_run(Storage& storage, uint64_t run);

}  // namespace swell

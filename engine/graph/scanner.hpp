// A source as the planner meets it: it is opened to find its columns before the query is bound,
// and pulled only afterwards.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/graph/source.hpp"

namespace swell {

struct SourceDescription {
  Schema schema;
  std::string findings = {};  // What was detected of the input, as lines for the user.
  uint64_t splits = 0;  // A digest of the splits that the source's copies share and must agree on.
};

// The progress of a source whose splits are read side by side, each in its own order of time.
struct SplitProgress {
  struct Entry {
    std::string name;           // The same in every run.
    bool is_caught_up = false;  // It is known to have nothing more for now.
    bool has_ended = false;
  };

  std::vector<Entry> splits;         // They are only ever added to.
  std::vector<uint32_t> row_splits;  // For each row of the last batch.
};

// One of the copies of a source that runs on several nodes.
struct SourceShare {
  size_t index = 0;
  size_t count = 1;
};

// False if no row whose `column` lies in a range can be of use. The range is given as two rows,
// which are its least value and its greatest.
struct RangeTest {
  size_t column;
  std::function<bool(const Column& range)> may_pass;
};

class Scanner : public Source {
 public:
  // Called before all else, on a scanner whose kind shares its splits among nodes. One that has
  // siblings is told again, before it is pulled.
  virtual void take_share(SourceShare /*share*/) {}
  // The result lasts as long as the scanner, and changes only in pull().
  virtual const SplitProgress* split_progress() const { return nullptr; }

  // In a run with checkpoints, this comes before open(). `position` is empty unless one was saved,
  // and has those of all the copies end to end.
  // True if that tells the columns, so that open() will not wait for input.
  virtual bool start_from(const std::string& /*position*/) { return false; }

  // Called once, first. It may wait for input, until stop(). Throws QueryError.
  virtual SourceDescription open() = 0;

  // Called between open() and the first pull(), on a scanner whose kind says that it can prune.
  // `schema` is the opened one as the query has settled it: the fields that nothing reads are
  // pruned, a tentative one may have another type, and one that may grow may have more fields.
  virtual void settle(const Schema& /*schema*/) {}

  // Likewise. It may leave out rows that fail a test.
  virtual void skip_by(const std::vector<RangeTest>& /*tests*/) {}
  // Between open() and settle(), if its kind has splits: another, as open as this one, for a
  // worker.
  virtual std::unique_ptr<Scanner> sibling() const { return nullptr; }

  // Where a row of the last batch is in the input, for a message. It may be empty.
  virtual std::string place_of(uint32_t /*row*/) const { return ""; }

  // Says that a row of the last batch is bad after all. Throws RowError, unless bad rows are
  // skipped.
  virtual void reject(uint32_t /*row*/, const std::string& why) { throw RowError(why); }
};

}  // namespace swell

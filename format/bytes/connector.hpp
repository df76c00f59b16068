// A connector moves a source's bytes and knows nothing of their format. The kinds in source/
// implement PullConnector or PushConnector, and formats read from either.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/source.hpp"
#include "transport/core/bytes.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// A part of an input whose bytes are in order: a glob's file, a socket's client, or one generation
// of a followed file. No row spans two splits.
struct Split {
  std::string name;       // For messages.
  uint64_t position = 0;  // The bytes given to the format, which may not have made rows of all yet.
  // The split carries on where the one before it ended, and comes from the same writer.
  bool is_generation = false;
  uint64_t size = 0;  // The bytes that a replayable split had when it was discovered.
};

// The refusal of an input that is not the one that a checkpoint has read.
inline QueryError changed_input(const std::string& name, const std::string& how) {
  return {"",
          name + " has changed under the checkpoint's position: " + how +
              "; put it back, or read it from its start with --drop-state and this source's name"};
}

class Connector {
 public:
  virtual ~Connector() = default;

  // What is being read now, for messages.
  virtual std::string name() const = 0;
  // Called first. Finds the splits that exist already, and what is wrong with the settings. Opens
  // nothing that a writer would notice. Throws QueryError.
  virtual void discover() = 0;
  // After discover(): true if the input is complete, and gives the same bytes each time it is read.
  virtual bool is_replayable() const { return false; }
  // Before discover(): true if the input, should it exist, will prove to be replayable.
  virtual bool is_seekable_by_name() const { return false; }
  // A PullConnector's splits, in order, or those that a PushConnector has open.
  virtual std::vector<Split> splits() const = 0;
  // The bytes that have come to the open splits, and that the connector has not yet given.
  virtual uint64_t unread_bytes() const { return 0; }

  // After opening: readable when more bytes may have come.
  virtual int descriptor() const = 0;
};

// Its splits are known beforehand, and the format reads one after another.
class PullConnector : public Connector {
 public:
  // True if the query names a set of splits, as a glob does, even if the set has one member.
  virtual bool is_collection() const { return false; }
  // After discover(), of a replayable input: another with the same splits.
  virtual std::unique_ptr<PullConnector> sibling() const { return nullptr; }
  // Makes that split the current one. Only a collection's are opened twice. Throws QueryError.
  virtual void open_split(size_t index) = 0;

  // Reads from the current split. Returns 0 if the deadline passes or the split ends. After stop(),
  // a pipe gives what it holds and then, for a short while, more while the caller is `mid_row`.
  virtual size_t read(std::span<char> room, Instant deadline, bool mid_row) = 0;
  virtual std::optional<EndReason> end() const = 0;
  // True if the current split never makes its reader wait, and rewind() may be called.
  virtual bool seekable() const = 0;
  virtual void rewind() = 0;
  // These two calls are only for a seekable split. read_at() fills `room`, or throws.
  virtual uint64_t size() const { return 0; }
  virtual void read_at(uint64_t /*offset*/, std::span<char> /*room*/) {}
  // The bytes that a writer can surely leave unread without having to wait.
  virtual size_t capacity() const = 0;

  // Ends a read() that is waiting. Only these two may be called from a second thread.
  virtual void stop() = 0;
  virtual bool stopping() const = 0;
};

// Takes the bytes of one split from a PushConnector.
class SplitConsumer {
 public:
  virtual ~SplitConsumer() = default;

  virtual void add(std::string_view bytes) = 0;
  // The split is complete, so its last row needs no line end.
  virtual void end() = 0;
  // An unfinished row becomes a bad row, with this reason. More bytes may follow.
  virtual void cut(const std::string& reason) = 0;
  // The bytes of the unfinished row.
  virtual size_t held() const = 0;

  // For a connector that can go on with a split in a later run. restore() comes before add().
  virtual std::string save() const = 0;
  virtual void restore(const std::string& saved) = 0;
};

// Its splits come and go while it runs, and several may be open at once. No call waits.
class PushConnector : public Connector {
 public:
  using MakeConsumer = std::function<std::unique_ptr<SplitConsumer>(const Split&)>;

  // `make_consumer` is called for each new split, from open(), poll() or finish().
  virtual void open(MakeConsumer make_consumer) = 0;
  // Gives the consumers a bounded amount of what has come. The format calls it only once the rows
  // of the last call have been taken, and that is what holds a fast writer back.
  virtual void poll() = 0;
  // The query is stopping: gives the consumers what is waiting. No call follows.
  virtual void finish() = 0;

  // With checkpoints, before discover(): `position` is what save() gave, or empty. False if the
  // input cannot be read again, and then save() is not called.
  virtual bool start_from(const std::string& /*position*/) { return false; }
  // Gives the position in words.
  virtual std::string save(ByteWriter& /*out*/) const { return ""; }
};

}  // namespace swell

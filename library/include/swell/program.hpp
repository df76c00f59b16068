// The `swell` program, with sources, operators and sinks of one's own.
//
//   int main(int argc, char** argv) {
//     swell::Program program;
//     program.add_operator<Shout>("shout", {"column"}, swell::State::none);
//     return program.run(argc, argv);
//   }
//
// Each such class is constructed from a Setup&. That happens for `swell check` too, and once for
// each copy, so it should touch nothing outside. One thread at a time calls each object. Whatever
// a call throws fails the run with status 1, and with a message that names the part.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "swell/rows.hpp"

#ifndef SWELL_MODULE_FOLDER  // The package says where its transports' modules are.
#define SWELL_MODULE_FOLDER ""
#endif

namespace swell {

// It has a thread of its own, so it may wait.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Emits the rows that are at hand, which leave together when it returns. False at the end.
  virtual bool next(Emitter& output) = 0;
  // Called from another thread, at any time: a next() that is waiting should return. No other
  // next() follows.
  virtual void stop() noexcept {}
};

// It should not wait, since its thread may have other work.
class RowOperator {
 public:
  virtual ~RowOperator() = default;

  // If it throws, the results of the rows before this one are still delivered.
  virtual void on_row(const Row& row, Emitter& output) = 0;

  // These two are only for one that has state. The first is not called after a failed input.
  virtual void on_end(Emitter& /*output*/) {}
  // What it holds, to be counted against `state_limit`.
  virtual size_t state_bytes() const { return 0; }
};

// It has a thread of its own, so it may wait. The calls come in this order.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void open() {}
  virtual void write(const Row& row) = 0;
  // No more rows are waiting for now.
  virtual void flush() {}
  // The stream has ended, even if with a bad row.
  virtual void close() {}
  // The whole query has succeeded, on every node.
  virtual void commit() {}
};

// A source, or an operator with State::any, also derives from this to run with checkpoints.
class Checkpointed {
 public:
  virtual ~Checkpointed() = default;

  // Between two other calls: all that it needs in order to go on. A checkpoint waits for a
  // source's next(), so that should return now and then even with no rows.
  virtual std::string save() const = 0;
  // Before the first row, if the query goes on from a checkpoint.
  virtual void restore(const std::string& saved) = 0;
};

// The same, for an operator with State::by_key. Each call is about one group, so that a checkpoint
// takes only those that have changed, and another copy can take a group over. `row` is the last
// row that the group was given.
class CheckpointedByKey {
 public:
  virtual ~CheckpointedByKey() = default;

  // Empty if it keeps nothing of the group.
  virtual std::string save(const Row& row) const = 0;
  virtual void restore(const Row& row, const std::string& saved) = 0;
};

// What an operator remembers from row to row.
enum class State {
  none,    // Copies of it run on any number of workers and nodes.
  by_key,  // Only of each group of its key `group_by`. Each copy then gets some of the groups.
  any,
};

// A live source has no end of its own, so being stopped is a success.
enum class Extent { bounded, live };

// A type takes the place of any other of its name. `keys` are those that a query may give it,
// besides `type`, `node`, `input` and a source's `time`.
class Program {
 public:
  using Keys = std::vector<std::string>;

  // Any `extras` are copied, and follow the Setup in each call of the constructor.
  template <std::derived_from<RowSource> T>
  void add_source(const std::string& type, const Keys& keys = {}, Extent extent = Extent::bounded,
                  const auto&... extras) {
    add(type, keys, maker<RowSource, T>(extras...), extent, std::derived_from<T, Checkpointed>);
  }
  template <std::derived_from<RowOperator> T>
  void add_operator(const std::string& type, const Keys& keys = {}, State state = State::any,
                    const auto&... extras) {
    constexpr bool lacks_on_end =
        requires { requires std::same_as<decltype(&T::on_end), decltype(&RowOperator::on_end)>; };
    if (state == State::none && !lacks_on_end)
      throw std::invalid_argument(type + ": an operator with State::none cannot have on_end()");
    const bool can_save = state == State::by_key
                              ? std::derived_from<T, CheckpointedByKey>
                              : state == State::none || std::derived_from<T, Checkpointed>;
    add(type, keys, maker<RowOperator, T>(extras...), state, can_save);
  }
  template <std::derived_from<RowSink> T>
  void add_sink(const std::string& type, const Keys& keys = {}, const auto&... extras) {
    add(type, keys, maker<RowSink, T>(extras...));
  }

  // Takes every command of `swell`, and gives the exit status. It forks, and sets how signals are
  // handled, so call it from main() before any thread has started.
  int run(int argc, char** argv) { return run(argc, argv, SWELL_MODULE_FOLDER); }

  template <class Part>
  using Make = std::function<std::unique_ptr<Part>(Setup&)>;

 private:
  template <class Part, class T>
  static Make<Part> maker(auto... extras) {
    return [=](Setup& setup) { return std::make_unique<T>(setup, extras...); };
  }

  void add(const std::string& type, const Keys& keys, const Make<RowSource>& make, Extent extent,
           bool can_save);
  void add(const std::string& type, const Keys& keys, const Make<RowOperator>& make, State state,
           bool can_save);
  void add(const std::string& type, const Keys& keys, const Make<RowSink>& make);
  int run(int argc, char** argv, const char* module_folder);
};

}  // namespace swell

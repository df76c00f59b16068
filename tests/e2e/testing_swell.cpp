// A `swell` program with a part of each kind, which can be told to throw. For test_library.py.

#include <atomic>
#include <fstream>
#include <iostream>
#include <map>
#include <semaphore>
#include <sstream>
#include <thread>

#include <swell/program.hpp>

namespace {

using swell::Emitter;
using swell::Row;
using swell::Setup;

// Throws at the place that the key `fail` names.
class Trap {
 public:
  explicit Trap(const Setup& setup) : place_(setup.has("fail") ? setup.text("fail") : "") {
    pass("setup");
  }

  // Only once in a process, so a second try would succeed.
  void pass(const std::string& place) const {
    static std::atomic<bool> sprung = false;
    if (place == place_ && !sprung.exchange(true)) throw std::runtime_error("failed at " + place);
    if ("oddly " + place == place_) throw 7;
  }
  void pass(int64_t n) const { pass("row " + std::to_string(n)); }

 private:
  std::string place_;
};

// Rows with a column of each type. A live one then waits.
class Numbers : public swell::RowSource {
 public:
  Numbers(Setup& setup, bool waits)
      : count_(setup.integer("count")),
        trap_(setup),
        waits_(waits),
        n_(setup.writes<int64_t>("n")),
        key_(setup.writes<std::string_view>("key")),
        half_(setup.writes<double>("half")),
        odd_(setup.writes<bool>("odd")),
        day_(setup.writes<swell::Date>("day")),
        at_(setup.writes<swell::Timestamp>("at")) {
    if (count_ < 0) setup.refuse("count", "it is negative");
  }

  bool next(Emitter& output) override {
    if (next_ == count_) {
      if (waits_) stopped_.acquire();
      return false;
    }
    for (const int64_t end = std::min(count_, next_ + 100); next_ < end; ++next_) {
      trap_.pass(next_);
      output.set(n_, next_);
      output.set(key_, "k" + std::to_string(next_ % 7));
      if (next_ > 0) output.set(half_, static_cast<double>(next_) / 2);
      output.set(odd_, next_ % 2 == 1);
      output.set(day_, swell::Date(std::chrono::days(next_)));
      output.set(at_, swell::Timestamp(std::chrono::seconds(next_)));
      output.emit();
    }
    return true;
  }

  void stop() noexcept override { stopped_.release(); }

 protected:
  int64_t count_;
  int64_t next_ = 0;

 private:
  Trap trap_;
  bool waits_;
  std::counting_semaphore<> stopped_{0};
  swell::OutputColumn<int64_t> n_;
  swell::OutputColumn<std::string_view> key_;
  swell::OutputColumn<double> half_;
  swell::OutputColumn<bool> odd_;
  swell::OutputColumn<swell::Date> day_;
  swell::OutputColumn<swell::Timestamp> at_;
};

// With `waits`, it has no more rows after its count, and does not end.
class SavedNumbers : public Numbers, public swell::Checkpointed {
 public:
  explicit SavedNumbers(Setup& setup)
      : Numbers(setup, false), idles_(setup.has("waits") && setup.boolean("waits")) {}

  bool next(Emitter& output) override {
    if (next_ == count_ && idles_) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return Numbers::next(output) || idles_;
  }
  std::string save() const override { return std::to_string(next_); }
  void restore(const std::string& saved) override { next_ = std::stoll(saved); }

 private:
  bool idles_;
};

// Gives each row n % 3 times.
class Repeat : public swell::RowOperator {
 public:
  explicit Repeat(Setup& setup)
      : trap_(setup), n_(setup.reads<int64_t>("n")), copy_(setup.writes<int64_t>("copy")) {
    setup.keeps_columns();
  }

  void on_row(const Row& row, Emitter& output) override {
    const int64_t n = row[n_].value_or(0);
    for (int64_t copy = 0; copy < n % 3; ++copy) {
      output.set(copy_, copy);
      output.emit();
    }
    trap_.pass(n);
  }

 private:
  Trap trap_;
  swell::InputColumn<int64_t> n_;
  swell::OutputColumn<int64_t> copy_;
};

// Gives each key's sum at the end.
class Totals : public swell::RowOperator {
 public:
  explicit Totals(Setup& setup)
      : trap_(setup),
        key_(setup.reads<std::string_view>("key")),
        n_(setup.reads<int64_t>("n")),
        name_(setup.writes<std::string_view>("key")),
        sum_(setup.writes<int64_t>("sum")) {}

  void on_row(const Row& row, Emitter& /*output*/) override {
    trap_.pass(*row[n_]);
    sums_[std::string(*row[key_])] += *row[n_];
  }

  void on_end(Emitter& output) override {
    trap_.pass("end");
    for (const auto& [key, sum] : sums_) {
      output.set(name_, key);
      output.set(sum_, sum);
      output.emit();
    }
  }

  size_t state_bytes() const override { return sums_.size() << 20; }

 protected:
  Trap trap_;
  swell::InputColumn<std::string_view> key_;
  swell::InputColumn<int64_t> n_;
  swell::OutputColumn<std::string_view> name_;
  swell::OutputColumn<int64_t> sum_;
  std::map<std::string, int64_t> sums_;
};

class SavedTotals : public Totals, public swell::CheckpointedByKey {
 public:
  using Totals::Totals;

  std::string save(const Row& row) const override {
    return std::to_string(sums_.at(std::string(*row[key_])));
  }
  void restore(const Row& row, const std::string& saved) override {
    sums_[std::string(*row[key_])] = std::stoll(saved);
  }
};

class SavedWholeTotals : public Totals, public swell::Checkpointed {
 public:
  using Totals::Totals;

  std::string save() const override {
    std::ostringstream out;
    for (const auto& [key, sum] : sums_) out << key << ' ' << sum << '\n';
    return out.str();
  }
  void restore(const std::string& saved) override {
    std::istringstream in(saved);
    for (std::string key; in >> key;) in >> sums_[key];
  }
};

// Writes a line for each call.
class Journal : public swell::RowSink {
 public:
  explicit Journal(Setup& setup)
      : trap_(setup), path_(setup.path("path")), n_(setup.reads<int64_t>("n")) {}

  void open() override {
    file_.open(path_);
    note("open");
  }
  void write(const Row& row) override { note("row " + std::to_string(*row[n_])); }
  void close() override { note("close"); }
  void commit() override { note("commit"); }

 private:
  void note(const std::string& call) {
    trap_.pass(call);
    file_ << call << '\n' << std::flush;
  }

  Trap trap_;
  std::filesystem::path path_;
  swell::InputColumn<int64_t> n_;
  std::ofstream file_;
};

// Reads and writes columns of sql_values.py.
class Copy : public swell::RowOperator {
 public:
  explicit Copy(Setup& setup) {
    using namespace swell::types;
    add<std::string_view>(setup, "json_1");
    add<Decimal>(setup, "money_1");
    add<Decimal>(setup, "wide_1");
    add<TimestampUs>(setup, "far_1");
    add<Time>(setup, "time_1");
    add<Interval>(setup, "interval_1");
    add<Blob>(setup, "blob_1");
    add<List>(setup, "words_1");
    add<Struct>(setup, "item_1");
  }

  void on_row(const Row& row, Emitter& output) override {
    for (const auto& copy : copies_) copy(row, output);
    output.emit();
  }

 private:
  template <class T>
  void add(Setup& setup, const std::string& name) {
    copies_.emplace_back(
        [from = setup.reads<T>(name), to = setup.writes<T>(name, setup.type_of(name))](
            const Row& row, Emitter& output) { output.set(to, row[from]); });
  }

  std::vector<std::function<void(const Row&, Emitter&)>> copies_;
};

// Gives the `price` of the first of `items` as the key `as` says, and `total` as a double.
class FirstPrice : public swell::RowOperator {
 public:
  explicit FirstPrice(Setup& setup)
      : items_(setup.reads<swell::types::List>("items")),
        total_(setup.reads<double>("total")),
        price_(setup.writes<swell::types::Decimal>("price", setup.text("as"))),
        real_(setup.writes<double>("total")) {}

  void on_row(const Row& row, Emitter& output) override {
    using namespace swell::types;
    const List items = row[items_].value();
    output.set(price_, std::get<Decimal>(member(std::get<Struct>(items.at(0)), "price")));
    output.set(real_, row[total_]);
    output.emit();
  }

 private:
  swell::InputColumn<swell::types::List> items_;
  swell::InputColumn<double> total_;
  swell::OutputColumn<swell::types::Decimal> price_;
  swell::OutputColumn<double> real_;
};

}  // namespace

int main(int argc, char** argv) try {
  using enum swell::Extent;
  swell::Program program;
  program.add_source<Numbers>("numbers", {"count", "fail"}, bounded, false);
  program.add_source<Numbers>("live_numbers", {"count"}, live, true);
  program.add_operator<Repeat>("repeat", {"fail"}, swell::State::none);
  program.add_operator<Totals>("totals", {"fail"}, swell::State::by_key);
  program.add_source<SavedNumbers>("saved_numbers", {"count", "waits"});
  program.add_operator<SavedTotals>("saved_totals", {}, swell::State::by_key);
  program.add_operator<SavedWholeTotals>("saved_whole_totals");
  program.add_operator<Copy>("copy", {}, swell::State::none);
  program.add_operator<FirstPrice>("first_price", {"as"}, swell::State::none);
  program.add_sink<Journal>("journal", {"path", "fail"});
  return program.run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

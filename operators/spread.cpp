#include "operators/spread.hpp"

#include <functional>

#include "data/error.hpp"
#include "operators/match/join_condition.hpp"
#include "operators/state/keys.hpp"

namespace swell {
namespace {

class Dealer final : public Operator {
 public:
  explicit Dealer(size_t ways) : ways_(ways) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override { return {ways_, inputs[0]}; }
  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    output.emit(dealt_++ % ways_, batch);
  }

 private:
  size_t ways_;
  size_t dealt_ = 0;
};

class Divider final : public Operator {
 public:
  using ProjectKeys = std::function<void(const Schema&, expr::Projection&)>;

  Divider(ProjectKeys project_keys, Ways ways)
      : project_keys_(std::move(project_keys)), earlier_(ways.earlier), counts_(ways.count) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    project_keys_(inputs[0], keys_);
    return {counts_.size(), inputs[0]};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const size_t ways = counts_.size();
    const size_t rows = batch.size();
    shares_.resize(std::max(shares_.size(), ways * rows));
    std::ranges::fill(counts_, 0);
    const Selection selection = batch.rows;
    for (size_t place = 0; const Batch& keys : expr::projected(keys_, batch)) {
      hash_rows(keys.columns, keys.rows, Hashing::across_types, hashes_);
      for (const uint64_t hash : hashes_) {
        const size_t way = static_cast<uint32_t>((hash >> 32) * earlier_) * ways >> 32;
        shares_[way * rows + counts_[way]++] = selection[place++];
      }
    }
    for (Port port = 0; port < ways; ++port) {
      if (counts_[port] == 0) continue;
      const auto list = arena_.allocate<uint32_t>(counts_[port]);
      std::copy_n(&shares_[port * rows], list.size(), list.begin());
      arena_.keep(batch);
      output.emit(port, arena_.seal(batch.columns, Selection::of(list)));
    }
  }

 private:
  ProjectKeys project_keys_;
  size_t earlier_;
  expr::Projection keys_;
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> shares_;  // Room for a whole batch, for each way.
  std::vector<size_t> counts_;
  Arena arena_;
};

class Splitter final : public Operator {
 public:
  Splitter(MakeDivider divide, Ways ways) : divide_(std::move(divide)), ways_(ways) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    try {
      for (Port port = 0; port < inputs.size(); ++port)
        dividers_.emplace_back(divide_(port, ways_))->bind(inputs.subspan(port, 1));
    } catch (const QueryError&) {
      dividers_.clear();
    }
    std::vector<Schema> outputs;
    for (size_t way = 0; way < ways_.count; ++way)
      outputs.insert(outputs.end(), inputs.begin(), inputs.end());
    return outputs;
  }

  void on_batch(Port port, const Batch& batch, Output& output) override {
    if (dividers_.empty()) return output.emit(port, batch);
    Renumbered shares(output, port, dividers_.size());
    dividers_[port]->on_batch(0, batch, shares);
  }

 private:
  struct Renumbered final : Output {
    Renumbered(Output& to, Port of, size_t among) : output(to), input(of), inputs(among) {}
    void emit(Port way, Batch batch) override {
      output.emit(way * inputs + input, std::move(batch));
    }

    Output& output;
    Port input;
    size_t inputs;
  };

  MakeDivider divide_;
  Ways ways_;
  std::vector<std::unique_ptr<Operator>> dividers_;
};

}  // namespace

std::unique_ptr<Operator> make_splitter(MakeDivider divide, Ways ways) {
  return std::make_unique<Splitter>(std::move(divide), ways);
}

std::unique_ptr<Operator> make_dealer(size_t ways) { return std::make_unique<Dealer>(ways); }

std::unique_ptr<Operator> make_merger() { return make_dealer(1); }

std::unique_ptr<Operator> make_group_divider(std::vector<std::string> columns, Ways ways) {
  const auto project_keys = [columns = std::move(columns)](const Schema& input,
                                                           expr::Projection& keys) {
    const expr::Scope scope(input);
    for (const std::string& name : columns) {
      if (const auto column = expr::column_named(name, "group_by", scope)) keys.pass(*column);
    }
  };
  return std::make_unique<Divider>(project_keys, ways);
}

std::unique_ptr<Operator> make_join_divider(const std::string& on, Port side, Ways ways) {
  const auto project_keys = [condition = JoinCondition(on), side](const Schema& input,
                                                                  expr::Projection& keys) {
    condition.project_keys(side, input, keys);
  };
  return std::make_unique<Divider>(project_keys, ways);
}

bool has_join_key(const std::string& on) { return JoinCondition(on).seems_to_have_key(); }

}  // namespace swell

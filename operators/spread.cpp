#include "operators/spread.hpp"

#include <functional>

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

  Divider(ProjectKeys project_keys, size_t ways)
      : project_keys_(std::move(project_keys)), shares_(ways) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    project_keys_(inputs[0], keys_);
    return {shares_.size(), inputs[0]};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    for (size_t place = 0; const Batch& keys : expr::projected(keys_, batch)) {
      hash_rows(keys.columns, keys.rows, Hashing::across_types, hashes_);
      for (const uint64_t hash : hashes_)
        shares_[(hash >> 32) * shares_.size() >> 32].push_back(batch.rows[place++]);
    }
    for (Port port = 0; port < shares_.size(); ++port) {
      std::vector<uint32_t>& share = shares_[port];
      if (share.empty()) continue;
      const auto list = arena_.allocate<uint32_t>(share.size());
      std::ranges::copy(share, list.begin());
      share.clear();
      arena_.keep(batch);
      output.emit(port, arena_.seal(batch.columns, Selection::of(list)));
    }
  }

 private:
  ProjectKeys project_keys_;
  expr::Projection keys_;
  std::vector<uint64_t> hashes_;
  std::vector<std::vector<uint32_t>> shares_;  // Empty between calls.
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_dealer(size_t ways) { return std::make_unique<Dealer>(ways); }

std::unique_ptr<Operator> make_merger() { return make_dealer(1); }

std::unique_ptr<Operator> make_group_divider(std::vector<std::string> columns, size_t ways) {
  const auto project_keys = [columns = std::move(columns)](const Schema& input,
                                                           expr::Projection& keys) {
    const expr::Scope scope(input);
    for (const std::string& name : columns) {
      if (const auto column = expr::column_named(name, "group_by", scope)) keys.pass(*column);
    }
  };
  return std::make_unique<Divider>(project_keys, ways);
}

std::unique_ptr<Operator> make_join_divider(const std::string& on, Port side, size_t ways) {
  const auto project_keys = [condition = JoinCondition(on), side](const Schema& input,
                                                                  expr::Projection& keys) {
    condition.project_keys(side, input, keys);
  };
  return std::make_unique<Divider>(project_keys, ways);
}

bool has_join_key(const std::string& on) { return JoinCondition(on).seems_to_have_key(); }

}  // namespace swell

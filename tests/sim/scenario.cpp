#include "tests/sim/scenario.hpp"

#include <algorithm>

#include "data/arena.hpp"
#include "data/error.hpp"
#include "expr/parse/parser.hpp"
#include "operators/exchange/partitioners.hpp"
#include "operators/filter.hpp"
#include "operators/route.hpp"
#include "tests/sim/timeline.hpp"

namespace swell::sim {
namespace {

std::optional<std::string> text_of(int64_t n, size_t long_text) {
  const bool is_long = long_text > 0 && n % 50 == 3;
  if (n % 11 == 0 && !is_long) return std::nullopt;
  std::string text(is_long ? long_text : static_cast<size_t>(n % 31), ' ');
  for (size_t i = 0; i < text.size(); ++i) text[i] = static_cast<char>('a' + (n + i) % 26);
  return text;
}

const Schema& fed_schema() {
  static const Schema schema{{{"n", TypeId::int64}, {"text", TypeId::string}}};
  return schema;
}

expr::BoundExpression condition_of(const std::string& where) {
  const expr::Origin origin("where", where);
  return expr::BoundExpression::condition({origin, expr::parse_expression(origin)},
                                          expr::Scope(fed_schema()));
}

class FedSource final : public Source {
 public:
  FedSource(Feed& feed, uint64_t seed, size_t long_text)
      : feed_(feed), dice_(seed), long_text_(long_text) {}

  void stop() override { stopped_ = true; }
  double intake() const override { return static_cast<double>(feed_.given) / 1000; }

  Pulled pull(Instant now) override {
    if (feed_.given == feed_.bad_row) throw RowError("the bad row");
    if (feed_.given == feed_.offered && feed_.closed) return EndReason::complete;
    if (stopped_) return EndReason::stopped;
    if (feed_.given == feed_.offered) return Pending();
    if (!feed_.due.empty())
      return now < feed_.due[feed_.given] ? Pulled(Pending{feed_.due[feed_.given]}) : make_batch(1);
    if (now < resume_at_) return Pending{resume_at_};
    if (dice_.one_in(20)) resume_at_ = now + Duration(dice_.between(0, 3'000'000));
    const int64_t left = std::min(feed_.offered, feed_.bad_row.value_or(INT64_MAX)) - feed_.given;
    return make_batch(std::min<size_t>(left, dice_.between(1, Feed::max_batch_rows)));
  }

 private:
  Batch make_batch(size_t rows) {
    const auto numbers = arena_.allocate<int64_t>(rows);
    const auto offsets = arena_.allocate<uint32_t>(rows + 1);
    const auto validity = arena_.allocate<uint8_t>(validity_bytes(rows));
    std::ranges::fill(validity, 0);
    std::string all;
    offsets[0] = 0;
    for (size_t i = 0; i < rows; ++i) {
      numbers[i] = feed_.first + feed_.given++;
      const auto text = text_of(numbers[i], long_text_);
      if (text) validity[i / 8] |= 1 << (i % 8);
      offsets[i + 1] = (all += text.value_or("")).size();
    }
    const auto bytes = arena_.allocate<char>(all.size());
    std::ranges::copy(all, bytes.begin());
    const auto columns = arena_.allocate<Column>(2);
    columns[0] = {Layout::int64, numbers.data()};
    columns[1] = {Layout::text, bytes.data(), validity.data(), offsets.data()};
    return arena_.seal(columns, Selection::all(rows));
  }

  Feed& feed_;
  Dice dice_;
  size_t long_text_;
  Arena arena_;
  Instant resume_at_ = {};
  bool stopped_ = false;
};

class CollectingSink final : public Sink {
 public:
  CollectingSink(Collected& collected, size_t long_text)
      : collected_(collected), long_text_(long_text) {}

  void bind(const Schema& /*schema*/) override {
    if (collected_.refuses_columns) throw QueryError("input", "the wrong columns");
  }
  void open() override { collected_.opened = true; }
  void succeed() override { collected_.committed = true; }

  void write(const Batch& batch, Instant now) override {
    collected_.times.insert(collected_.times.end(), batch.size(), now);
    for (size_t i = 0; i < batch.size(); ++i) {
      const uint32_t row = batch.rows[i];
      const int64_t n = unflushed_.emplace_back(batch.columns[0].as<int64_t>()[row]);
      const Column& text = batch.columns[1];
      const auto expected = text_of(n, long_text_);
      if (text.has_value(row) ? expected != text.text(row) : expected.has_value()) {
        ++collected_.damaged;
      }
    }
  }
  void flush() override {
    collected_.rows.insert(collected_.rows.end(), unflushed_.begin(), unflushed_.end());
    unflushed_.clear();
  }
  void close() override { flush(); }

 private:
  Collected& collected_;
  size_t long_text_;
  std::vector<int64_t> unflushed_;
};

}  // namespace

Scenario::Scenario(uint64_t seed, size_t nodes, size_t long_text)
    : seed_(seed), long_text_(long_text) {
  for (size_t i = 0; i < nodes; ++i) graph.nodes.push_back("n" + std::to_string(i));
}

StreamId Scenario::add(NodeId node, decltype(Part::make) make, std::vector<StreamId> inputs,
                       size_t outputs) {
  const auto id = static_cast<PartId>(graph.parts.size());
  const auto first_output = static_cast<StreamId>(graph.streams.size());
  const std::string name = "part" + std::to_string(id);
  graph.parts.push_back({name, name, std::move(make), node, std::move(inputs)});
  Part& part = graph.parts.back();
  if (!part.inputs.empty()) part.gate = graph.parts[graph.streams[part.inputs[0]].producer].gate;
  part.stateless = part.inputs.size() == 1 && outputs > 0;
  for (size_t i = 0; i < outputs; ++i) {
    graph.parts.back().outputs.push_back(graph.streams.size());
    graph.streams.push_back({name, id, fed_schema()});
  }
  return first_output;
}

StreamId Scenario::source(NodeId node, Feed& feed, GateId gate) {
  const MakeSource make = [&feed, seed = seed_ + graph.parts.size(), this] {
    return std::make_unique<FedSource>(feed, seed, long_text_);
  };
  const StreamId stream = add(node, make, {}, 1);
  graph.parts.back().gate = gate;
  return stream;
}

StreamId Scenario::filter(NodeId node, StreamId input, const std::string& where) {
  return add(node, MakeOperator([where] { return make_filter(condition_of(where)); }), {input}, 1);
}

std::pair<StreamId, StreamId> Scenario::split(NodeId node, StreamId input,
                                              const std::string& where) {
  const MakeOperator make = [where] { return make_route({condition_of(where)}); };
  const StreamId match = add(node, make, {input}, 2);
  return {match, match + 1};
}

StreamId Scenario::merge(NodeId node, const std::vector<StreamId>& inputs) {
  return add(node, MakeOperator(make_merger), inputs, 1);
}

void Scenario::sink(NodeId node, StreamId input, Collected& collected, bool helper) {
  const MakeSink make = [&collected, this] {
    return std::make_unique<CollectingSink>(collected, long_text_);
  };
  add(node, make, {input}, 0);
  graph.parts.back().blocks = helper;
}

}  // namespace swell::sim

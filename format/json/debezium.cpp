#include "format/json/debezium.hpp"

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "format/core/change_words.hpp"
#include "format/json/json_parser.hpp"
#include "format/json/json_writer.hpp"

namespace swell {
namespace {

struct Envelope {
  Text change;  // A change_word.
  Text after;   // Each is an object, or empty.
  Text before;
};

class EnvelopeReader {
 public:
  // Nothing for a tombstone or a message, which change no row. Throws BadRow.
  std::optional<Envelope> read(Text row) {
    row = trim(row);
    if (row.empty() || row == "null") return std::nullopt;
    Text op;
    Envelope found;
    for (const JsonMember& member : walker_.walk(row)) {
      const std::string& key = member.key->text;
      if (member.cell.kind == Cell::Kind::null && key == "payload") return std::nullopt;
      if (member.cell.kind == Cell::Kind::null || key == "payload") continue;
      if (key == "op") {
        op = member.cell.text;
      } else if (member.is_object()) {
        (key == "after" ? found.after : found.before) = member.written;
      } else {
        throw BadRow(
            fmt::format("{} is {}, expected an object", quote(key), quote(member.written)));
      }
    }
    if (op == "m") return std::nullopt;
    found.change = change_of(op, found);
    if (const bool deletes = op == "d"; (deletes ? found.before : found.after).empty())
      throw BadRow(
          fmt::format("the op {} has no row in '{}'", quote(op), deletes ? "before" : "after"));
    return found;
  }

 private:
  static Text change_of(Text op, const Envelope& rows) {
    if (op == "c" || op == "r") return change_word::insert;
    if (op == "u") return rows.before.empty() ? change_word::upsert : change_word::update;
    if (op == "d") return change_word::remove;
    if (op == "t") throw BadRow("the table was truncated, which no change to a row can say");
    throw BadRow(op.empty() ? R"(expected a Debezium envelope, with "op", "before" and "after")"
                            : "found the op " + quote(op) + ", expected c, r, u or d");
  }

  static bool admit(JsonKey& key) {
    key.opens = key.name == "payload";
    return key.opens || key.text == "op" || key.text == "before" || key.text == "after";
  }

  KeyTree keys_{admit};
  JsonWalker walker_{keys_};
};

class DebeziumSampler final : public RowSampler {
 public:
  DebeziumSampler(std::unique_ptr<RowSampler> rows, bool has_key)
      : rows_(std::move(rows)), has_key_(has_key) {}

  bool observe(Text row, SplitState* split) override {
    const auto envelope = envelopes_.read(row);
    if (!envelope) return false;
    rows_->observe(envelope->after, split);
    if (!has_key_) rows_->observe(envelope->before, split);
    return true;
  }

  std::optional<std::vector<Field>> fields(bool whole) override { return rows_->fields(whole); }

 private:
  std::unique_ptr<RowSampler> rows_;
  bool has_key_;
  EnvelopeReader envelopes_;
};

class DebeziumParser final : public RowParser {
 public:
  DebeziumParser(std::span<const Field> fields, const ReadOptions& options)
      : width_(fields.size() / 2),
        after_(make_json_parser(fields.first(width_), options)),
        before_(make_json_parser(fields.first(width_), options, /*warns=*/false)),
        cells_(fields.size()) {
    for (size_t i = 0; i < width_; ++i) {
      const auto is_it = [&](Text name) { return equal_in_any_case(name, fields[i].name); };
      if (options.primary_key.empty() || std::ranges::any_of(options.primary_key, is_it))
        read_of_before_.push_back(i);
    }
  }

  std::optional<std::span<const Cell>> parse(Text row, SplitState* split) override {
    const auto envelope = envelopes_.read(row);
    if (!envelope) return std::nullopt;
    std::ranges::fill(cells_, Cell{});
    if (const auto cells = after_->parse(envelope->after, split))
      std::ranges::copy(*cells, cells_.begin());
    if (const auto cells = before_->parse(envelope->before, split)) {
      for (const size_t i : read_of_before_) cells_[width_ + i] = (*cells)[i];
    }
    cells_.back() = {envelope->change, Cell::Kind::string};
    return cells_;
  }

 private:
  size_t width_;
  EnvelopeReader envelopes_;
  std::unique_ptr<RowParser> after_;
  std::unique_ptr<RowParser> before_;
  std::vector<size_t> read_of_before_;  // A database may fill the others with anything.
  std::vector<Cell> cells_;
};

class DebeziumWriter final : public RowWriter {
 public:
  explicit DebeziumWriter(const Schema& schema)
      : rows_(make_json_writer({{schema.fields.begin() + 1, schema.fields.end()}})) {}

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    const Text change = columns[0].text(row);
    const bool is_old = change == change_word::remove || change == change_word::replaced;
    std::string& object = is_old ? before_ : after_;
    rows_->append(object.erase(), columns.subspan(1), row);
    object.pop_back();
    if (change == change_word::replaced) return;
    const char op = is_old ? 'd' : change == change_word::update ? 'u' : 'c';
    fmt::format_to(std::back_inserter(out), "{{\"before\":{},\"after\":{},\"op\":\"{}\"}}\n",
                   before_, after_, op);
    before_ = after_ = "null";
  }

 private:
  std::unique_ptr<RowWriter> rows_;
  std::string before_ = "null";
  std::string after_ = "null";
};

class DebeziumOutput final : public OutputFormat {
 public:
  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return std::make_unique<DebeziumWriter>(schema);
  }
};

}  // namespace

std::unique_ptr<RowSampler> make_debezium_sampler(std::unique_ptr<RowSampler> rows,
                                                  const ReadOptions& options) {
  return std::make_unique<DebeziumSampler>(std::move(rows), !options.primary_key.empty());
}

std::unique_ptr<RowParser> make_debezium_parser(std::span<const Field> fields,
                                                const ReadOptions& options) {
  return std::make_unique<DebeziumParser>(fields, options);
}

OutputFormatPtr make_debezium_output() { return std::make_shared<DebeziumOutput>(); }

}  // namespace swell

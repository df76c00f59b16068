// Small tables written as text, to feed operators and to read what they emit.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/arena.hpp"
#include "engine/graph/operator.hpp"
#include "tests/operators/planned.hpp"

namespace swell {

using Lines = std::vector<std::string>;

struct Cells {
  std::string name;
  DataType type;
  std::vector<std::optional<std::string>> values;
};

// Under each null lies a value chosen to do harm if it is used.
struct Table {
  Table(const std::vector<Cells>& columns);
  Table(std::initializer_list<Cells> columns) : Table(std::vector(columns)) {}

  // A lone column `n` of 0 to rows - 1.
  static Table counting(size_t rows);

  // The same columns, with only these rows. The table must outlive the batch.
  Batch select(std::vector<uint32_t> rows);

  Schema schema;
  Batch batch;
  std::vector<uint32_t> selected;
};

struct Collector final : Output {
  explicit Collector(Schema of_rows = {}) : schema(std::move(of_rows)) {}

  void emit(Port port, Batch batch) override { emitted.emplace_back(port, std::move(batch)); }

  // The rows that left by `port`, with commas between their values.
  Lines lines(Port port = 0) const;

  Schema schema;
  std::vector<std::pair<Port, Batch>> emitted;
};

// Binds the operator to the table's schema, and gives the rows of port 0 for `batch`, or for all.
Lines run(const std::unique_ptr<Planned>& op, const Table& table, const Batch* batch = nullptr);

// "KEY: message" of the QueryError that `action` throws, or else "accepted".
std::string refusal(const std::function<void()>& action);

}  // namespace swell

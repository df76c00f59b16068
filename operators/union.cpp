#include "operators/union.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/projection.hpp"
#include "expr/functions/cast.hpp"

namespace swell {
namespace {

// The names, in lower case, that some input has in more than one letter case.
std::unordered_set<std::string> ambiguous_names(std::span<const Schema> inputs) {
  std::unordered_set<std::string> ambiguous;
  for (const Schema& input : inputs) {
    std::unordered_set<std::string> seen;
    for (const Field& field : input.fields) {
      const auto [name, is_new] = seen.insert(expr::lower(field.name));
      if (!is_new) ambiguous.insert(*name);
    }
  }
  return ambiguous;
}

class Union final : public Operator {
 public:
  explicit Union(std::vector<std::string> input_names)
      : input_names_(std::move(input_names)), projections_(input_names_.size()) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    match_columns(inputs);
    Schema output{.fields = {}, .open = std::ranges::all_of(inputs, &Schema::open)};
    for (const Merged& column : columns_) {
      output.fields.push_back(column.field);
      for (Port port = 0; port < inputs.size(); ++port) project(column, port, inputs[port]);
    }
    output.timing = std::ranges::min(inputs, {}, &Schema::timing).timing;
    for (Port port = 0; port < inputs.size() && output.is_timed(); ++port)
      projections_[port].pass(inputs[port].fields.size());
    return {output};
  }

  void on_batch(Port port, const Batch& batch, Output& output) override {
    try {
      projections_[port].run(batch, output);
    } catch (const RowError& error) {
      throw RowError(fmt::format("input {}: {}; CAST the column in a map before the union",
                                 quote(input_names_[port]), error.what()));
    }
  }

 private:
  // One column of the output.
  struct Merged {
    Field field;
    Port typed_by;                              // An input in which it has the type of `field`.
    std::vector<std::optional<size_t>> places;  // Its index in each input.
  };

  void match_columns(std::span<const Schema> inputs) {
    const auto ambiguous = ambiguous_names(inputs);
    std::unordered_map<std::string, size_t> by_name;
    for (Port port = 0; port < inputs.size(); ++port) {
      for (size_t place = 0; place < inputs[port].fields.size(); ++place) {
        const Field& field = inputs[port].fields[place];
        const std::string lowered = expr::lower(field.name);
        const auto [entry, is_new] =
            by_name.emplace(ambiguous.contains(lowered) ? field.name : lowered, columns_.size());
        if (by_name.size() > max_columns) {
          throw QueryError("inputs", fmt::format("too many columns: the limit is {}", max_columns));
        }
        if (is_new) columns_.push_back({field, port, decltype(Merged::places)(inputs.size())});
        columns_[entry->second].places[port] = place;
        widen(columns_[entry->second], port, field.type);
      }
    }
  }

  void widen(Merged& column, Port port, DataType type) const {
    const auto both = expr::wider(column.field.type, type);
    if (!both) {
      throw QueryError("inputs",
                       fmt::format("column {} is {} in {} but {} in {}: give it one type, with "
                                   "\"columns\" in a source or CAST in a map",
                                   quote(column.field.name), name_of(column.field.type),
                                   quote(input_names_[column.typed_by]), name_of(type),
                                   quote(input_names_[port])));
    }
    if (*both != column.field.type) column.typed_by = port;
    column.field.type = *both;
  }

  void project(const Merged& column, Port port, const Schema& input) {
    expr::Projection& projection = projections_[port];
    const auto place = column.places[port];
    const DataType from = place ? input.fields[*place].type : TypeId::null;
    const DataType to = column.field.type;
    if (place && from == to) {
      projection.pass(*place);
    } else if (from == TypeId::null) {
      projection.compute(expr::make_null(to));
    } else {
      projection.compute(expr::make_call(
          to == TypeId::float64 ? expr::exact_float64() : *expr::conversion(from, to),
          column.field.name, expr::list_of(expr::make_column(*place, from))));
    }
  }

  std::vector<std::string> input_names_;
  std::vector<Merged> columns_;  // The projections view these names.
  std::vector<expr::Projection> projections_;
};

}  // namespace

std::unique_ptr<Operator> make_union(std::vector<std::string> input_names) {
  return std::make_unique<Union>(std::move(input_names));
}

}  // namespace swell

#include "plan/bind/tentative_types.hpp"

#include <algorithm>
#include <array>

#include "data/limits.hpp"
#include "format/json/nesting.hpp"
#include "plan/bind/column_demand.hpp"
#include "plan/bind/node_binding.hpp"

namespace swell {

namespace {

constexpr std::array types_of_use{TypeId::string,    TypeId::float64, TypeId::int64,
                                  TypeId::timestamp, TypeId::date,    TypeId::boolean};

bool is_tentative(const Field& field) { return field.tentative != Tentative::no; }

// Its sampled type is only the first to try.
bool is_open(const Field& field) {
  return field.tentative == Tentative::no_value || field.tentative == Tentative::maybe_text;
}

// Settles one source. Columns that are yet to be settled have the type null, which fits any use.
class Settling {
 public:
  Settling(const LogicalPlan& plan, const ToldSchemas& told, size_t source)
      : plan_(plan), source_(source) {
    for (size_t index = 0; index < plan.nodes.size(); ++index) {
      const PlanNode& node = plan.nodes[index];
      const bool is_known =
          node.source() && told[index] && (node.gate == 0 || node.gate == plan.nodes[source].gate);
      auto& schema =
          schemas_.emplace_back(is_known ? std::optional(told[index]->schema) : std::nullopt);
      if (!schema || index < source) continue;
      for (Field& field : schema->fields) {
        if (is_open(field)) field.type = TypeId::null;
      }
    }
  }

  // A query that no choice of types can bind keeps the null ones, so that its error is its own.
  Schema settle(const Schema& sampled) {
    if (!add_unknown_keys()) return own();
    const std::vector<Demand> demands = demands_on_source();
    for (size_t i = 0; i < own().fields.size(); ++i) {
      Field& field = own().fields[i];
      const bool may_be_words = field.tentative == Tentative::null_words ||
                                (field.tentative == Tentative::database_nulls && names_a_null());
      if (may_be_words && demands[i] >= Demand::compared) choose_text_if_needed(field);
      if (!is_open(field)) continue;
      field.type = i < sampled.fields.size() ? sampled.fields[i].type : TypeId::json;
      if (demands[i] >= Demand::compared) choose_by_use(field);
    }
    loosen_whole_numbers(demands);
    // A column that is only passed on may still have to suit the other input of a union.
    return binds() ? own() : try_each_by_use();
  }

 private:
  Schema& own() { return *schemas_[source_]; }

  void bind_all() {
    for (size_t index = 0; PlanNode & node : plan_.nodes) {
      const std::optional<Schema>& schema = schemas_[index++];
      bind_node(plan_, node, schema ? &*schema : nullptr);
    }
  }

  bool binds() try {
    bind_all();
    return true;
  } catch (const QueryError&) {
    return false;
  }

  bool binds_as(Field& field, DataType type) {
    field.type = type;
    return binds();
  }

  std::vector<Demand> demands_on_source() const {
    const ColumnDemand demand(plan_);
    const PlanNode& node = plan_.nodes[source_];
    std::vector<Demand> demands = demand.of({source_, 0});
    if (const auto late = node.late_output()) {
      std::ranges::transform(demands, demand.of({source_, *late}), demands.begin(),
                             [](Demand a, Demand b) { return std::max(a, b); });
    }
    if (const auto& time = std::get<ScanNode>(node.op).time; time && time->value) {
      for (const size_t column : time->value->columns()) demands[column] = Demand::read;
    }
    return demands;
  }

  // False if the query cannot be bound even so.
  bool add_unknown_keys() {
    for (std::vector<Field>& fields = own().fields;;) {
      try {
        bind_all();
        return true;
      } catch (const expr::UnknownColumn& unknown) {
        if (!own().may_grow || fields.size() == max_columns) return false;
        if (own().find(unknown.name())) return false;  // It is missing further downstream.
        fields.push_back(nested_by_dots({{unknown.name()}})[0]);
        fields.back().tentative = Tentative::no_value;
      } catch (const QueryError&) {
        return false;
      }
    }
  }

  // The type that the column has already comes first, since a query that binds with it is right.
  void choose_by_use(Field& field) {
    const DataType sampled = field.type;
    const auto suits = [&](DataType type) { return binds_as(field, type); };
    const auto others =
        std::span(types_of_use)
            .first(field.tentative == Tentative::maybe_text ? 1 : types_of_use.size());
    if (!suits(sampled) && std::ranges::none_of(others, suits)) field.type = sampled;
  }

  bool names_a_null() const {
    return std::ranges::any_of(
        std::array{"'NULL'", "'null'", R"('\\N')"},
        [this](const char* literal) { return plan_.text.find(literal) != std::string::npos; });
  }

  void choose_text_if_needed(Field& field) {
    const bool needs_text = !binds_as(field, TypeId::float64) &&
                            !binds_as(field, TypeId::timestamp) && binds_as(field, TypeId::string);
    if (!needs_text) field.type = TypeId::null;
  }

  // As json, a number keeps every digit, whether it is whole or not.
  void loosen_whole_numbers(const std::vector<Demand>& demands) {
    const Schema strict = own();
    for (size_t i = 0; Field & field : own().fields) {
      const Demand demand = demands[i++];
      if (field.tentative != Tentative::whole_numbers || demand == Demand::read) continue;
      field.type = demand == Demand::averaged ? TypeId::float64 : TypeId::json;
    }
    if (own() != strict && !binds()) own() = strict;
  }

  Schema try_each_by_use() {
    std::vector<std::pair<Field*, DataType>> open;
    for (Field& field : own().fields) {
      if (is_open(field)) open.emplace_back(&field, std::exchange(field.type, TypeId::null));
    }
    for (const auto& [field, type] : open) {
      field->type = type;
      choose_by_use(*field);
    }
    return own();
  }

  LogicalPlan plan_;
  size_t source_;
  std::vector<std::optional<Schema>> schemas_;  // The schemas of the sources that take part.
};

}  // namespace

void settle_tentative_types(const LogicalPlan& plan, ToldSchemas& told) {
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    if (!told[index] || !plan.nodes[index].source()) continue;
    Schema& schema = told[index]->schema;
    if (schema.may_grow || std::ranges::any_of(schema.fields, is_tentative))
      schema = Settling(plan, told, index).settle(schema);
  }
}

}  // namespace swell

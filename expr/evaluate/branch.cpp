#include "expr/evaluate/branch.hpp"

#include <algorithm>
#include <utility>

#include "expr/evaluate/mask.hpp"

namespace swell::expr {
namespace {

// Has a place for every row, but only those in `wanted` mean anything or can fail.
Vector evaluate_where(Mask wanted, const Evaluator& node, const Context& context) {
  const uint32_t count = count_set(wanted);
  if (count == 0) return Vector::null(node.type());
  if (count == context.rows.count || node.cheap()) return node.evaluate(context);

  Workspace& work = context.work;
  const auto narrow = [&](Selection rows) {
    auto* list = work.allocate<uint32_t>(count + list_slack);
    list_set(wanted, rows, list);
    return Selection::of({list, count});
  };
  const Selection positions = narrow(Selection::all(context.rows.count));
  const Selection rows = context.rows.is_prefix() ? positions : narrow(context.rows);
  const Vector subject =
      pick(context.subject ? *context.subject : Vector::null(TypeId::null), positions, work);
  const Vector values = node.evaluate({context.columns, rows, work, &subject});
  return spread(values, positions, context.rows.count, work);
}

std::span<uint8_t> all_rows(const Context& context) {
  return {context.work.filled<uint8_t>(context.rows.count, 1), context.rows.count};
}

// AND, which a false term decides, or OR, which a true one does.
class Junction final : public Evaluator {
 public:
  Junction(bool decisive, Evaluators terms)
      : Evaluator(TypeId::boolean), decisive_(decisive), terms_(std::move(terms)) {
    for (const EvaluatorPtr& term : terms_) account_for(*term);
  }

  Vector evaluate(const Context& context) const override {
    const size_t rows = context.rows.count;
    const std::span<uint8_t> open = all_rows(context);
    std::span<uint8_t> known;  // No term was null. Empty until one is.
    for (const EvaluatorPtr& term : terms_) {
      const Vector value = evaluate_where(open, *term, context);
      subtract(open, where_equal(value, decisive_, rows, context.work));
      if (value.valid) {
        if (known.empty()) known = all_rows(context);
        intersect(known, where_valid(value, rows, context.work));
      }
      if (count_set(open) == 0) break;
    }
    for (size_t i = 0; i < known.size(); ++i) known[i] |= uint8_t{open[i] == 0};
    if (decisive_) {
      for (uint8_t& value : open) value ^= 1;
    }
    return {TypeId::boolean, open.data(), known.data()};
  }

 private:
  bool decisive_;
  Evaluators terms_;
};

// Each row takes the first result whose condition holds. A result with no condition is taken
// wherever it has a value, which makes both ELSE and coalesce.
class Choice final : public Evaluator {
 public:
  Choice(Evaluators conditions, Evaluators results)
      : Evaluator(results[0]->type(), false),
        conditions_(std::move(conditions)),
        results_(std::move(results)) {
    for (const EvaluatorPtr& condition : conditions_) account_for(*condition);
    for (const EvaluatorPtr& result : results_) account_for(*result);
  }

  Vector evaluate(const Context& context) const override {
    return visit_layout(type().layout(), [&]<class T>(T) { return choose<T>(context); });
  }

 private:
  template <class T>
  Vector choose(const Context& context) const {
    Workspace& work = context.work;
    const size_t rows = context.rows.count;
    T* values = work.filled(rows, T{});
    auto* valid = work.filled<uint8_t>(rows, 0);
    const std::span<uint8_t> open = all_rows(context);
    const std::span<uint8_t> taken = all_rows(context);
    for (size_t branch = 0; branch < results_.size() && count_set(open) > 0; ++branch) {
      std::ranges::copy(open, taken.begin());
      if (branch < conditions_.size()) {
        const Vector condition = evaluate_where(open, *conditions_[branch], context);
        intersect(taken, where_equal(condition, true, rows, work));
        subtract(open, taken);
      }
      const Vector result = evaluate_where(taken, *results_[branch], context);
      if (result.valid) intersect(taken, where_valid(result, rows, work));
      subtract(open, taken);
      blend(taken, result, values);
      for (size_t i = 0; i < rows; ++i) valid[i] |= taken[i];
    }
    return {type(), values, valid};
  }

  template <class T>
  static void blend(Mask taken, Vector from, T* __restrict values) {
    for (size_t i = 0; i < taken.size(); ++i) {
      const T value = from.at<T>(i);
      values[i] = taken[i] != 0 ? value : values[i];
    }
  }

  Evaluators conditions_;
  Evaluators results_;
};

class Try final : public Evaluator {
 public:
  explicit Try(EvaluatorPtr node) : Evaluator(node->type(), false), node_(std::move(node)) {
    account_for(*node_);
  }

  Vector evaluate(const Context& context) const override try {
    return node_->evaluate(context);
  } catch (const RowError&) {
    VectorBuilder values(type(), context.rows.count, context.work);
    for (uint32_t row = 0; row < context.rows.count; ++row) values.set(row, value_of(row, context));
    return values.vector();
  }

 private:
  Datum value_of(uint32_t row, const Context& context) const try {
    const Vector subject = pick(context.subject ? *context.subject : Vector::null(TypeId::null),
                                {nullptr, row, 1}, context.work);
    return node_->evaluate({context.columns, context.rows.slice(row, 1), context.work, &subject})
        .datum(0);
  } catch (const RowError&) {
    return {};
  }

  EvaluatorPtr node_;
};

EvaluatorPtr make_junction(bool decisive, Evaluators terms) {
  if (terms.size() == 1) return std::move(terms[0]);
  return std::make_unique<Junction>(decisive, std::move(terms));
}

}  // namespace

EvaluatorPtr make_and(Evaluators terms) { return make_junction(false, std::move(terms)); }

EvaluatorPtr make_or(Evaluators terms) { return make_junction(true, std::move(terms)); }

EvaluatorPtr make_case(Evaluators conditions, Evaluators results) {
  return std::make_unique<Choice>(std::move(conditions), std::move(results));
}

EvaluatorPtr make_coalesce(Evaluators candidates) { return make_case({}, std::move(candidates)); }

EvaluatorPtr make_try(EvaluatorPtr node) { return std::make_unique<Try>(std::move(node)); }

}  // namespace swell::expr

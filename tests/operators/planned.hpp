// An operator that is made as a query makes it: read by its registry entry, and then bound.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/logical/logical_operator.hpp"

namespace swell {

class Planned final : public Operator {
 public:
  explicit Planned(std::shared_ptr<const LogicalOperator> logical) : logical_(std::move(logical)) {}

  // Gives the schemas of the outputs, and throws the error of any column that cannot be made.
  std::vector<Schema> bind(std::span<const Schema> inputs);
  void on_batch(Port port, const Batch& batch, Output& output) override {
    operator_->on_batch(port, batch, output);
  }

 private:
  std::shared_ptr<const LogicalOperator> logical_;
  std::unique_ptr<Operator> operator_;
};

std::unique_ptr<Planned> filter_of(const std::string& where);
std::unique_ptr<Planned> map_of(const std::vector<std::string>& select);
std::unique_ptr<Planned> route_of(const std::vector<std::pair<std::string, std::string>>& routes);
std::unique_ptr<Planned> union_of(const std::vector<std::string>& inputs);

}  // namespace swell

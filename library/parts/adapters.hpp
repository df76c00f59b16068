// A user's source, operator and sink, as the engine's. `part` is their place in the query.
#pragma once

#include <memory>

#include <swell/program.hpp>

#include "engine/graph/sink.hpp"
#include "plan/logical/logical_operator.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

std::unique_ptr<Scanner> adapt_source(const Setting& part, const Program::Make<RowSource>& make);
std::unique_ptr<Sink> adapt_sink(const Setting& part, const Program::Make<RowSink>& make);
std::shared_ptr<const LogicalOperator> adapt_operator(const Setting& part,
                                                      const Program::Make<RowOperator>& make,
                                                      State state, bool can_save);

}  // namespace swell

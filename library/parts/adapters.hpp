// A user's source, operator and sink, as the engine's. `part` is their place in the query.
#pragma once

#include <swell/program.hpp>

#include "deploy/query/setting.hpp"
#include "engine/graph/operator.hpp"
#include "engine/graph/sink.hpp"
#include "engine/graph/source.hpp"

namespace swell {

std::unique_ptr<Source> adapt_source(const Setting& part, const Program::Make<RowSource>& make);
std::unique_ptr<Operator> adapt_operator(const Setting& part,
                                         const Program::Make<RowOperator>& make, State state);
std::unique_ptr<Sink> adapt_sink(const Setting& part, const Program::Make<RowSink>& make);

}  // namespace swell

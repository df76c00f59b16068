#include "deploy/launch/result.hpp"

#include <nlohmann/json.hpp>

#include "engine/graph/shortage.hpp"
#include "transport/core/transport.hpp"

namespace swell {

Json to_report(const Outcome& outcome) {
  Json report = {{"signal", outcome.signal}};
  if (outcome.failure)
    report["failure"] = Json::array({outcome.failure->kind, outcome.failure->message});
  return report;
}

Outcome outcome_in(const Json& report) {
  Outcome outcome{std::nullopt, report["signal"]};
  if (report.contains("failure")) outcome.failure = {report["failure"][0], report["failure"][1]};
  return outcome;
}

std::string line_of(const Json& report) {
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Failure failure_to_start() {
  try {
    throw;
  } catch (const Failed& error) {
    return {error.kind, error.what()};
  } catch (const QueryError& error) {
    return {Failure::Kind::query, error.what()};
  } catch (const UsageError& error) {
    return {Failure::Kind::query, explain(error)};
  } catch (const Unavailable& error) {
    return {Failure::Kind::query, explain(error)};
  } catch (const std::exception& error) {
    return {Failure::Kind::fault, explain(error)};
  }
}

}  // namespace swell

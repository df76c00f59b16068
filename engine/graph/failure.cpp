#include "engine/graph/failure.hpp"

#include "data/error.hpp"
#include "engine/graph/shortage.hpp"
#include "transport/core/transport.hpp"

namespace swell {

Failure Failure::from_current_exception(const std::string& label) {
  const auto failure = [&label](Kind kind, const std::exception& error) {
    return Failure{kind, label + ": " + (kind == Kind::row ? error.what() : explain(error))};
  };
  try {
    throw;
  } catch (const Failed& error) {
    return {error.kind, error.what()};
  } catch (const QueryError& error) {
    return {Kind::query, explain(std::runtime_error(error.at(label)))};
  } catch (const Unavailable& error) {
    return failure(Kind::query, error);
  } catch (const RowError& error) {
    return failure(Kind::row, error);
  } catch (const OutputClosed& error) {
    return {Kind::closed_output, error.what()};
  } catch (const ConnectionLost& error) {
    return failure(Kind::lost_peer, error);
  } catch (const std::exception& error) {
    return failure(Kind::fault, error);
  }
}

}  // namespace swell

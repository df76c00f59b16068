// The client of a schema registry with Confluent's interface.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/core/retry.hpp"
#include "client/http/http_client.hpp"
#include "format/avro/avro_schema.hpp"

namespace swell::avro {

struct RegistryOptions {
  std::string url;
  RetryOptions retry;
};

// A message starts with a zero, and then its schema's id in four bytes, the greatest first.
inline constexpr size_t prefix_bytes = 5;

// Each call waits for a registry that is away, and throws QueryError for one that refuses it.
class SchemaRegistry {
 public:
  // `stop` must outlive this. Throws Unavailable.
  SchemaRegistry(RegistryOptions options, const StopEvent& stop);

  // An earlier run has reached it, so its address is right.
  void trust_address() { retry_.note_answer(); }

  // Each parses a schema into `types`, or gives null if there is none. Throws BadRow.
  const Type* by_id(uint32_t id, Types& types);
  const Type* latest_of(const std::string& subject, Types& types);

  // Gives the schema's id.
  uint32_t add(const std::string& subject, const std::string& schema);

 private:
  const Type* fetch(const std::string& path, Types& types, size_t depth);
  // Nothing for what the registry says that it lacks.
  std::optional<std::string> ask(const std::string& path, std::optional<Text> body = {});

  RegistryOptions options_;
  Retry retry_;
  std::unique_ptr<HttpClient> http_;
};

}  // namespace swell::avro

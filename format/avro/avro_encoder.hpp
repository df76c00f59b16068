// Writes rows as Avro records, and registers their schema.
#pragma once

#include "format/avro/schema_registry.hpp"
#include "format/record/record_encoder.hpp"

namespace swell::avro {

MakeEncoder encoders(const RegistryOptions& registry, const std::string& subject);

}  // namespace swell::avro

// Reads Avro messages whose schemas are in a registry. A record's fields are the columns, and any
// other value is the column `value`.
#pragma once

#include <memory>

#include "format/avro/schema_registry.hpp"
#include "format/record/record_decoder.hpp"

namespace swell::avro {

// The latest schema of the first of `subjects` that has one is the reader's. `stop` must outlive
// the result.
std::unique_ptr<RecordDecoder> make_decoder(ReadOptions options, RegistryOptions registry,
                                            std::vector<std::string> subjects,
                                            const StopEvent& stop);

}  // namespace swell::avro

#include "source/stdin_source.hpp"

#include "source/core/byte_stream.hpp"
#include "source/core/connector_source.hpp"

namespace swell {

std::unique_ptr<Scanner> make_stdin_source(ReadOptions options) {
  return make_connector_source(std::make_unique<ByteStream>(std::nullopt), std::move(options));
}

}  // namespace swell

// The formats `parquet` and `arrow`.
#include "format/parquet/parquet_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {
namespace {

FormatKind columnar_format(const std::string& name, const std::string& title,
                           ArrowEncoding encoding) {
  const auto make = [encoding](const Setting& part) {
    const bool is_parquet = encoding == ArrowEncoding::parquet;
    const Compression compression =
        stated_compression(part).value_or(is_parquet ? Compression::snappy : Compression::none);
    if (!is_parquet && compression != Compression::none && compression != Compression::zstd)
      part["compression"].refuse("Arrow takes only zstd");
    return make_arrow_format(encoding, compression);
  };
  return {.name = name,
          .title = title,
          .media_type = "application/octet-stream",
          .source_keys = {},
          .sink_keys = {},
          .make = make,
          .written_extension = "." + name,
          .module = arrow_module_name};
}

}  // namespace

FormatKind parquet_format() {
  return columnar_format("parquet", "Parquet", ArrowEncoding::parquet);
}
FormatKind arrow_format() { return columnar_format("arrow", "Arrow", ArrowEncoding::ipc); }

}  // namespace swell

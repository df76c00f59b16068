#include "format/text/text_position.hpp"

#include "transport/core/bytes.hpp"

namespace swell {

std::string TextPosition::encode() const {
  ByteWriter out;
  for (const std::string* part : {&listed, &schema, &format, &notations, &sequences})
    out.put_text(*part);
  out.put(is_pushed);
  out.put_text(splits);
  return out.text();
}

std::vector<TextPosition> TextPosition::decode(const std::string& bytes) {
  std::vector<TextPosition> all;
  for (ByteReader in(bytes); in.remaining() > 0;)
    all.push_back({in.get_text(), in.get_text(), in.get_text(), in.get_text(), in.get_text(),
                   in.get<bool>(), in.get_text()});
  return all;
}

}  // namespace swell

// Settings that take their text from the environment, as ${NAME}, and so may be secrets.
#pragma once

#include <string>

#include "plan/settings/setting.hpp"

namespace swell {

// With each variable's value in its place. No message will show those values. Throws UsageError.
std::string expanded(const Setting& option);

// The text of a key that may hold a secret. In a script, every key has been expanded already.
inline std::string private_text(const Setting& setting) {
  return setting.is_in_script() ? setting.text() : expanded(setting);
}

}  // namespace swell

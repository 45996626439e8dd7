/* Editors and SARIF count columns in UTF-16 code units. */
#ifndef LOOPGP_BASE_UTF16_H
#define LOOPGP_BASE_UTF16_H

#include "base/text.h"

/* Of the characters that start in these bytes of UTF-8. */
static inline int utf16_length(const char *bytes, size_t length) {
  int units = 0;
  for (size_t at = 0; at < length; at++)
    units += !is_continuation_byte(bytes[at]) + ((unsigned char)bytes[at] >= 0xf0);
  return units;
}

#endif

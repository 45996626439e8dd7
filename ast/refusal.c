#include "ast/refusal.h"

#include "base/text.h"

static const char *const NAMES[REASON_COUNT] = {
    "none",
#define REASON(symbol, name) name,
#include "ast/reasons.def"
#undef REASON
};

const char *reason_name(Reason reason) { return NAMES[reason]; }

void *refuse(Arena *arena, Refusal *why, Reason reason, Span where, const char *format, ...) {
  if (!why) return NULL;
  Text text = text_new(arena);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  *why = (Refusal){.reason = reason, .where = where, .text = text.bytes};
  return NULL;
}

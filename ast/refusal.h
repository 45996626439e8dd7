/* Why a loop is kept or a step does nothing. */
#ifndef LOOPGP_AST_REFUSAL_H
#define LOOPGP_AST_REFUSAL_H

#include "base/source.h"

typedef enum {
  REASON_NONE,
#define REASON(symbol, name) REASON_##symbol,
#include "ast/reasons.def"
#undef REASON
  REASON_COUNT
} Reason;

typedef struct {
  Reason reason;
  Span where, other; /* the obstacle, and its partner if it has one */
  const char *text;  /* in the user's own names, lower case, without a full stop */
} Refusal;

/* The stable name that messages show in brackets. */
const char *reason_name(Reason reason);

/* Fills `why` unless it is NULL, and returns NULL for the caller to pass on. */
void *refuse(Arena *arena, Refusal *why, Reason reason, Span where, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

#endif

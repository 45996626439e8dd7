/* A fast path as a static function of its own, before the user's. */
#ifndef LOOPGP_EMIT_LOOPS_OUTLINE_H
#define LOOPGP_EMIT_LOOPS_OUTLINE_H

#include "ast/build.h"
#include "emit/runtime/code.h"
#include "loopir/region.h"

typedef struct {
  const char *name;
  const Node *definition, *call;
} Outlined;

/* With `may_fail`, `body` may return 0, and the function returns 1 after it. Returns false if a variable
   cannot be passed. */
bool outline(Code *code, const Region *region, const Node *body, bool may_fail, Outlined *outlined);

#endif

/* What all the generated code for one region shares: its names, and the helpers that it uses. */
#ifndef LOOPGP_EMIT_RUNTIME_CODE_H
#define LOOPGP_EMIT_RUNTIME_CODE_H

#include "ast/names.h"
#include "base/text.h"
#include "emit/runtime/helper.h"

typedef struct {
  Arena *arena;
  const Unit *unit;
  Names *names;
  uint64_t *helpers; /* the set of Helpers used so far */
} Code;

/* Notes the use, and returns the helper's name in this file. */
const char *code_helper(Code *code, Helper helper);

#endif

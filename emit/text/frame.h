/* A function's locals as the fields of one struct, which fixes their order in its stack frame. */
#ifndef LOOPGP_EMIT_TEXT_FRAME_H
#define LOOPGP_EMIT_TEXT_FRAME_H

#include "ast/flow/locals.h"
#include "emit/text/emit.h"

typedef struct {
  const Unit *unit;
  const Function *function;
  Locals locals;    /* at least one */
  bool keeps_lines; /* no line changes its number */
} Frame;

/* The edits, by position, for `order`, which holds the index of each local once. */
Edits frame_edits(Arena *arena, const Frame *frame, const int *order);

#endif

/* The loops of a fast path, as a tree. */
#ifndef LOOPGP_EMIT_LOOPS_LOOPS_H
#define LOOPGP_EMIT_LOOPS_LOOPS_H

#include "ast/build.h"
#include "emit/guard/needs.h"
#include "emit/runtime/code.h"
#include "loopir/analysis/versions.h"

typedef struct {
  bool is_outlined;      /* they will stand in a function of their own, out of sight of the user's locals */
  bool carries_comments; /* no original will stand beside them */
  const Statement *busiest; /* unless NULL, the guard will demand that it has enough work */
  const Node *threads;      /* unless NULL, the int that sizes their teams exists already */
} LoopStyle;

/* A buffer on the heap, which the loops expect under `name`. */
typedef struct {
  const Node *name;
  const char *element_type; /* such that "T *name" declares the pointer */
  const Node *bytes;        /* a double, safe to evaluate once the guard has held */
} HeapBuffer;

/* Right for any parameter values within `needs`, empty domains included. */
typedef struct {
  const Node *block; /* without the region's prologue and epilogue */
  LoopNeeds needs;
  LIST(HeapBuffer) buffers; /* if one cannot be allocated, the original must run */
  const Node *threads;      /* the int that sizes each team, or NULL if there is none */
  int64_t stack_bytes;      /* that a thread needs */
  bool hides_names;         /* it declares a name that is already in scope, since a macro spells it */
} Loops;

/* Returns false after filling `why`. */
bool emit_loops(Code *code, const Nest *nest, const Plan *plan, LoopStyle style, Loops *loops, Refusal *why);

typedef struct {
  Versions versions;
  const Node *blocks[MAX_VERSIONS];
} VersionBlocks;

/* Writes those that can stand beside `general`, and adds to its needs. `before` has the names that were taken
   before it was written. */
VersionBlocks emit_versions(const Code *code, const Names *before, const Versions *versions, LoopStyle style,
                            Loops *general);
/* A block that runs the first whose condition holds, and else `general`. */
const Node *choose_version(Arena *arena, const VersionBlocks *written, const Node *general);

#endif

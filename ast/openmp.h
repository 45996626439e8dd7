/* The user's own OpenMP directives, as far as they bear on what may be rewritten. */
#ifndef LOOPGP_AST_OPENMP_H
#define LOOPGP_AST_OPENMP_H

#include "ast/ast.h"

/* What a clause makes of a variable. All but the first give each thread a copy. */
typedef enum {
  SHARING_SHARED,
  SHARING_PRIVATE,
  SHARING_FIRSTPRIVATE,
  SHARING_LASTPRIVATE,
  SHARING_REDUCTION,
  SHARING_OTHER
} Sharing;

typedef struct {
  const char *name;
  Sharing sharing;
  const char *operation; /* of a reduction */
} OmpVariable;

/* All directives on one statement: those stacked on it, and those in each branch of an #if before it. */
typedef struct OmpDirective {
  int count;
  bool is_opaque; /* such as `target`, or not understood: nothing under it may change */
  bool is_simd;
  bool is_parallel_for; /* each of them is that, with or without `simd` */
  bool is_hint;         /* each is a `simd` whose clauses name no variable */
  bool shares_locals;   /* it starts threads or tasks, which see the variables declared before it */
  bool is_deferred;     /* its statement may run later, as a task does */
  bool is_exclusive;    /* one thread at a time runs its statement, as under `single` or `critical` */
  bool lists_all;       /* `default(none)` or its kin: naming one more variable could change the meaning */
  bool is_on;           /* in this build */
  bool follows_openmp;  /* it is on in every build with OpenMP */
  int loops;            /* how many nested loops it takes as its own */
  LIST(OmpVariable) variables;
  const char *condition, *team_size; /* the expressions of `if` and `num_threads`, or NULL */
  const char *obstacle;              /* the first clause whose meaning a new nest could not keep, or NULL */
  const char *text;
} OmpDirective;

#endif

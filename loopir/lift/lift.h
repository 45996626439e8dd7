/* From a function's tree to its regions. */
#ifndef LOOPGP_LOOPIR_LIFT_LIFT_H
#define LOOPGP_LOOPIR_LIFT_LIFT_H

#include "loopir/region.h"

typedef struct {
  const char *name;
  int64_t value;
} NamedSize;

/* Before a global function's name: a hidden symbol for the file's own definition. A guard compares the two,
   to see that no other library has replaced it. */
#define ALIAS_PREFIX "loopgp_own_"

struct LiftOptions {
  bool reassociate, no_privatize;
  bool assume_no_alias;
  bool keeps_constants_named; /* no guard is wanted, which would have to confirm their values */
  bool enters_openmp;         /* loops inside the user's OpenMP constructs may be regions */
  bool takes_directives;      /* and so may the loop of a `parallel for` */
  bool has_aliases;           /* the output gets each ALIAS_PREFIX symbol that it names */
  const NamedSize *sizes;     /* from --param */
  int size_count;
  const struct MeasuredSize *measured; /* from --profile */
  int measured_count;
  int first_line, last_line;   /* from --lines: only nests that touch them; both 0 for all */
  bool defers_refining;        /* lift_function leaves region_refine to its caller */
  _Atomic int64_t *operations; /* a count of the work on these regions, or NULL; see operations.h */
};

/* The last --param of that name, or NULL. Either argument may be NULL. */
const NamedSize *given_size(const LiftOptions *options, const char *name);

/* A loop that is in no region, or only inside one of a region's statements. */
typedef struct {
  const Node *loop;
  Refusal why;
} KeptLoop;

typedef struct {
  LIST(const Region *) regions; /* in source order; each has a loop */
  LIST(KeptLoop) kept;
} Lifted;

/* Finds the largest regions. A loop that cannot be modelled is kept, and its body searched. */
Lifted lift_function(Arena *arena, const Unit *unit, const Function *function, const LiftOptions *options);
/* Smaller regions to try where `region` cannot be guarded or gains nothing: its nests one by one if it has
   several, else those in the body of its outer loop (which is in neither list). */
Lifted lift_parts(Arena *arena, const Region *region);
/* Lifts `roots`, a rewritten copy of `region->roots` with the same effect, to stand in the same span.
   Returns NULL after filling `why`. */
const Region *lift_again(Arena *arena, const Region *region, const Node *const *roots, int root_count,
                         Refusal *why);

#endif

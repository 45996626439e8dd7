/* A nest flattened for queries, and the fast legality test: where each dependence goes in it. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_LEGALITY_H
#define LOOPGP_LOOPIR_ANALYSIS_LEGALITY_H

#include "loopir/analysis/body.h"

enum { MAX_JAMS = 3 };

typedef struct {
  const Tree *tree;
  int parent;                   /* -1 under the root */
  int depth;                    /* from 0 */
  int end;                      /* the first loop after those under it */
  bool carries, carries_update; /* a dependence that binds the order; one that commutes */
  bool is_tangled;              /* some dependence runs backward in it or in its only child */
} LaidLoop;

typedef struct {
  int depth;
  uint8_t loops[MAX_NEST_DEPTH];
  int position; /* in the text */
  Bits run;     /* the statements next to it with no loop between */
  Bits jams;    /* the depths of the jammed loops around it */
} Place;

/* Sets of depths, for one dependence. */
typedef struct {
  uint16_t carried; /* loops in which some pair lies in different iterations */
  uint16_t reached; /* loops that some pair enters together, taking jammed loops one iteration at a time */
  uint16_t lanes;   /* jammed loops in which some pair differs within one step of their common run */
  bool is_tied;     /* some pair lies in one iteration of all common loops */
} DependenceLevels;

typedef struct {
  const Nest *nest;
  const Body *body;
  const Region *region;
  LaidLoop *loops; /* in preorder */
  int loop_count;
  Place places[MAX_STATEMENTS];
  DependenceLevels *courses; /* by dependence */
  Bits traced;               /* the statements that flat_trace last found in order */
} FlatNest;

/* The nest must be within MAX_NEST_DEPTH and MAX_NEST_LOOPS. */
FlatNest *flat_nest_new(Arena *arena, const Nest *nest);
/* Follows the dependences among `statements`, and fills in their courses and what loops carry. Returns the
   first that the order breaks, or NULL. It works over the rationals, so it may refuse a legal order but never
   allows an illegal one. */
const Dependence *flat_trace(FlatNest *flat, Bits statements);
int flat_common_depth(const FlatNest *flat, int a, int b);

/* Whether the loop carries `dependence`, which may run backward in a loop further in. */
bool flat_turns_back(const FlatNest *flat, int loop, int dependence);

/* The statement among these that comes next in the text after `previous`, or first for -1; -1 if none does.
   Steps reorder statements, so their indices do not tell. */
int flat_next(const FlatNest *flat, Bits statements, int previous);

#define FOR_EACH_IN_ORDER(s, flat, statements)                                                               \
  for (int s = flat_next(flat, statements, -1); (s) >= 0; (s) = flat_next(flat, statements, s))

static inline const Tree *flat_tree(const FlatNest *flat, int statement, int depth) {
  return flat->loops[flat->places[statement].loops[depth]].tree;
}
static inline const Affine *flat_row(const FlatNest *flat, int statement, int depth) {
  return tree_row(flat_tree(flat, statement, depth), statement);
}
static inline bool dependence_within(const Dependence *dependence, Bits statements) {
  return bits_has(statements, dependence->source) && bits_has(statements, dependence->target);
}

/* The generators of a dependence that the loops around the cursor's loop leave unordered. */
Bits dependence_live_at(const Dependence *dependence, const Nest *nest, Cursor cursor);

#endif

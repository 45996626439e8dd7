/* The flow of values through one array of a region, computed exactly by isl. Where isl runs out of time, each
   function gives its cautious answer. */
#ifndef LOOPGP_LOOPIR_LIFT_WEBS_H
#define LOOPGP_LOOPIR_LIFT_WEBS_H

#include "loopir/sets.h"

enum { MAX_LAST_VALUES = 4 };

/* After these instances of a statement, the element of one of its accesses has its last value. */
typedef struct {
  int statement, access;
  Domain domain;
} LastValue;

/* Statements that pass values through the array to each other, and to no other statement. */
typedef struct {
  int array;
  /* The array is a scalar that its statements use only by name, so their trees tell more than their accesses.
   */
  bool is_plain_scalar;
  Bits statements;
  int private_depth; /* no value enters or leaves an iteration of so many loops around all of them */
  LastValue last_values[MAX_LAST_VALUES];
  int last_value_count;
  const struct Refill *refill; /* the proof, if it does not come from the flow of values */
  bool is_live;                /* with a `refill`: the last iteration must use the array itself */
  const SourceLoop *freed_loop;
} Web;

typedef LIST(Web) Webs;

/* Appends the array's webs that are private to at least one loop. */
void webs_find(Arena *arena, isl_ctx *context, const Region *region, int array, bool is_plain_scalar,
               Webs *webs);
/* Fills in last values that cover all that the web writes, or returns false. */
bool web_find_last_values(Arena *arena, isl_ctx *context, const Region *region, Web *web);
/* Whether other statements are sure to store again, later, to every element that the web writes. */
bool web_is_overwritten(isl_ctx *context, const Region *region, const Web *web);

/* Whether two iterations of `loop` may touch one element of `array` in `statements`, other than by reads or
   by updates that commute. */
bool loop_carries(isl_ctx *context, const Region *region, const SourceLoop *loop, int array, Bits statements);
Bits loop_statements(const Region *region, const SourceLoop *loop);

#endif

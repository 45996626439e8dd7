/* Pairs of statement instances that touch the same place, as polyhedra kept by their generators. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_DEPENDENCE_H
#define LOOPGP_LOOPIR_ANALYSIS_DEPENDENCE_H

#include "loopir/access_pair.h"
#include "loopir/sets.h"

/* Homogeneous coordinates: a vertex has a positive weight, a ray has none, and a line is two rays. */
typedef struct {
  int32_t weight;
  int32_t source[MAX_COUNTERS], target[MAX_COUNTERS], parameter[MAX_PARAMETERS];
} Generator;

/* The instances of `source` that come before those of `target` at one level of the source loops. */
typedef struct {
  int source, target, array;
  int source_access, target_access; /* each the first of the statement's accesses that are alike */
  int level;                        /* the source loop that carries it, or the common depth */
  bool is_flow;                     /* the target reads what the source writes */
  bool commutes;                    /* either order will do, but not both at once */
  const Generator *generators;
  Bits all, vertices; /* of the generators */
  /* The generators grouped by their distance, which is all that matters where both ends have the same row. */
  const Bits *distances;
  int distance_count;
  Bits parameters; /* those that the polyhedron constrains */
  /* The first dependence, perhaps this one, that orders the same instances in the same way. */
  int twin;
} Dependence;

typedef LIST(Dependence) Dependences;

/* What is known from an earlier set of statements. */
typedef struct {
  const Dependences *dependences;
  int same[MAX_STATEMENTS]; /* for each statement, the earlier one with its domain and accesses, or -1 */
} Inheritance;

/* `inheritance` may be NULL. Returns false if the region needs more effort than the limit allows. */
bool dependences_find(Arena *arena, const Region *region, const Inheritance *inheritance,
                      Dependences *dependences);
/* The exact relation, from the source's counters to the target's. */
isl_basic_map *dependence_relation(isl_ctx *context, const Region *region, const Dependence *dependence);

typedef struct {
  Bits negative, positive;
} Signs;

/* The target's row minus the source's at one generator, times the generator's weight. */
int64_t generator_gap(const Generator *generator, const Affine *source, const Affine *target);
/* The signs of that gap at the `live` generators. */
Signs dependence_signs(const Dependence *dependence, Bits live, const Affine *source, const Affine *target);
/* The generators that span the pairs in one iteration of a loop with these signs; none if it carries all. */
Bits dependence_narrow(const Dependence *dependence, Bits live, Signs signs);

#endif

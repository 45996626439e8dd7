/* A set of statements with all that holds for them in any order. Body steps make new ones. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_BODY_H
#define LOOPGP_LOOPIR_ANALYSIS_BODY_H

#include "loopir/analysis/dependence.h"
#include "loopir/analysis/domain_estimate.h"
#include "loopir/analysis/nests.h"

/* The uses of a temporary that pass values to each other. */
typedef struct {
  int array;
  Bits users;
} Lifetime;

typedef struct BodyCache BodyCache;

struct Body {
  const Region *region;
  double estimates[MAX_PARAMETERS];
  DomainEstimate shapes[MAX_STATEMENTS];
  Dependences dependences;
  LIST(Lifetime) lifetimes;
  Bits fragile;            /* see loopir/analysis/fragile.h */
  Bits changing_addresses; /* the statements with an access that may not move */
  uint64_t hash;
  uint64_t lifted_hash; /* of the nest that lifting gave; 0 after a body step that revised the statements */
  BodyCache *cache;
};

/* Returns NULL after filling `why`. */
Body *body_new(Arena *arena, const Region *region, const Inheritance *inheritance, Refusal *why);
/* Returns what `compute` gave the first time for this body and key, NULL included. `compute` allocates in the
   arena that it is given, which lasts as long as the body. Safe on any thread, and may be nested. */
const void *body_cached(const Body *body, uint64_t key, const void *(*compute)(Arena *arena, void *context),
                        void *context);
/* Whether no step has changed the nest since lifting gave it. */
static inline bool nest_is_as_lifted(const Nest *nest) { return nest->hash == nest->body->lifted_hash; }
/* The lifetime in which `statement` uses `array`, or -1. */
int body_lifetime(const Body *body, int statement, int array);
/* Whether the access's text, with bindings resolved, names the same element away from where it stands. */
bool body_access_may_move(const Body *body, int statement, const Access *access);
/* The statement among these with the most instances. */
int body_heaviest(const Body *body, Bits statements);

#endif

/* Recognizing a loop in another nest of the same region, so that a step still finds its loop after an edit
   earlier in the program. Sets of statements here are always those of the original nest. */
#ifndef LOOPGP_GP_SITE_H
#define LOOPGP_GP_SITE_H

#include "loopir/ops/operator.h"

/* For each statement of a nest, the statement of the original that it came from. */
typedef struct {
  bool is_identity;
  uint8_t of[MAX_STATEMENTS];
} Origins;

Origins origins_of(const Nest *original, const Nest *nest);
Bits origins_map(const Origins *origins, Bits statements);

typedef struct {
  Bits statements, sources;
  uint8_t depth, height; /* loops down to it, and below it */
  uint8_t tile_level;    /* 0 for a point loop, else 1 and the tile loops of the same source around it */
  uint8_t first;         /* its first statement in its own nest, which tells the parts of a split apart */
} Site;

typedef enum {
  MATCH_SOURCE, /* the loop over the same counter, wherever it has moved */
  MATCH_LEVEL   /* the loop that now stands at the same level */
} Match;

Site site_of(const Nest *original, State state);
/* Finds the loop most like `site` among those that hold one of its statements. */
bool site_find(const Nest *original, const Nest *nest, Site site, Match match, Cursor *cursor);

/* Equal for nests that order, jam and pack the loops around the heavy statements of `focus` alike, whatever
 * their sizes. */
uint64_t site_loop_order(const Nest *original, const Nest *nest, Bits focus);
/* The part of an order that no tile changes: the innermost loops, the jammed ones, the layout, and which
 * nests are fused. */
static inline uint64_t order_kernels(uint64_t order) { return order >> 32; }

/* How often the busiest of these statements of `nest` runs; at least 1. */
double work_of(const Nest *nest, Bits statements);

#endif

/* Rows for the loops from the cursor inward that no dependence runs backward in, so that they may be tiled or
   reordered. Imperfect nests are the normal case: a statement that has no loop at some level is sunk to one
   iteration of it, and siblings are shifted against each other as far as they must be. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_BAND_H
#define LOOPGP_LOOPIR_ANALYSIS_BAND_H

#include "loopir/analysis/body.h"
#include "loopir/tree.h"

enum { MAX_BAND = 6 };

typedef struct {
  Rows rows;
  Bits own;         /* the statements for which the row comes from their next loop */
  const Tree *like; /* the heaviest such loop */
  Bits sources;
  bool is_skewed;
} BandLevel;

typedef struct {
  BandLevel levels[MAX_BAND];
  int count;
  const Dependence *obstacle; /* one that ended the band early, or NULL */
} Band;

typedef struct {
  Arena *arena, *scratch;
  const Nest *nest;
  Cursor cursor;
  int levels; /* at most this many */
  bool may_skew;
  bool may_skip;  /* a level may take a loop from further in; only for rows that need not nest */
  bool only_last; /* the levels between the first and the last need only be legal where they stand */
  bool mirrors;   /* the levels after the first run backwards; only for rows that need not nest */
} BandRequest;

const Band *band_find(const BandRequest *request);
/* Builds that perfect nest with the loops in the given order, or as they are for NULL. */
const Tree *band_nest(Arena *arena, const Band *band, const Tree *loop, int levels, const int *order);
/* A tile loop over the level's rows around `inside`. */
const Tree *band_level_in_tiles(Arena *arena, const Tree *inside, const BandLevel *level, int size);
/* Whether the loop and its only child are tile loops that cut the statement's instances into diamonds. */
bool tiles_are_diamonds(const Tree *loop, int statement);
/* The first or the last value of the loop's row, over the counters of `statement`, which stands beside the
 * loop. */
bool loop_edge(const Body *body, const Tree *loop, bool is_last, int statement, Affine *edge);

#endif

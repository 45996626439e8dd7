/* A region's statements in one order: an immutable tree of loops. Nests share what they have in common. */
#ifndef LOOPGP_LOOPIR_NEST_H
#define LOOPGP_LOOPIR_NEST_H

#include "loopir/region.h"

enum { MAX_NEST_DEPTH = 14, MAX_NEST_LOOPS = 192 };

/* Statements with their dependences; see loopir/analysis/body.h. */
typedef struct Body Body;

/* A loop, a statement, or the root, which only orders its children. */
typedef struct Tree {
  const struct Tree *const *children; /* none for a statement */
  int child_count;
  Bits statements; /* at or under this node */
  /* For a loop, one row for each statement under it, in the order of their indices. The loop visits the rows'
     values upward, or with a `tile` size, floor(row / tile). NULL for a statement and the root. */
  const Affine *const *rows;
  int tile;
  Bits sources; /* the source loops that it derives from, by index in the region */
  /* Marks, realized only in emit/. */
  int jam; /* it advances by this many iterations, which the innermost statements run together */
  int unroll;
  bool packs;        /* operands are copied to contiguous buffers before it */
  bool is_wavefront; /* it and its only child are threaded along their antidiagonals */
  uint64_t hash;
} Tree;

typedef struct {
  const Body *body;
  const Tree *root;
  Bits expanded; /* statements whose temporaries may have several live copies */
  uint64_t hash; /* equal for equal nests of one region */
} Nest;

/* The path from the root to a loop. Depth 0, the root itself, is where a program starts before its first Lk.
 */
typedef struct {
  uint8_t depth;
  uint8_t child[MAX_NEST_DEPTH];
} Cursor;

static inline bool tree_is_loop(const Tree *tree) { return tree->rows != NULL; }
static inline bool tree_is_statement(const Tree *tree) { return !tree->child_count; }
static inline const Affine *tree_row(const Tree *loop, int statement) {
  return loop->rows[bits_count(loop->statements & bits_below(statement))];
}

#endif

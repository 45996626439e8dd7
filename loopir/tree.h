/* Building trees of loops from parts. Nothing here checks legality. */
#ifndef LOOPGP_LOOPIR_TREE_H
#define LOOPGP_LOOPIR_TREE_H

#include "loopir/nest.h"

/* A row for each statement, by its index. */
typedef struct {
  const Affine *of[MAX_STATEMENTS];
} Rows;

/* Siblings. Each holds a statement, so there are no more of them than statements. */
typedef struct {
  const Tree *items[MAX_STATEMENTS];
  int count;
} Forest;

void forest_add(Forest *forest, const Tree *tree);
void forest_add_children(Forest *forest, const Tree *parent);
Forest forest_of(const Tree *tree);
/* Sets the rows of the loop's statements. */
void rows_take(Rows *rows, const Tree *loop);
const Affine *row_add(Arena *arena, const Affine *row, int64_t factor, const Affine *other);

const Tree *tree_statement(Arena *arena, int statement);
/* A loop with the tile size, marks and sources of `like`; or, where `rows` is NULL, a root. */
const Tree *tree_new(Arena *arena, const Tree *like, const Rows *rows, const Forest *children);
/* The same loop or root around other children, whose statements it must have rows for. */
const Tree *tree_with_children(Arena *arena, const Tree *tree, const Forest *children);
/* The same loop with the tile size and marks of `like`. */
const Tree *tree_with_marks(Arena *arena, const Tree *tree, const Tree *like);
/* The part that holds `statements`, or NULL. */
const Tree *tree_restrict(Arena *arena, const Tree *tree, Bits statements);
/* Puts `replacement` in the place of the `count` siblings that start at the cursor. */
const Tree *tree_splice(Arena *arena, const Tree *root, Cursor cursor, int count, const Forest *replacement);
/* The tree over `count` new statements, each where its origin stood; NULL if none has its origin here. */
const Tree *tree_renumber(Arena *arena, const Tree *tree, const int *origins, int count);

/* Loops on the longest path down, this one included. */
int tree_height(const Tree *tree);
int tree_loop_count(const Tree *tree);
/* Its only child if that is a loop, else NULL. */
const Tree *tree_only_loop(const Tree *tree);
/* The child that holds the statement. */
int tree_child_with(const Tree *tree, int statement);
/* Whether it, or any loop under it, is a tile loop; or is jammed. */
bool tree_has_tiles(const Tree *tree);
bool tree_has_jam(const Tree *tree);
/* How many row values one iteration covers. */
static inline int tree_stride(const Tree *loop) {
  return loop->tile ? loop->tile : loop->jam ? loop->jam : 1;
}

static inline Cursor cursor_parent(Cursor cursor) {
  cursor.child[--cursor.depth] = 0;
  return cursor;
}
static inline Cursor cursor_child(Cursor cursor, int child) {
  cursor.child[cursor.depth++] = (uint8_t)child;
  return cursor;
}

#endif

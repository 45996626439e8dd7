#include "loopir/tree.h"

void forest_add(Forest *forest, const Tree *tree) {
  if (tree) forest->items[forest->count++] = tree;
}

void forest_add_children(Forest *forest, const Tree *parent) {
  for (int c = 0; c < parent->child_count; c++) forest_add(forest, parent->children[c]);
}

Forest forest_of(const Tree *tree) { return (Forest){{tree}, 1}; }

void rows_take(Rows *rows, const Tree *loop) {
  int at = 0;
  FOR_EACH_BIT (s, loop->statements) rows->of[s] = loop->rows[at++];
}

const Affine *row_add(Arena *arena, const Affine *row, int64_t factor, const Affine *other) {
  if (!factor) return row;
  Affine sum = affine_add(row, factor, other);
  return COPY(arena, Affine, &sum);
}

const Tree *tree_statement(Arena *arena, int statement) {
  Tree tree = {.statements = bit(statement), .hash = hash_mix(1, (uint64_t)statement)};
  return COPY(arena, Tree, &tree);
}

static uint64_t hash_row(uint64_t hash, const Affine *row) {
  uint64_t sum = (uint32_t)row->constant;
  for (int c = 0; c < MAX_COUNTERS; c++) sum = sum * 0x100000001b3U + (uint32_t)row->counter[c];
  for (int p = 0; p < MAX_PARAMETERS; p++)
    if (row->parameter[p]) sum = hash_mix(sum, (uint64_t)p << 32 | (uint32_t)row->parameter[p]);
  return hash_mix(hash, sum);
}

const Tree *tree_new(Arena *arena, const Tree *like, const Rows *rows, const Forest *children) {
  Tree *tree = COPY(arena, Tree, like);
  tree->children = COPY_ARRAY(arena, const Tree *, children->items, children->count);
  tree->child_count = children->count;
  tree->statements = 0;
  tree->rows = NULL;
  const int marks[] = {tree->tile, tree->jam, tree->unroll, tree->packs, tree->is_wavefront};
  tree->hash = hash_bytes(2, marks, sizeof marks);
  for (int c = 0; c < children->count; c++) {
    tree->statements |= children->items[c]->statements;
    tree->hash = hash_mix(tree->hash, children->items[c]->hash);
  }
  if (!rows) return tree;
  const Affine **own = NEW_ARRAY(arena, const Affine *, bits_count(tree->statements));
  tree->rows = own;
  FOR_EACH_BIT (s, tree->statements) {
    *own++ = rows->of[s];
    tree->hash = hash_row(tree->hash, rows->of[s]);
  }
  return tree;
}

const Tree *tree_with_children(Arena *arena, const Tree *tree, const Forest *children) {
  if (!tree_is_loop(tree)) return tree_new(arena, tree, NULL, children);
  Rows rows;
  rows_take(&rows, tree);
  return tree_new(arena, tree, &rows, children);
}

const Tree *tree_with_marks(Arena *arena, const Tree *tree, const Tree *like) {
  Rows rows;
  rows_take(&rows, tree);
  Forest children = {0};
  forest_add_children(&children, tree);
  return tree_new(arena, like, &rows, &children);
}

const Tree *tree_restrict(Arena *arena, const Tree *tree, Bits statements) {
  if (!(tree->statements & statements)) return NULL;
  if (!(tree->statements & ~statements)) return tree;
  Forest children = {0};
  for (int c = 0; c < tree->child_count; c++)
    forest_add(&children, tree_restrict(arena, tree->children[c], statements));
  return tree_with_children(arena, tree, &children);
}

static const Tree *splice_below(Arena *arena, const Tree *tree, Cursor cursor, int level, int count,
                                const Forest *replacement) {
  Forest children = {0};
  int at = cursor.child[level];
  for (int c = 0; c < at; c++) forest_add(&children, tree->children[c]);
  if (level + 1 < cursor.depth) {
    forest_add(&children, splice_below(arena, tree->children[at++], cursor, level + 1, count, replacement));
  } else {
    for (int c = 0; c < replacement->count; c++) forest_add(&children, replacement->items[c]);
    at += count;
  }
  for (int c = at; c < tree->child_count; c++) forest_add(&children, tree->children[c]);
  return tree_with_children(arena, tree, &children);
}

const Tree *tree_splice(Arena *arena, const Tree *root, Cursor cursor, int count, const Forest *replacement) {
  return splice_below(arena, root, cursor, 0, count, replacement);
}

static void renumber_into(Arena *arena, const Tree *tree, const int *origins, int count, Forest *forest) {
  Forest children = {0};
  for (int c = 0; c < tree->child_count; c++)
    renumber_into(arena, tree->children[c], origins, count, &children);
  Rows rows;
  for (int s = 0; s < count; s++) {
    if (!bits_has(tree->statements, origins[s])) continue;
    if (tree_is_statement(tree)) forest_add(forest, tree_statement(arena, s));
    if (tree_is_loop(tree)) rows.of[s] = tree_row(tree, origins[s]);
  }
  if (children.count) forest_add(forest, tree_new(arena, tree, tree_is_loop(tree) ? &rows : NULL, &children));
}

const Tree *tree_renumber(Arena *arena, const Tree *tree, const int *origins, int count) {
  Forest forest = {0};
  renumber_into(arena, tree, origins, count, &forest);
  return forest.items[0];
}

int tree_height(const Tree *tree) {
  int height = 0;
  for (int c = 0; c < tree->child_count; c++) {
    int below = tree_height(tree->children[c]);
    if (below > height) height = below;
  }
  return height + tree_is_loop(tree);
}

int tree_loop_count(const Tree *tree) {
  int count = tree_is_loop(tree);
  for (int c = 0; c < tree->child_count; c++) count += tree_loop_count(tree->children[c]);
  return count;
}

const Tree *tree_only_loop(const Tree *tree) {
  return tree->child_count == 1 && tree_is_loop(tree->children[0]) ? tree->children[0] : NULL;
}

int tree_child_with(const Tree *tree, int statement) {
  int c = 0;
  while (!bits_has(tree->children[c]->statements, statement)) c++;
  return c;
}

bool tree_has_tiles(const Tree *tree) {
  for (int c = 0; c < tree->child_count; c++)
    if (tree_has_tiles(tree->children[c])) return true;
  return tree->tile;
}

bool tree_has_jam(const Tree *tree) {
  for (int c = 0; c < tree->child_count; c++)
    if (tree_has_jam(tree->children[c])) return true;
  return tree->jam;
}

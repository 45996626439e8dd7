#include "gp/place.h"

#include <math.h>
#include <stdlib.h>

static int origin_of(const Region *original, const Statement *statement, int index) {
  for (int i = 0; i < original->statement_count; i++)
    if (original->statements[i].body == statement->body) return i;
  for (int i = 0; i < original->statement_count; i++)
    if (span_contains(original->statements[i].where, statement->where)) return i;
  for (int i = 0; statement->loop && i < original->statement_count; i++)
    if (original->statements[i].loop && original->statements[i].loop->number == statement->loop->number)
      return i;
  return index < original->statement_count ? index : original->statement_count - 1;
}

Origins origins_of(const Nest *original, const Nest *nest) {
  const Region *before = nest_region(original), *after = nest_region(nest);
  Origins origins = {.is_identity = before == after};
  for (int i = 0; !origins.is_identity && i < after->statement_count; i++)
    origins.of[i] = (uint8_t)origin_of(before, &after->statements[i], i);
  return origins;
}

Bits origins_map(const Origins *origins, Bits statements) {
  if (origins->is_identity) return statements;
  Bits mapped = 0;
  FOR_EACH_BIT (i, statements) mapped |= bit(origins->of[i]);
  return mapped;
}

static int height_of(const Tree *tree) {
  int height = 0;
  for (int i = 0; i < tree->child_count; i++) {
    int below = tree_is_loop(tree->children[i]) ? 1 + height_of(tree->children[i]) : 0;
    if (below > height) height = below;
  }
  return height;
}

static Place place_at(const Origins *origins, const Nest *nest, Cursor cursor) {
  const Tree *loop = nest_at(nest, cursor), *around = nest->root;
  Place place = {.statements = origins_map(origins, loop->statements),
                 .sources = loop->sources,
                 .depth = cursor.depth,
                 .height = (uint8_t)height_of(loop),
                 .first = (uint8_t)bits_first(loop->statements)};
  for (int level = 0; loop->tile && level < cursor.depth; level++) {
    around = around->children[cursor.child[level]];
    place.tile_level += around->tile && (around->sources & loop->sources);
  }
  return place;
}

Place place_of(const Nest *original, State state) {
  Origins origins = origins_of(original, state.nest);
  return place_at(&origins, state.nest, state.cursor);
}

static double overlap(Bits a, Bits b) { return a | b ? (double)bits_count(a & b) / bits_count(a | b) : 1; }

static double likeness(Place a, Place b, Match match) {
  int depths = abs(a.depth - b.depth), heights = abs(a.height - b.height);
  double level = -(depths < heights ? depths : heights) - 0.1 * heights - 0.05 * depths;
  double source =
      ((a.sources & b.sources) != 0) + overlap(a.sources, b.sources) + (a.tile_level == b.tile_level);
  double statements = overlap(a.statements, b.statements) - 0.01 * abs(a.first - b.first);
  if (match == MATCH_SOURCE) return 4 * source + 2 * statements + 0.3 * level;
  return 2 * level + 2 * statements + 1.5 * (!a.tile_level == !b.tile_level) + 0.01 * source;
}

bool place_find(const Nest *original, const Nest *nest, Place place, Match match, Cursor *cursor) {
  Origins origins = origins_of(original, nest);
  Cursor loops[MAX_NEST_LOOPS];
  int count = nest_loops(nest, loops);
  double best = -INFINITY;
  for (int i = 0; i < count; i++) {
    if (!(origins_map(&origins, nest_at(nest, loops[i])->statements) & place.statements)) continue;
    double score = likeness(place, place_at(&origins, nest, loops[i]), match);
    if (score <= best) continue;
    best = score;
    *cursor = loops[i];
  }
  return best > -INFINITY;
}

static int source_depth(const Statement *statement) {
  return statement->loop ? statement->loop->depth + 1 : 0;
}

static uint64_t hash_loops(uint64_t hash, const Tree *tree, Bits statements) {
  for (int i = 0; i < tree->child_count; i++) {
    const Tree *loop = tree->children[i];
    Bits under = loop->statements & statements;
    if (!under || !tree_is_loop(loop)) continue;
    hash = hash_mix(hash, affine_counters(tree_row(loop, bits_first(under))) << 1 | (loop->tile != 0));
    hash = hash_loops(hash, loop, statements);
  }
  return hash_mix(hash, 0);
}

uint64_t shape_of(const Nest *original, const Nest *nest, Bits focus) {
  const Region *region = nest_region(nest);
  Origins origins = origins_of(original, nest);
  Bits deepest = 0;
  int most = 0;
  FOR_EACH_BIT (i, nest->root->statements) {
    int depth = source_depth(&region->statements[i]);
    if (depth < most || !(origins_map(&origins, bit(i)) & focus)) continue;
    deepest = (depth == most ? deepest : 0) | bit(i);
    most = depth;
  }
  return hash_loops(0, nest->root, deepest);
}

double heat_of(const Region *region, Bits statements) {
  int most = 0;
  FOR_EACH_BIT (i, statements) {
    int depth = source_depth(&region->statements[i]);
    if (depth > most) most = depth;
  }
  return (double)(1 << (2 * most));
}

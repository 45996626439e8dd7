#include "gp/site.h"

#include "loopir/analysis/body.h"
#include "loopir/tree.h"

#include <math.h>
#include <stdlib.h>

enum { LIGHT_RATIO = 16 };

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

static Site site_at(const Origins *origins, const Nest *nest, Cursor cursor) {
  const Tree *loop = nest_at(nest, cursor), *around = nest->root;
  Site site = {.statements = origins_map(origins, loop->statements),
               .sources = loop->sources,
               .depth = cursor.depth,
               .height = (uint8_t)(tree_height(loop) - 1),
               .first = (uint8_t)bits_first(loop->statements)};
  for (int level = 0; loop->tile && level < cursor.depth; level++) {
    around = around->children[cursor.child[level]];
    site.tile_level += around->tile && (around->sources & loop->sources);
  }
  return site;
}

Site site_of(const Nest *original, State state) {
  Origins origins = origins_of(original, state.nest);
  return site_at(&origins, state.nest, state.cursor);
}

static double overlap(Bits a, Bits b) { return a | b ? (double)bits_count(a & b) / bits_count(a | b) : 1; }

static double likeness(Site a, Site b, Match match) {
  int depths = abs(a.depth - b.depth), heights = abs(a.height - b.height);
  double level = -(depths < heights ? depths : heights) - 0.1 * heights - 0.05 * depths;
  double source =
      ((a.sources & b.sources) != 0) + overlap(a.sources, b.sources) + (a.tile_level == b.tile_level);
  double statements = overlap(a.statements, b.statements) - 0.01 * abs(a.first - b.first);
  if (match == MATCH_SOURCE) return 4 * source + 2 * statements + 0.3 * level;
  return 2 * level + 2 * statements + 1.5 * (!a.tile_level == !b.tile_level) + 0.01 * source;
}

bool site_find(const Nest *original, const Nest *nest, Site site, Match match, Cursor *cursor) {
  Origins origins = origins_of(original, nest);
  Cursor loops[MAX_NEST_LOOPS];
  int count = nest_loops(nest, loops);
  double best = -INFINITY;
  for (int i = 0; i < count; i++) {
    if (!(origins_map(&origins, nest_at(nest, loops[i])->statements) & site.statements)) continue;
    double score = likeness(site, site_at(&origins, nest, loops[i]), match);
    if (score <= best) continue;
    best = score;
    *cursor = loops[i];
  }
  return best > -INFINITY;
}

static uint64_t hash_loops(uint64_t hash, const Tree *tree, Bits statements) {
  for (int i = 0; i < tree->child_count; i++) {
    const Tree *loop = tree->children[i];
    Bits under = loop->statements & statements;
    if (!under || !tree_is_loop(loop)) continue;
    hash = hash_mix(hash, affine_counters(tree_row(loop, bits_first(under))) << 1 | (loop->tile != 0));
    if (loop->packs) hash = hash_mix(hash, 1);
    hash = hash_loops(hash, loop, statements);
  }
  return hash_mix(hash, 0);
}

static uint64_t hash_kernel(uint64_t hash, const Tree *root, int statement, Bits heavy) {
  Bits inner = 0, jammed = 0;
  const Tree *outermost = root->children[tree_child_with(root, statement)];
  hash = hash_mix(hash, (uint64_t)bits_count(outermost->statements & heavy));
  for (const Tree *loop = outermost; tree_is_loop(loop);
       loop = loop->children[tree_child_with(loop, statement)]) {
    Bits counters = affine_counters(tree_row(loop, statement));
    if (loop->jam)
      jammed |= counters;
    else if (counters && !loop->tile)
      inner = counters;
  }
  return hash_mix(hash_mix(hash, inner), jammed);
}

double work_of(const Nest *nest, Bits statements) {
  return statements ? fmax(1, nest->body->shapes[body_heaviest(nest->body, statements)].instances) : 1;
}

uint64_t site_loop_order(const Nest *original, const Nest *nest, Bits focus) {
  Origins origins = origins_of(original, nest);
  Bits statements = 0;
  FOR_EACH_BIT (i, nest->root->statements)
    if (origins_map(&origins, bit(i)) & focus) statements |= bit(i);
  double least = work_of(nest, statements) / LIGHT_RATIO;
  Bits heavy = 0;
  FOR_EACH_BIT (i, statements)
    if (work_of(nest, bit(i)) >= least) heavy |= bit(i);
  /* A step that changes the layout adds arrays. */
  uint64_t arrays = (uint64_t)nest_region(nest)->array_count, kernels = arrays;
  FOR_EACH_BIT (i, heavy) kernels = hash_kernel(kernels, nest->root, i, heavy);
  return kernels << 32 | hash_loops(arrays, nest->root, heavy) >> 32;
}

#include "gp/compound.h"

#include "loopir/analysis/body.h"
#include "loopir/tree.h"

#include <math.h>
#include <string.h>

static const double DISTRIBUTE_CHANCE = 0.7, PACK_CHANCE = 0.75, TILE_CHANCE = 0.75, TURN_CHANCE = 0.4,
                    REVERSE_CHANCE = 0.2, DEEPER_CHANCE = 0.6;

static int operator_named(const char *name) { return operator_find(name, strlen(name)); }

/* An argument of 0 is left to the step. */
static bool apply(ChainBuilder *builder, Cursor cursor, const char *name, int argument) {
  return chain_apply(builder, cursor, (Step){operator_named(name), {argument > 0, {argument}}});
}

static bool chance(const ChainBuilder *builder, double share) {
  return random_chance(builder->worker->random, share);
}

/* Whether the link makes blocks of iterations, or acts on their loops. */
static bool is_blocking(const Link *link) {
  const char *name = operator_at(link->step.op)->name;
  return link->site.tile_level || !strcmp(name, "Tile") || !strcmp(name, "Jam") || !strcmp(name, "Pack") ||
         !strcmp(name, "Unroll") || !strcmp(name, "Diamond");
}

static void follow_all_but_blocking(ChainBuilder *builder, Chain chain, Bits statements) {
  for (const Link *link = chain.links; link < chain.links + chain.count; link++)
    if (!is_blocking(link) || !(link->site.statements & statements))
      chain_follow(builder, link, MATCH_SOURCE);
}

/* Of the original, in the draft's focus, by their work. */
static int sample_statement(const ChainBuilder *builder) {
  const Nest *original = builder->worker->space->original;
  double weights[MAX_STATEMENTS] = {0};
  FOR_EACH_BIT (s, builder->focus & original->root->statements) weights[s] = work_of(original, bit(s));
  return random_weighted(builder->worker->random, weights, MAX_STATEMENTS);
}

/* The heaviest statement of the draft's nest that comes from that of the original, or -1. */
static int heir_of(const ChainBuilder *builder, int statement) {
  const Nest *nest = builder->state.nest;
  Origins origins = origins_of(builder->worker->space->original, nest);
  Bits heirs = 0;
  FOR_EACH_BIT (s, nest->root->statements)
    heirs |= (Bits)(origins_map(&origins, bit(s)) == bit(statement)) << s;
  return heirs ? body_heaviest(nest->body, heirs) : -1;
}

/* The loop that lies `outward` levels from the statement's innermost; the root if there are too few. */
static Cursor loop_around(const ChainBuilder *builder, int statement, int outward) {
  Cursor cursor = {0};
  for (const Tree *tree = builder->state.nest->root; !tree_is_statement(tree);) {
    int child = tree_child_with(tree, statement);
    tree = tree->children[child];
    if (tree_is_loop(tree)) cursor = cursor_child(cursor, child);
  }
  cursor.depth = (uint8_t)(cursor.depth > outward ? cursor.depth - outward : 0);
  return cursor;
}

static const Access *result_of(const Nest *nest, int statement) {
  const Statement *own = &nest_region(nest)->statements[statement];
  for (const Access *access = own->accesses; access < own->accesses + own->access_count; access++)
    if (access->writes) return access;
  return NULL;
}

/* Moves a loop innermost that leaves the result in one place, where it can then stay in a register. */
static void sink_sum(ChainBuilder *builder, int statement, const Access *result) {
  const Nest *nest = builder->state.nest;
  const Array *array = &nest_region(nest)->arrays[result->array];
  Bits moving = array->is_temporary ? bits_below(array->private_depth) : 0;
  for (int d = 0; d < array->dimension_count; d++) moving |= affine_counters(&result->subscripts[d].low);
  for (int outward = 0; loop_around(builder, statement, outward).depth; outward++) {
    Cursor loop = loop_around(builder, statement, outward);
    if (affine_counters(tree_row(nest_at(nest, loop), statement)) & moving) continue;
    if (outward) apply(builder, loop, "Interchange", outward > 1 ? outward : 0);
    return;
  }
}

/* One of the two loops around the innermost gives a few vectors of lanes, and the other as many rows as fill
   a half or three quarters of the registers. */
static bool jam_two_loops(ChainBuilder *builder, int statement, const Access *result) {
  const Attempt *target = &builder->worker->space->attempt;
  gsl_rng *random = builder->worker->random;
  int lanes = (int)fmax(1, target->vector_bytes / fmax(4, (double)result->type->size));
  int vectors = 2 + random_below(random, 3);
  int rows = (int)fmax(2, target->vector_registers * (chance(builder, 0.5) ? 0.5 : 0.75) / vectors);
  int along = 1 + random_below(random, 2);
  bool has_lanes = apply(builder, loop_around(builder, statement, along), "Jam", vectors * lanes);
  bool has_rows = apply(builder, loop_around(builder, statement, 3 - along), "Jam", rows);
  return has_lanes || has_rows;
}

bool mutate_register_tile(ChainBuilder *builder, Chain chain) {
  int origin = sample_statement(builder);
  if (origin < 0) return false;
  follow_all_but_blocking(builder, chain, bit(origin));
  int s = heir_of(builder, origin);
  const Access *result = s < 0 ? NULL : result_of(builder->state.nest, s);
  if (!result || !loop_around(builder, s, 1).depth) return false;
  for (int outward = chance(builder, DISTRIBUTE_CHANCE) ? 2 : 0; outward > 0; outward--)
    apply(builder, loop_around(builder, s, outward), "Distribute", 0);
  sink_sum(builder, s, result);
  if (chance(builder, 0.5)) apply(builder, loop_around(builder, s, 2), "Interchange", 0);
  if (!jam_two_loops(builder, s, result)) return false;
  if (chance(builder, PACK_CHANCE))
    apply(builder, loop_around(builder, s, 1 + chance(builder, 0.5)), "Pack", 0);
  if (chance(builder, TILE_CHANCE) && apply(builder, loop_around(builder, s, 2), "Tile", 0) &&
      chance(builder, TURN_CHANCE))
    apply(builder, loop_around(builder, s, 4 + chance(builder, 0.5)), "Interchange", 0);
  return true;
}

static Cursor next_sibling(Cursor cursor) {
  cursor.child[cursor.depth - 1]++;
  return cursor;
}

/* A loop in the draft's focus that another follows, hot ones first; the root if there is none. */
static Cursor sample_neighbours(const ChainBuilder *builder) {
  const Nest *nest = builder->state.nest;
  Origins origins = origins_of(builder->worker->space->original, nest);
  Cursor loops[MAX_NEST_LOOPS];
  double weights[MAX_NEST_LOOPS] = {0};
  int count = nest_loops(nest, loops);
  for (int i = 0; i < count; i++) {
    if (!chain_has_loop_at(builder, next_sibling(loops[i]))) continue;
    Bits first = nest_at(nest, loops[i])->statements,
         second = nest_at(nest, next_sibling(loops[i]))->statements;
    if (!(origins_map(&origins, first | second) & ~builder->focus))
      weights[i] = sqrt(fmin(work_of(nest, first), work_of(nest, second)));
  }
  int chosen = random_weighted(builder->worker->random, weights, count);
  return chosen < 0 ? (Cursor){0} : loops[chosen];
}

static bool turn_and_fuse(ChainBuilder *builder, Cursor first) {
  if (!first.depth) return false;
  /* The second comes first, since a step may distribute its loop, and so move those after it. */
  const Cursor loops[] = {next_sibling(first), first};
  for (int k = 0; k < COUNT_OF(loops); k++) {
    if (chance(builder, TURN_CHANCE)) apply(builder, loops[k], "Interchange", 0);
    if (chance(builder, REVERSE_CHANCE)) apply(builder, loops[k], "Reverse", 0);
  }
  if (!chain_has_loop_at(builder, first)) return false;
  int last_child = nest_at(builder->state.nest, first)->child_count - 1;
  if (!apply(builder, first, "Fusion", 0)) return false;
  if (first.depth < MAX_NEST_DEPTH && chance(builder, DEEPER_CHANCE))
    apply(builder, cursor_child(first, last_child), "Fusion", 0);
  return true;
}

bool mutate_fusion(ChainBuilder *builder, Chain chain) {
  follow_all_but_blocking(builder, chain, ~(Bits)0);
  if (!turn_and_fuse(builder, sample_neighbours(builder))) return false;
  for (const Link *link = chain.links; link < chain.links + chain.count; link++)
    if (is_blocking(link)) chain_follow(builder, link, MATCH_SOURCE);
  return true;
}

/* Traffic from footprints: a cache keeps what one iteration of a loop touches if that fits, so each execution
   of the outermost such loop draws its footprint once from further out. */
#include "costmodel/features.h"
#include "costmodel/tuning.h"

#include <math.h>

/* The caches, then the last TLB and the first. */
enum { TLB = CACHE_LEVELS, FIRST_TLB, LEVELS };

typedef struct {
  double pieces, piece_bytes; /* runs of neighbouring bytes */
  double piece_stride;        /* the least distance between them */
  double bytes, pages;
} Footprint;

/* The references of one statement that differ only in constant offsets. */
typedef struct Group {
  const Touch *touch;
  int statement, array, members;
  struct Group *kin; /* the next of its family, in a ring */
  bool writes;
  int32_t low[MAX_REFERENCE_DIMENSIONS], high[MAX_REFERENCE_DIMENSIONS];
  Footprint at[MAX_NEST_DEPTH + 1]; /* while the loops from that depth in run */
  double burst_bytes;
} Group;

typedef struct {
  const Survey *survey;
  const Machine *machine;
  const CostWeights *w;
  LIST(Group) groups;
  TrafficFeatures *features;
  double *loop_bytes;
  double *array_bytes, *array_sums; /* by array: its size as far as it is touched, and room to add up */
} Tracer;

/* There is room for a group for each touch. */
static void add_group(Tracer *t, const Touch *touch) {
  Group *group = &t->groups.items[t->groups.count++], *first = t->groups.items;
  group->touch = touch;
  group->statement = touch->reference.statement;
  group->array = touch->reference.access->array;
  while (first->touch->reference.family != touch->reference.family) first++;
  group->kin = first->kin;
  first->kin = group;
}

static void add_to_groups(Tracer *t, int first_group, const Touch *touch) {
  const Reference *reference = &touch->reference;
  int g = first_group;
  while (g < t->groups.count && t->groups.items[g].touch->reference.family != reference->family) g++;
  if (g == t->groups.count) add_group(t, touch);
  Group *group = &t->groups.items[g];
  for (int d = 0; d < reference->dimension_count; d++) {
    if (!group->members || reference->offsets[d] < group->low[d]) group->low[d] = reference->offsets[d];
    if (!group->members || reference->offsets[d] > group->high[d]) group->high[d] = reference->offsets[d];
  }
  group->members++;
  group->writes |= reference->access->writes;
}

/* Whether one instance may touch many elements through the reference: in a loop of its own, or in memcpy. */
static bool sweeps(const Tracer *t, const Group *group) {
  const Access *access = group->touch->reference.access;
  return t->survey->op_counts[group->statement].has_loop ||
         (access->cause->kind == NODE_CALL && !access->in_callee);
}

/* The values that an inexact subscript spans beyond its low end. */
static double spread_of(const Tracer *t, const Group *group, int dimension, double instances) {
  const Reference *reference = &group->touch->reference;
  int own = dimension - bits_count(reference->copies);
  if (own < 0 || reference->is_exact) return 0;
  const Subscript *subscript = &reference->access->subscripts[own];
  const Body *body = t->survey->flat->body;
  bool has_loop = sweeps(t, group);
  if (!subscript->has_low || !subscript->has_high)
    return fmin(t->w->unknown_extent,
                t->w->unknown_index_spread * instances * (has_loop ? t->w->unknown_sweep : 1)) -
           t->w->unknown_index_spread;
  Affine width = affine_add(&subscript->high, -1, &subscript->low);
  double spread = fmax(0, affine_value(&width, body->shapes[group->statement].centre.at, body->estimates));
  return has_loop && (affine_counters(&subscript->low) || !reference->access->node)
             ? spread
             : fmin(spread, instances - 1);
}

static void finish(Footprint *f, const Machine *machine, double element) {
  f->bytes = f->pieces * (f->piece_bytes - element + machine->line_bytes);
  double per_piece = (f->piece_bytes - element) / machine->page_bytes + 1;
  f->pages = f->pieces * (f->pieces > 1 ? fmin(per_piece, f->piece_stride / machine->page_bytes) : per_piece);
}

/* The skewed loops from `depth` in that no tile confines. Their values slide with the loops around them. */
static Bits sliding_loops(const Tracer *t, const Reference *reference, int depth) {
  const FlatNest *flat = t->survey->flat;
  Bits sliding = 0;
  FOR_EACH_BIT (l, reference->varies & ~bits_below(depth))
    if (bits_count(affine_counters(flat_row(flat, reference->statement, l))) > 1 &&
        confining_tile(flat, reference->statement, l, depth) < 0)
      sliding |= bit(l);
  return sliding;
}

/* How far an iteration of the loop at `l` moves one subscript, with the `sliding` loops inside it. */
static double slope_of(const Tracer *t, const Reference *reference, int dimension, int l, Bits sliding) {
  const FlatNest *flat = t->survey->flat;
  double slope = reference->slopes[dimension][l];
  FOR_EACH_BIT (inner, sliding & ~bits_below(l + 1)) {
    const Affine *row = flat_row(flat, reference->statement, l);
    int counter = bits_last(affine_counters(row));
    const Affine *skewed = flat_row(flat, reference->statement, inner);
    if (counter < bits_last(affine_counters(skewed)))
      slope += (double)reference->slopes[dimension][inner] * skewed->counter[counter] / row->counter[counter];
  }
  return fabs(slope);
}

static Footprint footprint_at(const Tracer *t, const Group *group, int depth) {
  const Touch *touch = group->touch;
  const Reference *reference = &touch->reference;
  const double *extents =
      t->survey->passes[group->statement].extents[depth > touch->lives_from ? depth : touch->lives_from];
  double element = fmax(1, (double)reference->access->type->size), instances = 1, distinct = 1;
  FOR_EACH_BIT (l, t->survey->bases[group->statement].pivots) instances *= extents[l];
  Bits sliding = touch->lives_from < 0 ? sliding_loops(t, reference, depth) : 0;
  Bits moving = sliding ? t->survey->bases[group->statement].pivots : reference->varies;
  FOR_EACH_BIT (l, moving) distinct *= extents[l];
  bool is_dense = touch->lives_from >= 0 || (touch->packed_at >= 0 && depth > touch->packed_at);
  Footprint f = {1, element};
  for (int d = reference->dimension_count - 1; d >= 0; d--) {
    double span = 1 + spread_of(t, group, d, instances), step = 0;
    FOR_EACH_BIT (l, moving) {
      double slope = slope_of(t, reference, d, l, sliding);
      if (slope == 0 || extents[l] <= 1) continue;
      span += slope * (extents[l] - 1);
      step = step == 0 ? slope : fmin(step, slope);
    }
    if (step == 0 || !reference->is_exact) step = 1;
    span = fmin(span + group->high[d] - group->low[d], span * group->members);
    if (d < MAX_DIMENSIONS && touch->folds[d]) span = fmin(span, touch->folds[d]);
    double stride = is_dense ? f.piece_bytes : fabs(touch->strides[d]);
    if (span <= 1) continue;
    if (is_dense || (f.pieces == 1 && step * stride <= f.piece_bytes + t->machine->line_bytes)) {
      f.piece_bytes += (span - 1) * stride;
    } else {
      if (f.pieces == 1) f.piece_stride = step * stride;
      f.pieces *= (span - 1) / step + 1;
    }
  }
  /* A diagonal touches less than its box. */
  if (reference->is_exact && f.pieces * f.piece_bytes > distinct * group->members * element && f.pieces > 1) {
    f.pieces = fmin(f.pieces, distinct * group->members);
    f.piece_bytes = fmin(f.piece_bytes, element * (8 * fmax(1, distinct / f.pieces) - 8 + group->members));
  }
  finish(&f, t->machine, element);
  if (reference->is_exact || !sweeps(t, group)) {
    f.bytes = fmin(f.bytes, instances * group->members * fmax(element, t->machine->line_bytes));
    f.pages = fmin(f.pages, instances * group->members);
  }
  return f;
}

/* The loops along which no two instances touch the same element: each counter that they move is alone in some
   subscript. */
static Bits one_to_one_loops(const Tracer *t, const Group *group) {
  const Reference *reference = &group->touch->reference;
  const Basis *basis = &t->survey->bases[group->statement];
  Bits alone = 0, loops = basis->pivots;
  for (int d = 0; d < t->survey->flat->region->arrays[reference->access->array].dimension_count; d++) {
    Bits counters = affine_counters(&reference->access->subscripts[d].low);
    if (bits_count(counters) == 1) alone |= counters;
  }
  FOR_EACH_BIT (l, basis->pivots)
    FOR_EACH_BIT (c, bits_below(MAX_COUNTERS) & ~alone)
      if (basis->steps[l][c]) loops &= ~bit(l);
  return loops;
}

static void grow_to(Footprint *f, double bytes) {
  if (bytes <= f->bytes) return;
  f->pieces *= bytes / f->bytes;
  f->pages *= bytes / f->bytes;
  f->bytes = bytes;
}

/* The extents of loops that are skewed and tiled again and again can come out too small. */
static void cover_instances(const Tracer *t, Group *group) {
  const Passage *passage = &t->survey->passes[group->statement];
  Bits repeating = t->survey->bases[group->statement].pivots & ~one_to_one_loops(t, group);
  double least = 0;
  for (int d = t->survey->flat->places[group->statement].depth - 1; d >= 0; d--) {
    bool repeats = false;
    FOR_EACH_BIT (l, repeating) repeats |= passage->extents[d][l] > 1;
    if (!repeats)
      least = passage->instances / passage->entries[d] * (double)group->touch->reference.access->type->size;
    grow_to(&group->at[d], least);
  }
}

static void measure_group(const Tracer *t, Group *group) {
  int depth = t->survey->flat->places[group->statement].depth;
  for (int d = depth; d >= 0; d--) group->at[d] = footprint_at(t, group, d);
  if (group->touch->reference.is_exact && group->touch->lives_from < 0) cover_instances(t, group);
  /* A stream goes on through outer loops until there are too many of them at once. */
  int d = depth;
  while (d > 0 && group->at[d].pieces <= t->w->prefetch_streams) d--;
  group->burst_bytes = group->at[d].bytes / group->at[d].pieces;
}

static double capacity(const Machine *machine, int level) {
  const CostWeights *w = machine->weights;
  if (level >= TLB) return level == TLB ? machine->tlb_entries : w->first_tlb_entries;
  /* A shared cache also holds what other cores and programs use. */
  double own_share = level ? w->outer_cache_share : 1;
  return (double)machine->caches[level].bytes *
         (machine->caches[level].is_shared ? w->shared_cache_share : own_share);
}

/* Pieces a large power of two apart fall into few sets of a cache. */
static double crowded_bytes(const Machine *machine, const Footprint *f, int level) {
  if (level >= CACHE_LEVELS - 1 || f->pieces <= machine->caches[level].ways || f->piece_stride > 1e15)
    return 0;
  int64_t stride = (int64_t)f->piece_stride,
          way_bytes = machine->caches[level].bytes / machine->caches[level].ways;
  if (level) way_bytes = way_bytes < machine->page_bytes ? way_bytes : machine->page_bytes;
  int64_t period = stride & -stride;
  return f->pieces * (double)(period < way_bytes ? period : way_bytes);
}

static double drawn_bytes(const Tracer *t, const Group *group, int depth, bool in_all) {
  return group->at[depth].bytes * (in_all ? t->survey->passes[group->statement].entries[depth] : 1);
}

/* The border that Split leaves of a clamped subscript stays next to what the interior touches. */
static bool is_border(const Tracer *t, const Group *group) {
  const Region *region = t->survey->flat->region;
  if (!region->statements[group->statement].where.end || group->touch->reference.is_exact) return false;
  for (const Group *other = t->groups.items; other < t->groups.items + t->groups.count; other++)
    if (other->touch->reference.is_exact &&
        other->touch->reference.access->array == group->touch->reference.access->array &&
        region->statements[other->statement].where.begin ==
            region->statements[group->statement].where.begin &&
        t->survey->passes[other->statement].instances > t->survey->passes[group->statement].instances)
      return true;
  return false;
}

/* Whether the group speaks for its family among these statements: no other member draws more, in one
   execution or `in_all`. Pieces of one statement, after a Split, touch different places and each speak for
   themselves. */
static bool represents(const Tracer *t, const Group *group, Bits statements, int depth, bool in_all) {
  const Statement *all = t->survey->flat->region->statements;
  if (is_border(t, group)) return false;
  double own = drawn_bytes(t, group, depth, in_all);
  for (const Group *other = group->kin; other != group; other = other->kin) {
    if (!bits_has(statements, other->statement) || all[other->statement].body == all[group->statement].body)
      continue;
    double theirs = drawn_bytes(t, other, depth, in_all);
    if (theirs > own || (theirs == own && other < group)) return false;
  }
  return true;
}

/* For each group, the share of its footprint that counts: all of an array's together cannot exceed the array.
 */
static const double *shares_at(const Tracer *t, Bits statements, int depth, bool in_all) {
  double *shares = NEW_ARRAY(t->survey->arena, double, t->groups.count);
  const Group *groups = t->groups.items;
  for (int g = 0; g < t->groups.count; g++) {
    shares[g] =
        bits_has(statements, groups[g].statement) && represents(t, &groups[g], statements, depth, in_all);
    t->array_sums[groups[g].array] = 0;
  }
  for (int g = 0; g < t->groups.count; g++)
    t->array_sums[groups[g].array] += shares[g] * groups[g].at[depth].bytes;
  for (int g = 0; g < t->groups.count; g++) {
    int array = groups[g].array;
    if (t->array_sums[array] > t->array_bytes[array])
      shares[g] *= t->array_bytes[array] / t->array_sums[array];
  }
  return shares;
}

/* Different columns of an array share its pages, though not its lines. */
static double total_pages(const Tracer *t, const double *shares, int depth) {
  const Region *region = t->survey->flat->region;
  double pages = 0;
  for (int a = 0; a < region->array_count; a++) t->array_sums[a] = 0;
  for (int g = 0; g < t->groups.count; g++)
    t->array_sums[t->groups.items[g].array] += shares[g] * t->groups.items[g].at[depth].pages;
  for (int a = 0; a < region->array_count; a++)
    pages += fmin(t->array_sums[a], t->array_bytes[a] / t->machine->page_bytes + 1);
  return pages;
}

/* What the statements touch together while the loops from `depth` in run. */
static void total_footprint(const Tracer *t, Bits statements, int depth, double totals[LEVELS]) {
  double bytes = 0, crowded[CACHE_LEVELS] = {0};
  const double *shares = shares_at(t, statements, depth, false);
  for (int g = 0; g < t->groups.count; g++) {
    const Footprint *f = &t->groups.items[g].at[depth];
    bytes += shares[g] * f->bytes;
    for (int level = 0; level < CACHE_LEVELS && shares[g] > 0; level++)
      crowded[level] = fmax(crowded[level], crowded_bytes(t->machine, f, level));
  }
  for (int level = 0; level < CACHE_LEVELS; level++) totals[level] = fmax(bytes, crowded[level]);
  totals[TLB] = totals[FIRST_TLB] = total_pages(t, shares, depth);
}

static double burst_at(const Tracer *t, const Group *group, int depth) {
  int packed_at = group->touch->packed_at;
  double burst = group->burst_bytes;
  /* A packed operand comes from afar only while it is copied. */
  if (packed_at >= depth) burst = group->at[packed_at].bytes / group->at[packed_at].pieces;
  return fmax(fmin(burst, group->at[depth].bytes / group->at[depth].pieces), t->machine->line_bytes);
}

/* Charges each execution of the loop at `depth` with the statements' footprints, at each level's weight. */
static void charge(const Tracer *t, Bits statements, int depth, const double weights[LEVELS]) {
  if (weights[0] + weights[1] + weights[2] + weights[TLB] + weights[FIRST_TLB] <= 0) return;
  const double *shares = shares_at(t, statements, depth, true);
  double longest[MAX_STATEMENTS];
  FOR_EACH_BIT (s, statements) longest[s] = 0;
  for (int g = 0; g < t->groups.count; g++) {
    if (shares[g] <= 0) continue;
    const Group *group = &t->groups.items[g];
    TrafficFeatures *features = &t->features[group->statement];
    double entries = shares[g] * t->survey->passes[group->statement].entries[depth];
    for (int level = 0; level < CACHE_LEVELS; level++) {
      double bytes = weights[level] * entries * group->at[depth].bytes;
      features->missed_bytes[level] += bytes * (group->writes ? t->w->write_back_factor : 1);
      features->missed_bursts[level] += bytes / burst_at(t, group, depth);
    }
    double streams = group->at[t->survey->flat->places[group->statement].depth].pieces;
    longest[group->statement] = fmax(longest[group->statement], entries * group->at[depth].bytes / streams);
    features->page_walks += weights[TLB] * entries * group->at[depth].pages;
    features->first_tlb_misses += weights[FIRST_TLB] * entries * group->at[depth].pages;
  }
  FOR_EACH_BIT (s, statements)
    for (int level = 0; level < CACHE_LEVELS; level++)
      t->features[s].lone_bytes[level] += weights[level] * longest[s];
}

/* Extents are those of the mean tile. Beside a short last one, most instances lie in larger ones, which must
 * fit. */
static double oversize_inside(const Tracer *t, const LaidLoop *loop) {
  const FlatNest *flat = t->survey->flat;
  int s = body_heaviest(flat->body, loop->tree->statements);
  const Passage *passage = &t->survey->passes[s];
  double most = 1;
  for (int d = 0; d <= loop->depth; d++) {
    double tiles = passage->trips[d], last = 1 - passage->unfilled[d], whole = tiles - 1 + last;
    for (int l = loop->depth + 1; passage->unfilled[d] > 0 && l < flat->places[s].depth; l++)
      if (affine_parallel(flat_row(flat, s, d), flat_row(flat, s, l)))
        most = fmax(most, (tiles - 1 + last * last) * tiles / (whole * whole));
  }
  return most;
}

/* Whether a face of each, in the `fixed` counters alone, leaves no room for the other. */
static bool lie_apart(const Domain *a, const Domain *b, Bits fixed) {
  for (int i = 0; i < a->constraint_count; i++)
    for (int j = 0; j < b->constraint_count && !(affine_counters(&a->constraints[i]) & ~fixed); j++) {
      Affine sum = affine_add(&a->constraints[i], 1, &b->constraints[j]);
      if (affine_is_constant(&sum) && sum.constant < 0) return true;
    }
  return false;
}

/* The statements in a usual iteration of the loop: no borders that few iterations have, and no pieces of the
   heaviest that only other iterations run. */
static Bits statements_in_iteration(const Tracer *t, const LaidLoop *loop) {
  static const double RARE_SHARE = 1.0 / 16;
  const FlatNest *flat = t->survey->flat;
  Bits statements = loop->tree->statements, fixed = 0;
  int heaviest = body_heaviest(flat->body, statements);
  const Statement *all = flat->region->statements;
  for (int d = 0; d <= loop->depth; d++) {
    Bits counters = affine_counters(flat_row(flat, heaviest, d));
    if (bits_count(counters) == 1 && !flat_tree(flat, heaviest, d)->tile) fixed |= counters;
  }
  const Passage *passes = t->survey->passes;
  FOR_EACH_BIT (s, statements & ~bit(heaviest)) {
    bool is_rare =
        passes[s].entries[loop->depth + 1] < RARE_SHARE * passes[heaviest].entries[loop->depth + 1];
    if (is_rare ||
        (all[s].body == all[heaviest].body && lie_apart(&all[s].domain, &all[heaviest].domain, fixed)))
      statements &= ~bit(s);
  }
  return statements;
}

/* `whole` is the footprint of one execution of the loop, or NULL if it is not known yet. */
static void trace(const Tracer *t, int loop, const double shares[LEVELS], const double *whole) {
  const FlatNest *flat = t->survey->flat;
  const LaidLoop *laid = &flat->loops[loop];
  double own[LEVELS], iteration[LEVELS], here[LEVELS], deeper[LEVELS];
  if (!whole) {
    total_footprint(t, laid->tree->statements, laid->depth, own);
    whole = own;
  }
  Bits running = statements_in_iteration(t, laid);
  total_footprint(t, running, laid->depth + 1, iteration);
  t->loop_bytes[loop] = whole[CACHE_LEVELS - 1];
  double oversize = oversize_inside(t, laid);
  for (int level = 0; level < LEVELS; level++) {
    /* Replacement is not perfect, so the hits fade out around the capacity. */
    double fit = fmin(
        1, fmax(0, (t->w->last_hit_capacity - oversize * iteration[level] / capacity(t->machine, level)) /
                       t->w->fading_capacity));
    /* What fits a loop further out is part of that share. */
    here[level] = fmax(0, fit - (1 - shares[level]));
    deeper[level] = shares[level] - here[level];
  }
  /* What fits the last cache as a whole is likely to be there already, unless it nearly fills it. */
  if (!laid->depth)
    here[CACHE_LEVELS - 1] *=
        fmin(1, pow(whole[CACHE_LEVELS - 1] / (double)t->machine->caches[CACHE_LEVELS - 1].bytes, 4));
  charge(t, laid->tree->statements, laid->depth, here);
  Bits bare = laid->tree->statements;
  for (int child = loop + 1; child < laid->end; child = flat->loops[child].end) {
    bare &= ~flat->loops[child].tree->statements;
    trace(t, child, deeper, flat->loops[child].tree->statements == running ? iteration : NULL);
  }
  if (bare) charge(t, bare, laid->depth + 1, deeper);
}

/* The box around all that the group ever touches. */
static double whole_bytes(const Tracer *t, const Group *group) {
  const Touch *touch = group->touch;
  const Access *access = touch->reference.access;
  if (!touch->reference.is_exact || touch->lives_from >= 0) return INFINITY;
  double bytes = (double)access->type->size;
  for (int d = touch->reference.dimension_count - 1; d >= 0; d--) {
    Range range =
        estimate_range(&t->survey->flat->body->shapes[group->statement], &access->subscripts[d].low);
    bytes += (range.high - range.low + group->high[d] - group->low[d]) * fabs(touch->strides[d]);
  }
  return bytes + t->machine->line_bytes;
}

static bool fills_copy(const Survey *survey, const Touch *touch) {
  const Access *access = touch->reference.access;
  return access->writes && array_is_copy(&survey->flat->region->arrays[access->array]);
}

void traffic_add(TrafficFeatures *sum, const TrafficFeatures *more) {
  for (int level = 0; level < CACHE_LEVELS; level++) {
    sum->missed_bytes[level] += more->missed_bytes[level];
    sum->lone_bytes[level] += more->lone_bytes[level];
    sum->missed_bursts[level] += more->missed_bursts[level];
  }
  sum->page_walks += more->page_walks;
  sum->first_tlb_misses += more->first_tlb_misses;
  sum->fresh_bytes += more->fresh_bytes;
}

void traffic_features(const Survey *survey, const Machine *machine, TrafficFeatures *by_statement,
                      double *loop_bytes) {
  Tracer t = {survey, machine, machine->weights, .features = by_statement, .loop_bytes = loop_bytes};
  FOR_EACH_BIT (s, survey->statements) t.groups.capacity += survey->passes[s].touches.count;
  t.groups.items = NEW_ARRAY(survey->arena, Group, t.groups.capacity);
  FOR_EACH_BIT (s, survey->statements) {
    by_statement[s] = (TrafficFeatures){0};
    for (int i = 0, first = t.groups.count; i < survey->passes[s].touches.count; i++)
      add_to_groups(&t, first, &survey->passes[s].touches.items[i]);
  }
  t.array_bytes = NEW_ARRAY(survey->arena, double, survey->flat->region->array_count);
  t.array_sums = NEW_ARRAY(survey->arena, double, survey->flat->region->array_count);
  for (int g = 0; g < t.groups.count; g++) {
    measure_group(&t, &t.groups.items[g]);
    double *bytes = &t.array_bytes[t.groups.items[g].array];
    *bytes = fmax(*bytes, whole_bytes(&t, &t.groups.items[g]));
  }
  for (const Group *group = t.groups.items; group < t.groups.items + t.groups.count; group++) {
    const Touch *touch = group->touch;
    double bytes = touch->packed_at >= 0                                 ? group->at[touch->packed_at].bytes
                   : touch->lives_from >= 0 || fills_copy(survey, touch) ? group->at[0].bytes
                                                                         : 0;
    if (touch->packed_at >= 0 ||
        (bytes > (double)machine->caches[0].bytes && represents(&t, group, survey->statements, 0, false)))
      by_statement[group->statement].fresh_bytes += bytes;
  }
  const Place *place = &survey->flat->places[bits_first(survey->statements)];
  if (place->depth) trace(&t, place->loops[0], (const double[LEVELS]){1, 1, 1, 1, 1}, NULL);
}

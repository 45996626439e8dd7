#include "costmodel/placement.h"

#include "costmodel/small_work.h"
#include "costmodel/tuning.h"
#include "loopir/analysis/turns.h"
#include "loopir/tree.h"

#include <math.h>

typedef struct {
  const Survey *survey;
  const Machine *machine;
  const Prices *prices;
  const LoopPlan *given;
  LoopPlan *plans;
  const CostWeights *w;
} Placer;

/* A loop in the terms of its heaviest statement. */
typedef struct {
  int index, depth, statement;
  const Tree *tree;
  const Passage *passage;
  double entries, trips;
  double cycles, memory_cycles; /* for each entry; the second is the least that the shared memory allows */
  double memory_bytes, private_miss_bytes; /* for each entry */
} Site;

static Site site_of(const Placer *p, int loop) {
  const LaidLoop *laid = &p->survey->flat->loops[loop];
  Site site = {loop, laid->depth, bits_first(laid->tree->statements), laid->tree};
  FOR_EACH_BIT (s, laid->tree->statements) {
    site.cycles += p->prices->cycles[s];
    site.memory_bytes += p->prices->memory_bytes[s];
    site.private_miss_bytes += p->prices->private_miss_bytes[s];
    if (p->prices->cycles[s] > p->prices->cycles[site.statement]) site.statement = s;
  }
  site.passage = &p->survey->passes[site.statement];
  site.entries = site.passage->entries[site.depth];
  site.trips = site.passage->trips[site.depth];
  site.cycles /= site.entries;
  site.memory_bytes /= site.entries;
  site.private_miss_bytes /= site.entries;
  site.memory_cycles =
      site.memory_bytes * p->w->memory_stream_factor / p->machine->all_cores_memory_bytes_per_cycle;
  return site;
}

/* What one core wrote in an earlier entry, another now fetches from that core's cache, which takes about as
   long as from memory. `share` is how much of the loop's data changes hands. */
static double migration_cycles(const Placer *p, const Site *site, double share) {
  double bytes = fmax(p->prices->loop_bytes[site->index], site->private_miss_bytes) - site->memory_bytes;
  return share * fmax(0, bytes) / p->machine->cores / p->machine->memory_bytes_per_cycle;
}

/* The loop that moves the statement where this one, perhaps a tile loop, advances. */
static int moving_depth(const FlatNest *flat, const Site *site) {
  int depth = site->depth;
  while (site->tree->tile && depth + 1 < flat->places[site->statement].depth &&
         (flat_tree(flat, site->statement, depth)->tile ||
          !affine_parallel(flat_row(flat, site->statement, depth), tree_row(site->tree, site->statement))))
    depth++;
  return depth;
}

/* The least distance in bytes between what neighbouring iterations write. */
static double written_stride(const Placer *p, const Site *site) {
  double least = INFINITY;
  int moved = moving_depth(p->survey->flat, site);
  const Place *place = &p->survey->flat->places[site->statement];
  int inner = place->depth - 1;
  for (int t = 0; t < site->passage->touches.count; t++) {
    const Touch *touch = &site->passage->touches.items[t];
    /* A jammed block keeps it in a register, and stores it too seldom for threads to fight over its line. */
    bool is_held = place->jams && !bits_has(place->jams | touch->reference.varies, inner);
    if (touch->reference.access->writes && !is_held && touch->lives_from <= site->depth &&
        bits_has(touch->reference.varies, moved))
      least = fmin(least, fabs(touch_stride(touch, moved)) * tree_stride(site->tree));
  }
  return least;
}

static int sign_of(int32_t value) { return (value > 0) - (value < 0); }

/* Whether two loops deal out one large written array differently: along other dimensions, from other ends, or
 * only one at all. */
static bool deal_differently(const Placer *p, const Site *a, const Site *b, int depth) {
  bool threads_a = p->plans[a->index].threads, threads_b = p->plans[b->index].threads;
  if (!threads_a && !threads_b) return false;
  int depth_a = moving_depth(p->survey->flat, a), depth_b = moving_depth(p->survey->flat, b);
  for (int i = 0; i < a->passage->touches.count; i++)
    for (int j = 0; j < b->passage->touches.count; j++) {
      const Reference *x = &a->passage->touches.items[i].reference,
                      *y = &b->passage->touches.items[j].reference;
      if (x->access->array != y->access->array || (!x->access->writes && !y->access->writes) ||
          bits_count(x->varies >> depth) < 2 || bits_count(y->varies >> depth) < 2)
        continue;
      if (threads_a != threads_b) return true;
      for (int d = 0; d < x->dimension_count && d < y->dimension_count; d++)
        if (sign_of(x->slopes[d][depth_a]) != sign_of(y->slopes[d][depth_b])) return true;
    }
  return false;
}

static bool may_collapse(const Placer *p, const Site *site, const Reductions *reductions) {
  const Tree *child = tree_only_loop(site->tree);
  /* OpenMP collapses no loop whose bounds follow the outer one, as those of a tile's own loop do. */
  if (!child || (affine_counters(tree_row(child, site->statement)) &
                 affine_counters(tree_row(site->tree, site->statement))))
    return false;
  Reductions inner;
  return tree_height(child) > 1 && !child->packs && !reductions->count &&
         !bits_has(site->passage->uneven, site->depth + 1) &&
         loop_may_thread(p->survey->flat, site->index + 1, &inner) && !inner.count;
}

/* The cycles of one entry, without the price of meeting. */
static double shared_cycles(const Placer *p, const Site *site, const Reductions *reductions, LoopPlan *plan) {
  double cores = p->machine->cores, trips = ceil(site->trips), stride = written_stride(p, site);
  bool has_few =
      trips < p->w->later_cores || (trips < p->w->shares_per_core * cores && fmod(trips, cores) != 0);
  if (has_few && may_collapse(p, site, reductions)) {
    plan->collapses = true;
    trips *= ceil(site->passage->trips[site->depth + 1]);
  }
  bool is_uneven =
      bits_has(site->passage->uneven, site->depth) && (site->passage->uneven >> (site->depth + 1));
  FOR_EACH_BIT (s, site->tree->statements)
    is_uneven |=
        p->survey->op_counts[s].has_uneven_loop && site->cycles / trips > p->w->uneven_iteration_cycles;
  double unfilled = plan->collapses ? 0 : site->passage->unfilled[site->depth];
  double share = fmin(1, ceil(trips / cores) / (trips - unfilled)), extra = 0;
  plan->threads = is_uneven ? THREADS_DYNAMIC : THREADS_BLOCKS;
  if (is_uneven) {
    double wanted = fmax(p->w->chunk_target_cycles * trips / site->cycles, p->w->chunk_target_bytes / stride);
    plan->chunk = (int)exp2(floor(
        log2(fmax(1, fmin(fmin(wanted, p->w->largest_chunk), trips / (p->w->shares_per_core * cores))))));
    share = fmin(1, 1 / cores + p->w->idle_chunk_share * plan->chunk / trips * (cores - 1) / cores);
    extra = trips / plan->chunk / cores * p->w->chunk_cycles;
  }
  /* Threads whose shares are a few lines wide keep taking those lines from each other. */
  double share_bytes = stride * (is_uneven ? plan->chunk : trips / cores);
  double sharing =
      1 + fmin(p->w->most_false_sharing, p->w->false_sharing_factor * p->machine->line_bytes / share_bytes);
  for (int r = 0; r < reductions->count; r++)
    extra += p->w->reduction_cycles * cores * (double)(reductions->items[r].length + 1);
  return fmax(site->cycles * share * sharing / p->w->busy_share, site->memory_cycles) + extra +
         (site->entries < 2
              ? 0
              : migration_cycles(p, site,
                                 is_uneven ? p->w->dynamic_migration_share : p->w->static_migration_share));
}

/* Only one thread at a time is in its turn, and the last round's turns overlap with nothing. */
static double turn_cycles(const Placer *p, const Site *site, const Turns *turns, LoopPlan *plan) {
  double cores = p->machine->cores, trips = ceil(site->trips), turn = p->machine->barrier_cycles;
  double tail = 0, shared = shared_cycles(p, site, &turns->reductions, plan);
  *plan = (LoopPlan){turns->tail ? THREADS_CYCLIC : THREADS_BLOCKS, .takes_turns = true};
  if (!turns->tail) return shared + p->machine->barrier_cycles + cores * turn;
  FOR_EACH_BIT (s, turns->tail) tail += p->prices->cycles[s] / site->entries;
  double serial = tail + trips * turn, each = serial / trips;
  /* The loops before and after it deal out the same data in blocks. */
  shared += handover_cycles(p->machine, p->prices->loop_bytes[site->index]);
  return fmax(shared + trips / cores * turn + (fmin(cores, trips) - 1) * each,
              serial + (site->cycles - tail) / trips);
}

static double wave_count(const Placer *p, const Site *site) {
  if (bits_has(site->passage->diamonds, site->depth)) return site->trips;
  const FlatNest *flat = p->survey->flat;
  double rows = site->trips, columns = site->passage->trips[site->depth + 1], waves = rows + columns - 1;
  /* Each row of skewed tiles starts further along than the last. */
  const Basis *basis = &p->survey->bases[site->statement];
  const Tree *child = tree_only_loop(site->tree);
  FOR_EACH_BIT (l, basis->pivots) {
    double own = (double)basis_slope(basis, l, flat_row(flat, site->statement, site->depth));
    if (own != 0)
      waves += (rows - 1) * fabs((double)basis_slope(basis, l, tree_row(child, site->statement)) / own) *
               site->tree->tile / child->tile;
  }
  return waves;
}

/* Any thread may get any tile of a wave, so tiles that follow each other as written share no private cache.
 */
static Site with_tiles_apart(const Placer *p, Site site) {
  const LaidLoop *loops = p->survey->flat->loops;
  double tile_bytes = 0;
  for (int child = site.index + 2; child < loops[site.index].end; child = loops[child].end)
    tile_bytes = fmax(tile_bytes, p->prices->loop_bytes[child]);
  double tiles = site.trips * site.passage->trips[site.depth + 1];
  site.private_miss_bytes = fmax(site.private_miss_bytes, tiles * tile_bytes);
  return site;
}

/* Each row that a tile stores to starts in a line that another core may have written, and cannot go on
   without it. */
static double row_start_cycles(const Placer *p, const Site *site) {
  double most = 0;
  FOR_EACH_BIT (s, site->tree->statements) {
    const Passage *passage = &p->survey->passes[s];
    for (int t = 0; t < passage->touches.count; t++) {
      const Touch *touch = &passage->touches.items[t];
      double rows = touch->reference.access->writes && touch->lives_from < 0;
      FOR_EACH_BIT (l, touch->reference.varies)
        if (fabs(touch_stride(touch, l)) > p->machine->line_bytes)
          rows *= passage->extents[site->depth + 2][l];
      most = fmax(most, rows * passage->entries[site->depth + 2] / site->entries);
    }
  }
  return p->w->row_start_share * p->machine->memory_latency_cycles * most / p->machine->cores;
}

static double wavefront_cycles(const Placer *p, const Site *site) {
  double waves = wave_count(p, site), cores = p->machine->cores;
  double width = site->trips * site->passage->trips[site->depth + 1] / waves;
  Site apart = with_tiles_apart(p, *site);
  double rounds = fmax(1, width / cores + p->w->idle_round_share * (cores - 1) / cores);
  return fmax(site->cycles * fmin(1, rounds / width) / p->w->busy_share, site->memory_cycles) +
         waves * (p->machine->barrier_cycles + p->w->chunk_cycles * rounds) +
         migration_cycles(p, &apart, p->w->wavefront_migration_share) + row_start_cycles(p, site);
}

/* The output may run on more cores than the target has. Each halving of what those could gain, for lack of
   shares or from meetings, costs a share of the time here. */
static double scaling_price(const Placer *p, const Site *site, const LoopPlan *plan) {
  if (p->given || p->machine->cores >= p->w->later_cores) return 1;
  bool is_wavefront = plan->threads == THREADS_WAVEFRONT;
  double cores = p->w->later_cores, meetings = is_wavefront ? wave_count(p, site) : 1;
  double shares = ceil(site->trips) / meetings;
  if (is_wavefront || plan->collapses) shares *= ceil(site->passage->trips[site->depth + 1]);
  double meeting = p->w->later_meeting_barriers * p->machine->barrier_cycles;
  double ideal = site->entries * site->cycles / cores + meeting;
  double real = site->entries * (site->cycles * ceil(shares / cores) / shares + meetings * meeting);
  return 1 + p->w->scaling_share * fmax(0, log2(real / ideal / p->w->fair_scaling));
}

static void set_threshold(const Placer *p, const Site *site, double meeting_cycles, Placement *placement) {
  Bits counters = 0;
  const Basis *basis = &p->survey->bases[site->statement];
  FOR_EACH_BIT (d, basis->pivots & ~bits_below(site->depth))
    for (int c = 0; c < MAX_COUNTERS; c++) counters |= (Bits)(basis->steps[d][c] != 0) << c;
  double instances = site->passage->instances / site->entries;
  /* The guard counts none of the iterations that a jammed loop further out brings along. */
  FOR_EACH_BIT (d, basis->pivots & bits_below(site->depth))
    instances /= tree_stride(flat_tree(p->survey->flat, site->statement, d));
  placement->threshold =
      (WorkThreshold){site->statement, counters,
                      ceil(instances * fmin(p->w->largest_threshold_share,
                                            p->w->worthwhile * meeting_cycles / site->cycles))};
  placement->threshold_weight = site->cycles * site->entries;
}

static bool can_hold_team(const Placer *p, const Site *site) {
  const FlatNest *flat = p->survey->flat;
  Bits threaded = 0;
  for (int child = site->index + 1; child < flat->loops[site->index].end; child = flat->loops[child].end) {
    Reductions reductions = {0};
    loop_may_thread(flat, child, &reductions);
    if (p->plans[child].threads != THREADS_NONE && !flat->loops[child].tree->packs &&
        !reductions_have_table(&reductions))
      threaded |= flat->loops[child].tree->statements;
  }
  return !loop_houses_temporary(flat, site->index) && threaded == site->tree->statements &&
         !site->tree->jam && !site->tree->unroll && site->trips >= 2;
}

/* The loop, at or under this one, that deals its heaviest statement out to threads; else this one. */
static Site dealing_site(const Placer *p, int loop) {
  Site site = site_of(p, loop);
  const Place *place = &p->survey->flat->places[site.statement];
  for (int d = site.depth; d < place->depth; d++)
    if (p->plans[place->loops[d]].threads) return site_of(p, place->loops[d]);
  return site;
}

static void clear_plans(const Placer *p, int loop) {
  for (int inner = loop; inner < p->survey->flat->loops[loop].end; inner++) p->plans[inner] = (LoopPlan){0};
}

/* A serial loop that takes up what the threads of the one before have written runs where that is cached. */
static void place_relay(const Placer *p, int earlier, int loop, Placement *placement) {
  if (earlier < 0 || p->plans[earlier].threads != THREADS_BLOCKS || p->plans[earlier].collapses ||
      placement->threshold_weight > 0 || !loop_may_relay(p->survey->flat, earlier, loop))
    return;
  Site site = site_of(p, loop);
  clear_plans(p, loop);
  p->plans[loop].threads = THREADS_RELAY;
  placement->cycles = site.entries * (site.cycles + p->machine->fork_cycles + p->machine->barrier_cycles);
}

static Placement place_inside(const Placer *p, const Site *site) {
  const FlatNest *flat = p->survey->flat;
  Placement best = {0};
  Bits bare = site->tree->statements;
  double meetings = 0;
  int earlier = -1;
  for (int child = site->index + 1; child < flat->loops[site->index].end; child = flat->loops[child].end) {
    Placement inner = place_threads(p->survey, p->machine, p->prices, child, p->given, p->plans);
    place_relay(p, earlier, child, &inner);
    earlier = child;
    double cycles = best.cycles + inner.cycles;
    if (inner.threshold_weight > best.threshold_weight) best = inner;
    best.cycles = cycles;
    bare &= ~flat->loops[child].tree->statements;
    Site own = dealing_site(p, child);
    meetings += own.entries;
    for (int other = site->index + 1; other < child; other = flat->loops[other].end) {
      Site sibling = dealing_site(p, other);
      if (!deal_differently(p, &own, &sibling, site->depth + 1)) continue;
      best.cycles +=
          own.entries * migration_cycles(p, &own, 1) + sibling.entries * migration_cycles(p, &sibling, 1);
      break;
    }
  }
  FOR_EACH_BIT (s, bare) best.cycles += p->prices->cycles[s];
  p->plans[site->index].holds_team = best.threshold_weight > 0 && can_hold_team(p, site);
  if (p->plans[site->index].holds_team)
    best.cycles += site->entries * p->machine->fork_cycles -
                   meetings * fmax(0, p->machine->fork_cycles - p->machine->barrier_cycles);
  if (p->given || best.cycles <= site->cycles * site->entries) return best;
  clear_plans(p, site->index);
  best = (Placement){site->cycles * site->entries};
  return best;
}

Placement place_threads(const Survey *survey, const Machine *machine, const Prices *prices, int loop,
                        const LoopPlan *given, LoopPlan *plans) {
  Placer p = {survey, machine, prices, given, plans, machine->weights};
  Site site = site_of(&p, loop);
  if (given && (!given[loop].threads || given[loop].threads == THREADS_RELAY)) return place_inside(&p, &site);
  bool is_forced = given || (site.tree->is_wavefront && loop_may_wavefront(survey->flat, loop));
  if (!is_forced &&
      (machine->cores < 2 || site.cycles < p.w->least_threaded_barriers * machine->barrier_cycles))
    return (Placement){site.cycles * site.entries};
  Placement inside = place_inside(&p, &site);
  LoopPlan plan = {0};
  Reductions reductions;
  Turns turns;
  double cycles = INFINITY;
  /* The code for full blocks owns the innermost loop. */
  bool is_in_blocks = tree_height(site.tree) == 1 && survey->flat->places[site.statement].jams;
  if (!is_in_blocks && loop_may_thread(survey->flat, loop, &reductions)) {
    cycles = shared_cycles(&p, &site, &reductions, &plan);
  } else if (loop_may_wavefront(survey->flat, loop)) {
    plan.threads = THREADS_WAVEFRONT;
    cycles = wavefront_cycles(&p, &site);
  } else if (!is_in_blocks && loop_may_take_turns(survey->flat, loop, &turns)) {
    cycles = turn_cycles(&p, &site, &turns, &plan);
  }
  if (plan.threads && !plan.takes_turns) cycles *= scaling_price(&p, &site, &plan);
  Placement here = {(cycles + machine->fork_cycles) * site.entries +
                    p.w->waking_forks * machine->fork_cycles};
  if (!is_forced && here.cycles >= inside.cycles) return inside;
  clear_plans(&p, loop);
  plans[loop] = plan;
  set_threshold(&p, &site,
                site.entries < 2 ? machine->fork_cycles : machine->barrier_cycles * p.w->held_team_meeting,
                &here);
  return here;
}

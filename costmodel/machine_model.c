/* The `machine` model: cycles on a described machine, summed over the outermost loops of a nest. */
#include "costmodel/appraisal.h"
#include "costmodel/fitness.h"
#include "costmodel/interchange.h"
#include "costmodel/lines.h"
#include "costmodel/placement.h"
#include "costmodel/shapes.h"
#include "costmodel/small_work.h"
#include "costmodel/vectors.h"
#include "loopir/analysis/short_loops.h"
#include "loopir/tree.h"

#include <math.h>
#include <pthread.h>

/* Nested unrolling has no bound of its own, and the price of lines must stay finite. */
enum { MOST_LINES = 20000 };

typedef struct {
  Machine machine;
  pthread_mutex_t lock;
  Arena *arena;
  ThinShapes shapes;
  double serial_cycles, serial_thin_cycles[MAX_THIN_SHAPES]; /* of the original; 0 if it was not given */
  Table totals; /* of outermost loops, which candidates mostly share */
} Model;

static double outer_loop_cycles(const Survey *survey, const Kernel *kernel, CodeShape shape) {
  const Passage *passage = &survey->passes[kernel->leader];
  int depth = shape.is_flat ? shape.around : survey->flat->places[kernel->leader].depth;
  double iterations = 0;
  for (int d = 0; d < depth; d++)
    if (d != kernel->inner && !bits_has(shape.unrolled, d)) iterations += passage->entries[d + 1];
  return survey->weights->outer_iteration_cycles * iterations;
}

/* A statement that is sunk into an inner loop it does not belong to is tested for in each of its entries. */
static double testing_cycles(const Survey *survey, const Kernel *kernel) {
  const Place *place = &survey->flat->places[kernel->leader];
  if (!place->depth) return 0;
  const Tree *parent = flat_tree(survey->flat, kernel->leader, place->depth - 1);
  int heaviest = body_heaviest(survey->flat->body, parent->statements);
  if (bits_has(kernel->statements, heaviest)) return 0;
  const Passage *passage = &survey->passes[heaviest];
  bool shares_loop = bits_has(place->run, heaviest) && kernel->inner >= 0;
  if (!shares_loop) return passage->entries[place->depth];
  if (!kernel->is_minor) return survey->weights->sunk_test_cycles * passage->entries[place->depth - 1];
  /* Blocks in which it has an instance are not full, so their other instances take the general code too. */
  double spoiled = 0, block = 1;
  FOR_EACH_BIT (d, kernel->jams & ~survey->bases[kernel->leader].pivots)
    block *= flat_tree(survey->flat, heaviest, d)->jam;
  if (kernel->jams)
    spoiled = passage->edge_share * passage->instances +
              survey->weights->spoiled_instance_cycles * block * survey->passes[kernel->leader].instances;
  return survey->weights->sunk_test_cycles * passage->entries[place->depth - 1] + spoiled;
}

static int skewed_loops(const FlatNest *flat, int statement) {
  int count = 0;
  for (int d = 0; d < flat->places[statement].depth; d++)
    count +=
        !flat_tree(flat, statement, d)->tile && bits_count(affine_counters(flat_row(flat, statement, d))) > 1;
  return count;
}

/* A skew serves dependences. Without any, what it seems to gain is an error of the boxes that stand for it.
 */
static double skewing_slowdown(const CostWeights *w, const FlatNest *flat, int statement) {
  const Dependences *all = &flat->body->dependences;
  int loops = skewed_loops(flat, statement);
  for (int i = 0; loops && i < all->count; i++)
    if (all->items[i].source == statement || all->items[i].target == statement)
      return w->skewed_loop_share * loops;
  return w->needless_skew_slowdown * loops;
}

/* Under a skew, bounds are worked out for each entry of an inner loop, and blocks of jammed loops are full
   far less often than a box suggests. */
static double skewing_cycles(const Survey *survey, const Kernel *kernel, const CorePrice *price) {
  const FlatNest *flat = survey->flat;
  bool is_skewed = false;
  for (int d = 0; d < flat->places[kernel->leader].depth; d++)
    is_skewed |= bits_count(affine_counters(flat_row(flat, kernel->leader, d))) > 1;
  if (!is_skewed || (price->made.lanes < 0 && kernel->inner < 0)) return 0;
  const CostWeights *w = survey->weights;
  if (price->made.lanes < 0) return w->skewed_entry_cycles * price->features.entries;
  return w->skewed_entry_cycles * price->features.entries +
         w->skewed_block_slowdown * log2(price->features.copies) * (kernel->jams ? price->cycles : 0);
}

/* Loads go on while a core waits for a chain, so only its other time competes with the traffic. */
static double kernel_cycles(const Machine *machine, const CorePrice *price, double core,
                            TrafficPrice traffic) {
  CoreFeatures unchained = price->features;
  unchained.chain_cycles = 0;
  double waiting = price->features.chain_cycles > 0 ? price->cycles - core_cycles(machine, &unchained) : 0;
  return fmax(core, overlapped_cycles(machine, core - machine->weights->hiding_wait_share * fmax(0, waiting),
                                      traffic));
}

static void note_lanes(const FlatNest *flat, const Kernel *kernel, const CorePrice *price, Plan *plan) {
  int loop = flat->places[kernel->leader].loops[price->asked];
  Bits statements = price->is_flat ? flat->loops[loop].tree->statements : kernel->statements;
  FOR_EACH_BIT (s, statements)
    plan->lanes[s] =
        (LanePlan){statements, price->asked,
                   bits_has(kernel->statements, s) ? price->made.selects : plan->lanes[s].selects};
  plan->loops[loop].is_simd = true;
  plan->loops[loop].is_flat = price->is_flat;
  if (price->is_flat) plan->fixed_parameters |= short_parameters(flat->body, statements);
}

typedef struct {
  double cycles, threshold_weight;
  Appraisal *appraisal; /* or NULL */
  double lines;
  double one_core_cycles;
  WorkThreshold least_work; /* of the heaviest statement, if no threads were wanted */
  bool lacks_blocks;        /* the heaviest kernel never fills one, so the guard takes the original */
  double thin_cycles[MAX_THIN_SHAPES];
  Bits thin_refused;
} Total;

/* What is asked of the model. */
typedef struct {
  const Machine *machine;
  Arena *scratch;
  bool is_as_written;
  const Plan *given; /* lanes and threads that are already chosen, or NULL */
  Plan *plan;        /* to fill, or NULL */
} Query;

static void appraise_kernel(const Survey *survey, const Kernel *kernel, const CorePrice *price,
                            const TrafficFeatures *traffic, Appraisal *appraisal) {
  KernelAppraisal own = {COPY(survey->arena, Survey, survey), kernel, price->made.lanes, price->features};
  FOR_EACH_BIT (s, kernel->statements) traffic_add(&own.traffic, &traffic[s]);
  PUSH(survey->arena, appraisal->kernels, own);
}

static WorkThreshold serial_threshold(const CostWeights *w, const Nest *nest) {
  int heaviest = body_heaviest(nest->body, nest->root->statements);
  double instances = fmin(w->serial_threshold_instances,
                          floor(nest->body->shapes[heaviest].instances * w->largest_threshold_share));
  return (WorkThreshold){heaviest, bits_below(nest_region(nest)->statements[heaviest].domain.depth),
                         instances};
}

/* Threads for one child of the root, unless they cost the code around it more than they save. */
static Placement place_in_tree(const Query *query, const Survey *survey, const Prices *prices, int root,
                               double serial) {
  const FlatNest *flat = survey->flat;
  LoopPlan *plans = query->plan ? query->plan->loops : NEW_ARRAY(query->scratch, LoopPlan, flat->loop_count);
  Placement placement =
      place_threads(survey, query->machine, prices, root, query->given ? query->given->loops : NULL, plans);
  if (placement.threshold_weight <= 0) return placement;
  placement.cycles += handover_cycles(query->machine, prices->loop_bytes[root]);
  bool is_asked_for = query->given;
  for (int loop = root; loop < flat->loops[root].end; loop++)
    is_asked_for |= flat->loops[loop].tree->is_wavefront;
  if (is_asked_for || placement.cycles < serial) return placement;
  for (int loop = root; loop < flat->loops[root].end; loop++) plans[loop] = (LoopPlan){0};
  return (Placement){serial};
}

/* Adds the price of one child of the root, and its part of the plan. */
static void add_tree(const Query *query, FlatNest *flat, Bits statements, Total *total) {
  const Machine *machine = query->machine;
  const Plan *given = query->given;
  Plan *plan = query->plan;
  Survey survey = survey_new(query->scratch, machine->weights, flat, statements);
  Prices prices;
  TrafficFeatures traffic[MAX_STATEMENTS];
  CorePrice *cores = NEW_ARRAY(query->scratch, CorePrice, survey.kernels.count);
  int lanes[MAX_STATEMENTS];
  double serial = 0, in_cache = 0;
  bool has_buffers = false;
  traffic_features(&survey, machine, traffic, prices.loop_bytes);
  for (int k = 0; k < survey.kernels.count; k++) {
    const Kernel *kernel = &survey.kernels.items[k];
    TrafficFeatures moving = {0};
    FOR_EACH_BIT (s, kernel->statements) {
      traffic_add(&moving, &traffic[s]);
      has_buffers |= traffic[s].fresh_bytes > 0;
      prices.memory_bytes[s] = traffic[s].missed_bytes[CACHE_LEVELS - 1];
      prices.private_miss_bytes[s] = traffic[s].missed_bytes[CACHE_LEVELS - 2];
      prices.cycles[s] = 0;
    }
    cores[k] = price_core(&survey, machine, kernel, query->is_as_written,
                          given ? &given->lanes[kernel->leader] : NULL);
    lanes[k] = cores[k].asked;
    double core = cores[k].cycles + skewing_cycles(&survey, kernel, &cores[k]) +
                  outer_loop_cycles(&survey, kernel, cores[k].made) +
                  (cores[k].made.is_flat ? 0 : testing_cycles(&survey, kernel));
    in_cache += core;
    if (kernel->jams && kernel->leader == body_heaviest(flat->body, flat->nest->root->statements))
      total->lacks_blocks = survey.passes[kernel->leader].edge_share >= 1;
    serial += prices.cycles[kernel->leader] =
        kernel_cycles(machine, &cores[k], core, traffic_price(machine, &moving)) *
        (1 + skewing_slowdown(machine->weights, flat, kernel->leader));
    if (total->appraisal) appraise_kernel(&survey, kernel, &cores[k], traffic, total->appraisal);
  }
  const Place *place = &flat->places[bits_first(statements)];
  Placement placement = {serial};
  if (!query->is_as_written && place->depth)
    placement = place_in_tree(query, &survey, &prices, place->loops[0], serial);
  total->cycles += placement.cycles;
  total->one_core_cycles += serial;
  total->lines += estimate_lines(&survey, lanes);
  if (!plan) return;
  total->least_work =
      fast_path_threshold(&survey, serial_threshold(machine->weights, flat->nest), has_buffers, in_cache);
  for (int k = 0; k < survey.kernels.count; k++)
    if (lanes[k] >= 0) note_lanes(flat, &survey.kernels.items[k], &cores[k], plan);
  if (placement.threshold_weight > total->threshold_weight) {
    total->threshold_weight = placement.threshold_weight;
    plan->work = placement.threshold;
    plan->team_work = team_threshold(&survey, machine, plan->work.statement,
                                     in_cache * placement.threshold_weight / serial);
    plan->team_work =
        handover_threshold(&survey, machine, plan->team_work, in_cache, prices.loop_bytes[place->loops[0]]);
  }
  plan->work = fast_path_threshold(&survey, plan->work, has_buffers, in_cache);
}

static const Total *known_total(Model *model, uint64_t key) {
  pthread_mutex_lock(&model->lock);
  const Total *total = table_get(&model->totals, key);
  pthread_mutex_unlock(&model->lock);
  return total;
}

static void remember_total(Model *model, uint64_t key, const Total *total) {
  pthread_mutex_lock(&model->lock);
  table_put(model->arena, &model->totals, key, COPY(model->arena, Total, total));
  pthread_mutex_unlock(&model->lock);
}

/* The same child of the root at the thin shapes, with the lanes and threads that `query` has planned. */
static void add_thin_shapes(const Model *model, Query query, const FlatNest *flat, Bits statements,
                            Total *total) {
  query.given = query.is_as_written ? NULL : query.plan;
  query.plan = NULL;
  /* Most of a search's time would go to programs that lose anyway. */
  if (!query.is_as_written && total->cycles > model->serial_cycles) {
    total->thin_refused = bits_below(model->shapes.count);
    return;
  }
  for (int k = 0; k < model->shapes.count; k++) {
    FlatNest thin = *flat;
    Total own = {0};
    thin.body = body_at_shape(&model->shapes, model->machine.weights, flat->body, k);
    add_tree(&query, &thin, statements, &own);
    total->thin_cycles[k] = own.cycles;
    total->thin_refused |= (Bits)own.lacks_blocks << k;
  }
}

/* One child of the root, at all shapes. */
static Total tree_total(const Model *model, Query query, FlatNest *flat, Bits statements,
                        double threshold_weight) {
  Total total = {.threshold_weight = threshold_weight};
  if (!query.plan && model->shapes.count) query.plan = NEW(query.scratch, Plan);
  add_tree(&query, flat, statements, &total);
  add_thin_shapes(model, query, flat, statements, &total);
  return total;
}

/* The child as written, or as the compiler interchanges it if that is better. */
static Total least_as_written(const Model *model, Arena *scratch, const Nest *nest, int child,
                              Total written) {
  const Nest *changed = compiler_interchange(scratch, &model->machine, nest, child);
  if (!changed) return written;
  Total own = tree_total(model, (Query){&model->machine, scratch, true}, flat_nest_new(scratch, changed),
                         nest->root->children[child]->statements, 0);
  return own.cycles < written.cycles ? own : written;
}

static Total nest_total(Model *model, Arena *scratch, const Nest *nest, bool is_as_written, Plan *plan) {
  FlatNest *flat = NULL;
  Total total = {0};
  for (int c = 0; c < nest->root->child_count; c++) {
    const Tree *tree = nest->root->children[c];
    uint64_t key = hash_mix(hash_mix(nest->body->hash, tree->hash), is_as_written);
    const Total *known = plan ? NULL : known_total(model, key);
    Total own = known ? *known : (Total){0};
    if (!known) {
      if (!flat) flat = flat_nest_new(scratch, nest);
      own = tree_total(model, (Query){&model->machine, scratch, is_as_written, .plan = plan}, flat,
                       tree->statements, total.threshold_weight);
      if (is_as_written) own = least_as_written(model, scratch, nest, c, own);
      remember_total(model, key, &own);
    }
    total.cycles += own.cycles;
    total.threshold_weight = own.threshold_weight;
    total.lines += own.lines;
    total.one_core_cycles += own.one_core_cycles;
    if (own.least_work.instances > total.least_work.instances) total.least_work = own.least_work;
    total.thin_refused |= own.thin_refused;
    for (int k = 0; k < model->shapes.count; k++) total.thin_cycles[k] += own.thin_cycles[k];
  }
  if (isnan(total.cycles)) total.cycles = INFINITY;
  return total;
}

/* The guard reads each inspected index array once, on one core. */
static double inspection_cycles(const Machine *machine, const Body *body) {
  double cycles = 0;
  for (int i = 0; i < body->region->inspection_count; i++) {
    const Inspection *inspection = &body->region->inspections[i];
    Affine span = affine_add(&inspection->last, -1, &inspection->first);
    double bytes =
        fmax(0, affine_value(&span, NULL, body->estimates)) * (double)inspection->element->type->size;
    /* The least and the greatest come from one pass. */
    if (inspection->is_greatest) cycles += bytes / machine->memory_bytes_per_cycle;
  }
  return cycles;
}

/* The cycles that would give, at the guessed sizes, the weighted geometric mean of the gains over all shapes.
 */
static double cycles_over_shapes(const Model *model, const Total *total) {
  const CostWeights *w = model->machine.weights;
  double usual = total->cycles / model->serial_cycles, cycles = total->cycles;
  for (int k = 0; k < model->shapes.count && isfinite(cycles); k++) {
    double thin = total->thin_cycles[k] / model->serial_thin_cycles[k];
    if (bits_has(total->thin_refused, k) || !isnormal(thin)) thin = 1;
    if (thin > 1) thin = pow(thin, w->unnoticed_loss_share);
    if (isnormal(usual)) cycles *= pow(thin / usual, w->thin_share / model->shapes.count);
  }
  return cycles;
}

/* Where a loop inside the nest starts the threads, and the nest gains much without them, too little work for
   each start turns off only the team. */
static void gate_only_team(const Model *model, const Nest *nest, const Total *total, Plan *plan) {
  bool is_inner =
      plan->work.counters != bits_below(nest_region(nest)->statements[plan->work.statement].domain.depth);
  if (!is_inner || total->one_core_cycles * model->machine.weights->clear_gain > model->serial_cycles) return;
  plan->team_work = plan->work;
  plan->work = total->least_work;
}

static double machine_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  Model *model = self->data;
  if (plan)
    *plan = (Plan){.work = serial_threshold(model->machine.weights, nest),
                   .vector_bytes = model->machine.vector_bytes};
  Total total = nest_total(model, scratch, nest, false, plan);
  if (plan) {
    gate_only_team(model, nest, &total, plan);
    plan->needs_team = model->serial_cycles > 0 && total.one_core_cycles * ALIKE_COSTS > model->serial_cycles;
  }
  total.cycles += inspection_cycles(&model->machine, nest->body);
  double cycles = cycles_over_shapes(model, &total);
  /* A program makes a test because it sometimes fails, and then the loops have only threads, which scale
   * poorly. */
  if (nest_region(nest)->premise)
    cycles += model->machine.weights->failing_premise_share *
              fmax(0, model->serial_cycles / sqrt(model->machine.cores) - cycles);
  return cycles;
}

static double machine_serial_cost(const Fitness *self, Arena *scratch, const Nest *nest) {
  return nest_total(self->data, scratch, nest, true, NULL).cycles;
}

static int machine_lines(const Fitness *self, Arena *scratch, const Nest *nest) {
  return (int)fmin(MOST_LINES, nest_total(self->data, scratch, nest, false, NULL).lines);
}

static double whole_cycles(const Query *query, const Nest *nest, Appraisal *appraisal) {
  Total total = {query->is_as_written ? 0 : inspection_cycles(query->machine, nest->body),
                 .appraisal = appraisal};
  FlatNest *flat = flat_nest_new(query->scratch, nest);
  for (int c = 0; c < nest->root->child_count; c++)
    add_tree(query, flat, nest->root->children[c]->statements, &total);
  return isnan(total.cycles) ? INFINITY : total.cycles;
}

Appraisal machine_appraise(Arena *arena, const Machine *machine, const Nest *nest, bool is_as_written) {
  Appraisal appraisal = {.plan = NEW(arena, Plan)};
  double cycles =
      whole_cycles(&(Query){machine, arena, is_as_written, .plan = appraisal.plan}, nest, &appraisal);
  appraisal.cycles = cycles;
  return appraisal;
}

double machine_cycles_of_plan(Arena *scratch, const Machine *machine, const Nest *nest, const Plan *given) {
  return whole_cycles(&(Query){machine, scratch, .given = given}, nest, NULL);
}

static const char *machine_explain(const Fitness *self, Arena *arena, const Nest *nest) {
  const Machine *machine = &((const Model *)self->data)->machine;
  Appraisal appraisal = machine_appraise(arena, machine, nest, false);
  return arena_format(arena, "%sabout %d lines\n", appraisal_describe(arena, machine, &appraisal),
                      machine_lines(self, arena, nest));
}

static void model_free(void *data) {
  Model *model = data;
  arena_free(model->arena);
  pthread_mutex_destroy(&model->lock);
}

const Fitness *machine_fitness(Arena *arena, const Machine *machine) {
  Model *model = NEW(arena, Model);
  model->machine = *machine;
  model->arena = arena_new();
  pthread_mutex_init(&model->lock, NULL);
  arena_defer(arena, model_free, model);
  Fitness fitness = {"machine",
                     "cycles",
                     machine_cost,
                     machine_serial_cost,
                     machine_explain,
                     machine->weights->required_gain,
                     machine->weights->length_penalty,
                     .data = model,
                     .lines = machine_lines};
  return COPY(arena, Fitness, &fitness);
}

const Fitness *machine_fitness_over_shapes(Arena *arena, const Machine *machine, const Nest *original) {
  const Fitness *fitness = machine_fitness(arena, machine);
  Model *model = fitness->data;
  model->shapes = thin_shapes_of(arena, machine->weights, original);
  Total serial = nest_total(model, arena, original, true, NULL);
  model->serial_cycles = serial.cycles;
  for (int k = 0; k < model->shapes.count; k++) model->serial_thin_cycles[k] = serial.thin_cycles[k];
  return fitness;
}

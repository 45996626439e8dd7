/* The `machine` model: cycles on a described machine, summed over the outermost loops of a nest. */
#include "costmodel/appraisal.h"
#include "costmodel/fitness.h"
#include "costmodel/flat.h"
#include "costmodel/lines.h"
#include "costmodel/placement.h"
#include "costmodel/small_work.h"
#include "costmodel/tuning.h"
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
  Table totals; /* of outermost loops, which candidates mostly share */
} Model;

static bool compiler_vectorizes(const Survey *survey, const Kernel *kernel) {
  int writes = 0, touches = 0;
  FOR_EACH_BIT (s, kernel->statements) {
    if (survey->op_counts[s].has_square_root) return false;
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Reference *reference = &survey->passes[s].touches.items[t].reference;
      const Array *array = &survey->flat->region->arrays[reference->access->array];
      bool is_first = true;
      for (int before = 0; before < t; before++)
        is_first &= survey->passes[s].touches.items[before].reference.family != reference->family;
      if (array->kind == ARRAY_VARIABLE || array->is_restrict) continue;
      writes += reference->access->writes;
      touches += is_first;
    }
  }
  return writes * (touches - writes) <= survey->weights->compiler_alias_tests;
}

static bool stores_family(const Survey *survey, const Kernel *kernel, uint64_t family) {
  FOR_EACH_BIT (s, kernel->statements)
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Reference *reference = &survey->passes[s].touches.items[t].reference;
      if (reference->family == family && reference->access->writes) return true;
    }
  return false;
}

/* Whether each step loads a vector that straddles the one which the step before stored, as after a skew. A
   core cannot forward such a store, and stalls for longer than the lanes save. */
static bool reloads_shifted_vector(const Survey *survey, const Kernel *kernel, int lanes) {
  if (kernel->inner < 0 || lanes == kernel->inner) return false;
  int width = flat_tree(survey->flat, kernel->leader, lanes)->jam;
  FOR_EACH_BIT (s, kernel->statements)
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Touch *touch = &survey->passes[s].touches.items[t];
      const Access *access = touch->reference.access;
      if (!access->reads || touch->lives_from >= 0) continue;
      double element = (double)access->type->size, step = fabs(touch_stride(touch, kernel->inner));
      if (fabs(touch_stride(touch, lanes)) == element && step > 0 && step < width * element &&
          stores_family(survey, kernel, touch->reference.family))
        return true;
    }
  return false;
}

/* The cheapest way to run the kernel on one core; `lanes` gets the loop that is vectorized, or -1. */
static double best_core_cycles(const Survey *survey, const Machine *machine, const Kernel *kernel,
                               bool is_as_written, int *lanes) {
  CoreFeatures features;
  core_features(survey, machine, kernel, *lanes = -1, &features);
  double best = core_cycles(machine, &features);
  FlatLoop unrolled = flat_loop_around(survey, machine, kernel->leader);
  if (unrolled.width > 0) {
    *lanes = unrolled.depth;
    return unrolled_cycles(machine, &features, survey->passes[kernel->leader].instances) / unrolled.width;
  }
  /* Where it inlines everything, a compiler may do as well with a callee's short loops. */
  FOR_EACH_BIT (s, is_as_written ? kernel->statements : 0)
    if (survey->op_counts[s].has_loop && statement_has_short_sweeps(survey->flat->body, s))
      return best * survey->weights->unrolled_callee_share;
  Bits options = kernel->jams | (kernel->inner >= 0 ? bit(kernel->inner) : 0);
  if ((kernel->is_minor && kernel->jams) || (is_as_written && !compiler_vectorizes(survey, kernel)))
    return best;
  FOR_EACH_BIT (depth, options & survey->bases[kernel->leader].pivots) {
    if (!kernel_may_vectorize(survey->flat, kernel, depth) || reloads_shifted_vector(survey, kernel, depth) ||
        !core_features(survey, machine, kernel, depth, &features))
      continue;
    double cycles = core_cycles(machine, &features);
    if (cycles < survey->weights->vector_cost_limit * best) best = cycles, *lanes = depth;
  }
  return best;
}

static double outer_loop_cycles(const Survey *survey, const Kernel *kernel, int lanes) {
  const Passage *passage = &survey->passes[kernel->leader];
  int depth = survey->flat->places[kernel->leader].depth;
  double iterations = 0;
  if (lanes >= 0 && !kernel->jams) depth = lanes;
  for (int d = 0; d < depth; d++)
    if (d != kernel->inner) iterations += passage->entries[d + 1];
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

static bool is_flat(const Kernel *kernel, int lanes) {
  return lanes >= 0 && !kernel->jams && lanes != kernel->inner;
}

static void note_lanes(const FlatNest *flat, const Kernel *kernel, int lanes, Plan *plan) {
  int loop = flat->places[kernel->leader].loops[lanes];
  Bits statements = is_flat(kernel, lanes) ? flat->loops[loop].tree->statements : kernel->statements;
  FOR_EACH_BIT (s, statements) plan->lanes[s] = (LanePlan){statements, lanes};
  plan->loops[loop].is_simd = true;
  plan->loops[loop].is_flat = is_flat(kernel, lanes);
  if (is_flat(kernel, lanes)) plan->fixed_parameters |= short_parameters(flat->body, statements);
}

typedef struct {
  double cycles, threshold_weight;
  Appraisal *appraisal; /* or NULL */
  double lines;
} Total;

static void appraise_kernel(const Survey *survey, const Machine *machine, const Kernel *kernel, int lanes,
                            const TrafficFeatures *traffic, Appraisal *appraisal) {
  KernelAppraisal own = {COPY(survey->arena, Survey, survey), kernel, lanes, is_flat(kernel, lanes)};
  core_features(survey, machine, kernel, own.is_flat ? -1 : lanes, &own.core);
  FOR_EACH_BIT (s, kernel->statements) traffic_add(&own.traffic, &traffic[s]);
  PUSH(survey->arena, appraisal->kernels, own);
}

/* Adds the price of one child of the root, and its part of the plan. */
static void add_tree(const Machine *machine, Arena *scratch, FlatNest *flat, Bits statements,
                     bool is_as_written, Plan *plan, Total *total) {
  Survey survey = survey_new(scratch, machine->weights, flat, statements);
  Prices prices;
  TrafficFeatures traffic[MAX_STATEMENTS];
  int lanes[MAX_STATEMENTS];
  double serial = 0, in_cache = 0;
  bool has_buffers = false;
  traffic_features(&survey, machine, traffic, prices.loop_bytes);
  for (int k = 0; k < survey.kernels.count; k++) {
    const Kernel *kernel = &survey.kernels.items[k];
    double moving = 0;
    FOR_EACH_BIT (s, kernel->statements) {
      moving += traffic_cycles(machine, &traffic[s]);
      has_buffers |= traffic[s].fresh_bytes > 0;
      prices.memory_bytes[s] = traffic[s].missed_bytes[CACHE_LEVELS - 1];
      prices.private_miss_bytes[s] = traffic[s].missed_bytes[CACHE_LEVELS - 2];
      prices.cycles[s] = 0;
    }
    double core = best_core_cycles(&survey, machine, kernel, is_as_written, &lanes[k]);
    core += outer_loop_cycles(&survey, kernel, lanes[k]) +
            (is_flat(kernel, lanes[k]) ? 0 : testing_cycles(&survey, kernel));
    in_cache += core;
    serial += prices.cycles[kernel->leader] =
        overlapped_cycles(machine, core, moving) *
        (1 + machine->weights->skewed_loop_share * skewed_loops(flat, kernel->leader));
    if (total->appraisal) appraise_kernel(&survey, machine, kernel, lanes[k], traffic, total->appraisal);
  }
  const Place *place = &flat->places[bits_first(statements)];
  Placement placement = {serial};
  if (!is_as_written && place->depth)
    placement = place_threads(&survey, machine, &prices, place->loops[0], NULL,
                              plan ? plan->loops : NEW_ARRAY(scratch, LoopPlan, flat->loop_count));
  total->cycles += placement.cycles;
  total->lines += estimate_lines(&survey, lanes);
  if (!plan) return;
  for (int k = 0; k < survey.kernels.count; k++)
    if (lanes[k] >= 0) note_lanes(flat, &survey.kernels.items[k], lanes[k], plan);
  if (placement.threshold_weight > total->threshold_weight) {
    total->threshold_weight = placement.threshold_weight;
    plan->work = placement.threshold;
    plan->team_work = team_threshold(&survey, machine, plan->work.statement,
                                     in_cache * placement.threshold_weight / serial);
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

static Total nest_total(Model *model, Arena *scratch, const Nest *nest, bool is_as_written, Plan *plan) {
  FlatNest *flat = NULL;
  Total total = {0};
  for (int c = 0; c < nest->root->child_count; c++) {
    const Tree *tree = nest->root->children[c];
    uint64_t key = hash_mix(hash_mix(nest->body->hash, tree->hash), is_as_written);
    const Total *known = plan ? NULL : known_total(model, key);
    Total own = known ? *known : (Total){.threshold_weight = total.threshold_weight};
    if (!known) {
      if (!flat) flat = flat_nest_new(scratch, nest);
      add_tree(&model->machine, scratch, flat, tree->statements, is_as_written, plan, &own);
      remember_total(model, key, &own);
    }
    total = (Total){total.cycles + own.cycles, own.threshold_weight, .lines = total.lines + own.lines};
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

static double machine_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  Model *model = self->data;
  if (plan) {
    const CostWeights *w = model->machine.weights;
    int heaviest = body_heaviest(nest->body, nest->root->statements);
    double instances = fmin(w->serial_threshold_instances,
                            floor(nest->body->shapes[heaviest].instances * w->largest_threshold_share));
    *plan = (Plan){
        .work = {heaviest, bits_below(nest_region(nest)->statements[heaviest].domain.depth), instances},
        .vector_bytes = model->machine.vector_bytes};
  }
  return nest_total(model, scratch, nest, false, plan).cycles +
         inspection_cycles(&model->machine, nest->body);
}

static double machine_serial_cost(const Fitness *self, Arena *scratch, const Nest *nest) {
  return nest_total(self->data, scratch, nest, true, NULL).cycles;
}

static int machine_lines(const Fitness *self, Arena *scratch, const Nest *nest) {
  return (int)fmin(MOST_LINES, nest_total(self->data, scratch, nest, false, NULL).lines);
}

Appraisal machine_appraise(Arena *arena, const Machine *machine, const Nest *nest, bool is_as_written) {
  Appraisal appraisal = {.plan = NEW(arena, Plan)};
  Total total = {is_as_written ? 0 : inspection_cycles(machine, nest->body), .appraisal = &appraisal};
  FlatNest *flat = flat_nest_new(arena, nest);
  for (int c = 0; c < nest->root->child_count; c++)
    add_tree(machine, arena, flat, nest->root->children[c]->statements, is_as_written, appraisal.plan,
             &total);
  appraisal.cycles = isnan(total.cycles) ? INFINITY : total.cycles;
  return appraisal;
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

#include "costmodel/versions.h"

#include "costmodel/appraisal.h"
#include "costmodel/fitness.h"
#include "costmodel/shapes.h"
#include "loopir/analysis/exact.h"
#include "loopir/analysis/revision.h"
#include "loopir/in_place.h"
#include "loopir/lift/windows.h"
#include "loopir/ops/step.h"

#include <math.h>

static const int USUAL_TAPS[MAX_VERSIONS] = {3, 5};
enum { THIN_EXTENT = 3, MOST_THIN_STEPS = 2, THIN_JAM = 4, FAR_MORE_WORK = 16 };
/* A version serves few of the calls, so its lines count several times against its cycles. */
static const double LINE_WEIGHT = 5;

typedef struct {
  Arena *arena;
  const VersionRequest *request;
  const Nest *base; /* the statements in their source order */
  Machine core;     /* one of the target's, on which all is compared */
  int heaviest;
} Chooser;

typedef struct {
  Bits small;  /* parameters */
  int counter; /* of the thin loop; -1 for a window */
  double values[MAX_PARAMETERS];
} Shape;

typedef struct {
  const Nest *nest;
  Plan *plan;
  double cycles;
  double price; /* of its lines, as a factor on a cost */
} Priced;

static bool has_threads(const Plan *plan) {
  for (int l = 0; l < MAX_NEST_LOOPS; l++)
    if (plan->loops[l].threads) return true;
  return false;
}

/* Whether the winner's guard, and the code before and after its loops, serve the original's statements too.
 */
static bool serves_original(const Region *winner, const Region *original) {
  for (int a = 0; a < winner->array_count; a++)
    if (winner->arrays[a].is_intermediate) return false;
  return winner->roots == original->roots && winner->parameter_count == original->parameter_count &&
         winner->prologue_count == original->prologue_count &&
         winner->epilogue_count == original->epilogue_count;
}

static Priced priced(const Chooser *c, const Machine *machine, const Nest *nest) {
  const Fitness *fitness = machine_fitness(c->arena, machine);
  Priced own = {nest, NEW(c->arena, Plan)};
  own.cycles = fitness->cost(fitness, c->arena, nest, own.plan);
  own.price = price_of_lines(fitness_line_price(fitness, c->base), fitness->lines(fitness, c->arena, nest));
  return own;
}

static const Parameter *sizes_of(const Chooser *c, const Shape *shape, double others) {
  return sizes_with_small(c->arena, c->base, shape->small, shape->values, others);
}

static const Parameter *modest_sizes(const Chooser *c, const Shape *shape) {
  return sizes_of(c, shape, c->core.weights->thin_instances / c->core.weights->thin_extent);
}

static const Nest *at_sizes(const Chooser *c, const Nest *nest, const Parameter *parameters) {
  const Body *body = body_at_sizes(c->arena, c->core.weights, nest->body, nest_region(c->base), parameters);
  return nest_new(c->arena, body, nest->root, nest->expanded);
}

static double cycles_as_written(const Chooser *c, const Parameter *sizes) {
  return machine_appraise(c->arena, &c->core, at_sizes(c, c->base, sizes), true).cycles;
}

static double cycles_of_winner(const Chooser *c, const Parameter *sizes) {
  Plan *serial = COPY(c->arena, Plan, c->request->plan);
  for (int l = 0; l < MAX_NEST_LOOPS; l++)
    serial->loops[l] = (LoopPlan){.is_flat = serial->loops[l].is_flat, .is_simd = serial->loops[l].is_simd};
  return machine_cycles_of_plan(c->arena, &c->core, at_sizes(c, c->request->winner, sizes), serial);
}

/* What the version gains at its own sizes, over what its lines must earn; 0 if that is too little. */
static double merit(const Chooser *c, const Priced *version, double otherwise, double share) {
  double gain = otherwise / version->cycles, net = pow(gain, share) / version->price;
  bool earns = gain >= c->core.weights->required_gain && net > 1;
  return isfinite(net) && (earns || c->request->takes_any) ? net : 0;
}

/* The winner's test for enough work starts the team, and counts only the work in all. So a version gets the
   threads that pay at such sizes, if it starts them once. */
static const Plan *plan_with_team(const Chooser *c, const Priced *version, const Shape *shape) {
  const Plan *general = c->request->plan;
  if (!has_threads(general)) return version->plan;
  double work =
      fmax(c->core.weights->thin_instances, fmax(general->work.instances, general->team_work.instances));
  const Plan *plan =
      priced(c, c->request->machine, at_sizes(c, version->nest, sizes_of(c, shape, work))).plan;
  int depth = nest_region(version->nest)->statements[plan->work.statement].domain.depth;
  return plan->work.counters == bits_below(depth) ? plan : version->plan;
}

/* The winner's guard lets equal pointers pass, which a sum that goes straight into its element cannot bear.
 */
static bool works_in_place_too(const Region *version, const Region *winner) {
  for (const Array *array = winner->arrays; array < winner->arrays + winner->array_count; array++) {
    bool is_served = !array_in_place_of(winner, array);
    for (const Array *own = version->arrays; own < version->arrays + version->array_count; own++)
      is_served |= own->base.expression == array->base.expression && array_in_place_of(version, own);
    if (!is_served) return false;
  }
  return true;
}

/* Returns false if it must not be written. */
static bool finish(const Chooser *c, const Priced *best, const Shape *shape, LoopVersion *version) {
  version->nest = best->nest;
  version->plan = plan_with_team(c, best, shape);
  version->parameters = shape->small;
  version->least_work = best->plan->work.instances;
  if (version->plan->fixed_parameters || (nest_region(c->base)->directive && !has_threads(version->plan)))
    return false;
  return works_in_place_too(nest_region(version->nest), nest_region(c->request->winner)) &&
         nest_check_exactly(c->arena, version->nest, version->plan, &(Refusal){0});
}

/* How many values the loops that the parameter ends give to their counter, as `extent + slope * parameter`.
 */
typedef struct {
  int extent, slope;
} Length;

/* Its slope is 0 unless the counter's two bounds differ by just that. */
static Length length_of(const Domain *domain, int counter, int parameter) {
  Affine width = {0};
  int bounds = 0;
  for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++)
    if (c->counter[counter]) {
      width = affine_add(&width, 1, c);
      bounds++;
    }
  bool is_plain = bounds == 2 && !affine_counters(&width) && affine_parameters(&width) == bit(parameter);
  return (Length){width.constant + 1,
                  is_plain && width.parameter[parameter] > 0 ? width.parameter[parameter] : 0};
}

/* Gives each side of the window that many taps, or returns false. */
static bool set_taps(const Chooser *c, Shape *shape, int taps) {
  const Region *region = nest_region(c->base);
  const Statement *statement = &region->statements[c->heaviest];
  FOR_EACH_BIT (p, shape->small) {
    FOR_EACH_BIT (counter, window_counters(region, statement)) {
      Length length = length_of(&statement->domain, counter, p);
      if (length.slope && (taps - length.extent) % length.slope == 0)
        shape->values[p] = (double)(taps - length.extent) / length.slope;
    }
    if (shape->values[p] <= 0) return false;
  }
  return true;
}

/* The source's own order, with these parameters as constants in its bounds; or NULL. */
static const Nest *specialized(const Chooser *c, Bits fixed, const Parameter *parameters) {
  const Region *region = nest_region(c->base);
  Revision *revision = revision_new(c->arena, c->base->body);
  revision->region.parameters = parameters;
  for (int s = 0; s < region->statement_count; s++) {
    Statement statement = region->statements[s];
    Affine *constraints =
        COPY_ARRAY(c->arena, Affine, statement.domain.constraints, statement.domain.constraint_count);
    for (Affine *a = constraints; a < constraints + statement.domain.constraint_count; a++) {
      FOR_EACH_BIT (p, fixed) {
        Affine value = {.constant = (int)parameters[p].estimate};
        value.parameter[p] = -1;
        *a = affine_add(a, a->parameter[p], &value);
      }
      if (!affine_fits(a)) return NULL;
    }
    statement.domain.constraints = constraints;
    statement.interior = NULL;
    revision_add(revision, &statement, s);
  }
  return revision_finish(revision) ? nest_new(c->arena, revision->body, c->base->root, 0) : NULL;
}

static bool has_flat_lanes(const Plan *plan) {
  for (int l = 0; l < MAX_NEST_LOOPS; l++)
    if (plan->loops[l].is_flat) return true;
  return false;
}

/* A version serves all lengths of its thin loop, so that loop may be neither jammed nor innermost. */
static bool suits_any_length(const Nest *nest, int counter) {
  int heaviest = body_heaviest(nest->body, nest->root->statements);
  const Tree *loop = nest->root;
  while (!tree_is_statement(loop->children[tree_child_with(loop, heaviest)])) {
    loop = loop->children[tree_child_with(loop, heaviest)];
    if (loop->jam && tree_row(loop, heaviest)->counter[counter]) return false;
  }
  return !tree_is_loop(loop) || !tree_row(loop, heaviest)->counter[counter];
}

/* Its cycles are infinite unless it serves the shape. */
static Priced candidate(const Chooser *c, const Shape *shape, const Nest *nest) {
  Priced own = priced(c, &c->core, nest);
  if (shape->counter < 0 ? !has_flat_lanes(own.plan) : !suits_any_length(nest, shape->counter))
    own.cycles = INFINITY;
  return own;
}

/* With `splits`, on the heaviest part of the distributed loop. NULL if it does nothing, or needs a buffer. */
static const Nest *after_step(const Chooser *c, State state, const Operator *step, int argument,
                              bool splits) {
  Attempt attempt = c->request->attempt;
  attempt.arena = attempt.scratch = c->arena;
  attempt.arguments = (Arguments){argument != 0, {argument}};
  if (!attempt_allows(&attempt, step) || !step->may_apply(&state)) return NULL;
  bool is_done =
      splits ? step_after_distributing(&attempt, &state, step->apply) : step->apply(&attempt, &state);
  /* A jammed loop's few copies of a temporary lie on the stack. */
  return is_done && (!state.nest->expanded || (step == &OPERATOR_JAM && !splits)) ? state.nest : NULL;
}

/* The cheapest of `best` and that step on any loop of `nest`. */
static Priced best_after(const Chooser *c, const Shape *shape, Priced best, const Nest *nest,
                         const Operator *step, int argument) {
  Cursor loops[MAX_NEST_LOOPS];
  for (int l = nest_loops(nest, loops); l--;) {
    const Nest *changed = after_step(c, (State){nest, loops[l]}, step, argument, true);
    if (!changed) changed = after_step(c, (State){nest, loops[l]}, step, argument, false);
    Priced own = changed ? candidate(c, shape, changed) : best;
    if (own.cycles * pow(own.price, LINE_WEIGHT) < best.cycles * pow(best.price, LINE_WEIGHT)) best = own;
  }
  return best;
}

static void add_window_versions(const Chooser *c, Bits windows, Versions *versions) {
  for (int t = 0; t < COUNT_OF(USUAL_TAPS); t++) {
    Shape shape = {windows, .counter = -1};
    const Parameter *sizes = set_taps(c, &shape, USUAL_TAPS[t]) ? modest_sizes(c, &shape) : NULL;
    const Nest *nest = sizes ? specialized(c, windows, sizes) : NULL;
    if (!nest) continue;
    Priced best = best_after(c, &shape, candidate(c, &shape, nest), nest, &OPERATOR_INTERCHANGE, 1);
    double otherwise = cycles_as_written(c, sizes), general = fmin(otherwise, cycles_of_winner(c, sizes));
    /* With so few taps, many calls have too little work for the general loops, and run the original. */
    bool is_often_refused = c->request->plan->work.instances > FAR_MORE_WORK * best.plan->work.instances;
    otherwise = is_often_refused ? sqrt(otherwise * general) : general;
    LoopVersion version = {0};
    if (merit(c, &best, otherwise, c->core.weights->usual_window_share) > 0 &&
        finish(c, &best, &shape, &version))
      versions->items[versions->count++] = version;
  }
}

/* A steepest descent from the source's own order, with sums straight in their elements. */
static Priced best_thin_order(const Chooser *c, const Shape *shape, const Parameter *sizes) {
  Cursor first = cursor_child((Cursor){0}, tree_child_with(c->base->root, c->heaviest));
  const Nest *start = after_step(c, (State){c->base, first}, &OPERATOR_EXPAND, 0, false);
  Priced best = candidate(c, shape, at_sizes(c, start ? start : c->base, sizes));
  for (int round = 0; round < MOST_THIN_STEPS; round++) {
    const Nest *nest = best.nest;
    best = best_after(c, shape, best, nest, &OPERATOR_INTERCHANGE, 1);
    best = best_after(c, shape, best, nest, &OPERATOR_INTERCHANGE, 2);
    if (!tree_has_jam(nest->root)) best = best_after(c, shape, best, nest, &OPERATOR_JAM, THIN_JAM);
    if (best.nest == nest) break;
  }
  return best;
}

/* The guard would send an extent that fills no block of a jammed loop to the original. */
static void add_thin_version(const Chooser *c, Versions *versions) {
  const Nest *winner = c->request->winner;
  const Statement *statement = &nest_region(c->base)->statements[c->heaviest];
  int heaviest = body_heaviest(winner->body, winner->root->statements);
  Bits extents = guessed_extents(c->base);
  if (bits_count(extents) < 2 || nest_region(winner)->statements[heaviest].loop != statement->loop) return;
  double most = 0;
  for (const Tree *loop = winner->root; !tree_is_statement(loop);
       loop = loop->children[tree_child_with(loop, heaviest)]) {
    Bits counters = loop->jam ? affine_counters(tree_row(loop, heaviest)) : 0;
    FOR_EACH_BIT (p, bits_count(counters) == 1 ? extents : 0) {
      Shape shape = {bit(p), .counter = bits_first(counters)};
      Length length = length_of(&statement->domain, shape.counter, p);
      shape.values[p] = fmin(THIN_EXTENT, loop->jam - 1) - length.extent;
      if (length.slope != 1 || shape.values[p] <= 0) continue;
      const Parameter *sizes = modest_sizes(c, &shape);
      Priced best = best_thin_order(c, &shape, sizes);
      LoopVersion version = {.below = loop->jam - length.extent};
      double own = merit(c, &best, cycles_as_written(c, sizes), c->core.weights->thin_version_share);
      if (own <= most || !finish(c, &best, &shape, &version)) continue;
      most = own;
      *versions = (Versions){{version}, 1};
    }
  }
}

Versions versions_choose(Arena *arena, const VersionRequest *request) {
  Versions versions = {0};
  const Region *region = nest_region(request->winner);
  if (request->plan->fixed_parameters ||
      (!guessed_windows(request->winner) && !tree_has_jam(request->winner->root)))
    return versions;
  Chooser c = {arena, request, request->original, *request->machine};
  c.core.cores = 1;
  if (!serves_original(region, nest_region(request->original))) {
    if (!guessed_extents(request->winner)) return versions;
    c.base = nest_from_region(arena, region, &(Refusal){0});
    if (!c.base) return versions;
  }
  c.heaviest = body_heaviest(c.base->body, c.base->root->statements);
  Bits windows = guessed_windows(c.base);
  if (windows)
    add_window_versions(&c, windows, &versions);
  else
    add_thin_version(&c, &versions);
  return versions;
}

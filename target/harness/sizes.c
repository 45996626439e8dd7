#include "target/harness/sizes.h"

#include "ast/estimate.h"
#include "ast/node.h"
#include "ast/print.h"
#include "loopir/trips.h"

#include <math.h>
#include <string.h>

/* About what a seeded integer is. */
enum { TYPICAL_DATUM = 50 };

static int knob_at(const Knobs *knobs, const Node *node) {
  Place place;
  if (!inputs_place(knobs->inputs, node, &place)) return -1;
  for (int k = 0; k < knobs->count; k++)
    if (!memcmp(&knobs->knobs[k].place, &place, sizeof place)) return k;
  return -1;
}

typedef struct {
  const Knobs *knobs;
  const Sizes *sizes;
} Setting;

/* A pointer's value is in bytes from where it, or its start, leads. */
static bool set_value(const void *context, const Node *node, double *value) {
  const Setting *setting = context;
  int knob = knob_at(setting->knobs, node);
  if (knob >= 0) {
    *value = setting->sizes->of[knob] * estimate_unit(setting->knobs->knobs[knob].type);
    return true;
  }
  bool is_pointer = node->type && (node->type->kind == TYPE_POINTER || node->type->kind == TYPE_ARRAY);
  bool is_computed = node->kind == NODE_PAREN || node->kind == NODE_CAST || node->kind == NODE_BINARY ||
                     node->kind == NODE_CONDITIONAL;
  *value = 0;
  return is_pointer && !is_computed;
}

typedef struct {
  double of[MAX_PARAMETERS];
} Values;

static Values parameter_values(const Knobs *knobs, const Sizes *sizes, const Region *region) {
  Values values = {0};
  for (int p = 0; p < region->parameter_count; p++) {
    const Parameter *parameter = &region->parameters[p];
    const Node *expression = node_without_conversions(parameter->value.expression);
    bool is_datum = parameter->is_guess && (expression->kind == NODE_INDEX || expression->kind == NODE_VAR);
    values.of[p] = estimate_value(expression, set_value, &(Setting){knobs, sizes});
    if (isnan(values.of[p])) values.of[p] = is_datum ? TYPICAL_DATUM : parameter->estimate;
  }
  for (int i = 0; i < region->inspection_count; i++)
    values.of[region->inspections[i].parameter] = region->inspections[i].is_greatest ? 2 * TYPICAL_DATUM : 0;
  return values;
}

double sizes_work(const Knobs *knobs, const Sizes *sizes) {
  const Region *region = knobs->inputs->region;
  Values values = parameter_values(knobs, sizes, region);
  double work = 0;
  for (int s = 0; s < region->statement_count; s++)
    work += domain_instances(&region->statements[s].domain, values.of, ~(Bits)0);
  return work;
}

double sizes_threshold_work(const Knobs *knobs, const Sizes *sizes, const Region *region,
                            const WorkThreshold *threshold) {
  Values values = parameter_values(knobs, sizes, region);
  return domain_instances(&region->statements[threshold->statement].domain, values.of, threshold->counters);
}

/* How far the domain is from having a point; 0 if it seems to have one. */
static double shortfall(const Knobs *knobs, const Sizes *sizes, const Domain *domain) {
  Values values = parameter_values(knobs, sizes, knobs->inputs->region);
  CounterBox box = domain_box(domain, values.of);
  double total = 0;
  for (int c = 0; c < domain->constraint_count; c++)
    total += fmax(0, -box_range(&box, &domain->constraints[c], values.of).high);
  return total;
}

typedef struct {
  const Knobs *knobs;
  const Domain *domain;
  Sizes *sizes;
  int knob;
} Approach;

static void try_value(const Approach *approach, double value) {
  Sizes moved = *approach->sizes;
  moved.of[approach->knob] = value;
  if (shortfall(approach->knobs, &moved, approach->domain) <
      shortfall(approach->knobs, approach->sizes, approach->domain))
    *approach->sizes = moved;
}

/* A parameter such as `mode == 42` gives no sign of coming closer. */
static bool try_constant(const Node *node, void *approach) {
  for (int offset = -1; offset <= 1 && node->kind == NODE_INTEGER; offset++)
    try_value(approach, (double)node->value + offset);
  return true;
}

static void move_knob(Approach *approach) {
  const Region *region = approach->knobs->inputs->region;
  double gap = shortfall(approach->knobs, approach->sizes, approach->domain);
  for (int64_t step = 1 << 24; step; step /= 2)
    for (int sign = 1; sign >= -1 && (double)step <= 2 * gap; sign -= 2)
      try_value(approach, approach->sizes->of[approach->knob] + (double)(sign * step));
  for (int p = 0; p < region->parameter_count; p++)
    node_visit(region->parameters[p].value.expression, try_constant, approach);
}

bool sizes_reach(const Knobs *knobs, const Sizes *sizes, const Statement *statement) {
  return shortfall(knobs, sizes, &statement->domain) == 0;
}

void sizes_approach(const Knobs *knobs, Sizes *sizes, const Statement *statement) {
  for (int round = 0; round < 4; round++)
    for (int k = 0; k < knobs->count && !sizes_reach(knobs, sizes, statement); k++)
      move_knob(&(Approach){knobs, &statement->domain, sizes, k});
}

/* Widens the index ranges; returns false for a subscript without a bound. */
static bool cover_access(Cover *cover, const Array *array, const Access *access, const CounterBox *box,
                         const Values *values) {
  for (int d = 0; d < array->dimension_count; d++) {
    const Subscript *subscript = &access->subscripts[d];
    if (!subscript->has_low || !subscript->has_high) return false;
    cover->low_index[d] = fmin(cover->low_index[d], box_range(box, &subscript->low, values->of).low);
    cover->high_index[d] = fmax(cover->high_index[d], box_range(box, &subscript->high, values->of).high);
  }
  return true;
}

Cover sizes_cover(const Knobs *knobs, const Sizes *sizes, int array_index) {
  const Region *region = knobs->inputs->region;
  const Array *array = &region->arrays[array_index];
  Values values = parameter_values(knobs, sizes, region);
  Cover cover = {0};
  for (int d = 0; d < array->dimension_count; d++) {
    cover.low_index[d] = INFINITY;
    cover.high_index[d] = -INFINITY;
    cover.strides[d] = polynomial_value(&array->strides[d], values.of);
  }
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++) {
    CounterBox box = domain_box(&at->domain, values.of);
    for (const Access *access = at->accesses; access < at->accesses + at->access_count; access++) {
      if (access->array != array_index) continue;
      if (!cover_access(&cover, array, access, &box, &values)) return (Cover){0};
      cover.is_known = true;
    }
  }
  for (int d = array_row_depth(array); d < array->dimension_count && cover.is_known; d++) {
    double a = cover.low_index[d] * cover.strides[d], b = cover.high_index[d] * cover.strides[d];
    cover.low += fmin(a, b);
    cover.high += fmax(a, b);
  }
  return cover;
}

/* By how many bytes the inner dimensions stick out of the outer ones. */
static double misfit(const Knobs *knobs, const Sizes *sizes) {
  const Region *region = knobs->inputs->region;
  double total = 0;
  for (int a = 0; a < region->array_count; a++) {
    Cover cover = sizes_cover(knobs, sizes, a);
    double inner = 0;
    int outermost = array_row_depth(&region->arrays[a]);
    for (int d = region->arrays[a].dimension_count - 1; d > outermost && cover.is_known; d--) {
      inner += (cover.high_index[d] - fmin(cover.low_index[d], 0)) * fabs(cover.strides[d]);
      total +=
          fmax(0, inner + fabs(cover.strides[region->arrays[a].dimension_count - 1]) - cover.strides[d - 1]);
    }
  }
  return total;
}

/* The least value of one stride that no larger value fits better. */
static void widen(const Knobs *knobs, Sizes *sizes, int knob) {
  double fits = 1 << 24, too_small = 0;
  sizes->of[knob] = fits;
  double best = misfit(knobs, sizes);
  while (fits - too_small > 1) {
    sizes->of[knob] = floor((fits + too_small) / 2);
    if (misfit(knobs, sizes) <= best)
      fits = sizes->of[knob];
    else
      too_small = sizes->of[knob];
  }
  sizes->of[knob] = fits;
}

/* One stride may have to hold another, so each is chosen while those after it are still small, and again. */
static void fit_strides(const Knobs *knobs, Sizes *sizes, int slack) {
  for (int round = 0; round < 3 && (!round || misfit(knobs, sizes) > 0); round++)
    for (int k = 0; k < knobs->count; k++) {
      if (knobs->knobs[k].role != KNOB_STRIDE) continue;
      Sizes widened = *sizes;
      widen(knobs, &widened, k);
      if (widened.of[k] < 1 << 24) sizes->of[k] = fmax(sizes->of[k], widened.of[k] + slack);
    }
}

void sizes_complete(const Knobs *knobs, Sizes *sizes, int slack) {
  double largest = 1;
  for (int k = 0; k < knobs->count; k++) {
    const Type *type = knobs->knobs[k].type;
    if (knobs->knobs[k].role == KNOB_STRIDE) sizes->of[k] = 1;
    if (knobs->knobs[k].role == KNOB_SIZE) largest = fmax(largest, sizes->of[k]);
    if (!type->is_signed) sizes->of[k] = fmax(sizes->of[k], 0);
    if (type->size < 4)
      sizes->of[k] = fmin(sizes->of[k], exp2(8.0 * (double)type->size - type->is_signed) - 2);
  }
  for (int k = 0; k < knobs->count; k++)
    if (knobs->knobs[k].role == KNOB_LENGTH) sizes->of[k] = largest + 4 + slack;
  fit_strides(knobs, sizes, slack);
}

static double estimate_error(const Knobs *knobs, const Sizes *sizes) {
  const Region *region = knobs->inputs->region;
  Values values = parameter_values(knobs, sizes, region);
  double error = 0;
  for (int p = 0; p < region->parameter_count; p++)
    error += fabs(log((fabs(values.of[p]) + 1) / (fabs(region->parameters[p].estimate) + 1)));
  return error;
}

/* For a knob that is only part of a parameter, as in `n / 2`. */
static void approach_estimates(const Knobs *knobs, Sizes *sizes, int knob) {
  double best = estimate_error(knobs, sizes);
  Sizes trial = *sizes;
  for (int64_t value = 1; value < 1 << 30; value += 1 + value / 16) {
    trial.of[knob] = (double)value;
    double error = estimate_error(knobs, &trial);
    if (error >= best) continue;
    best = error;
    *sizes = trial;
  }
}

Sizes sizes_estimated(const Knobs *knobs, double work_limit) {
  const Region *region = knobs->inputs->region;
  Sizes sizes = {0};
  Bits stated = 0, known = 0;
  for (int p = 0; p < region->parameter_count; p++) {
    int knob = knob_at(knobs, node_without_conversions(region->parameters[p].value.expression));
    if (knob < 0 || (region->parameters[p].is_guess && knobs->knobs[knob].role == KNOB_SMALL)) continue;
    sizes.of[knob] = round(region->parameters[p].estimate);
    stated |= bit(knob);
    if (!region->parameters[p].is_guess) known |= bit(knob);
  }
  for (int k = 0; k < knobs->count; k++)
    if (!bits_has(stated, k) && knobs->knobs[k].role == KNOB_SIZE) approach_estimates(knobs, &sizes, k);
  for (int round = 0; round < 30 && sizes_work(knobs, &sizes) > work_limit; round++)
    for (int k = 0; k < knobs->count; k++)
      if (!bits_has(known, k)) sizes.of[k] = ceil(sizes.of[k] / 2);
  Sizes completed = sizes;
  sizes_complete(knobs, &completed, 0);
  FOR_EACH_BIT (k, known) completed.of[k] = sizes.of[k];
  return completed;
}

typedef struct {
  Arena *arena;
  Knobs *knobs;
  const Node *pointers[2]; /* the first two that the present parameter mentions */
} Collector;

static Knob *add_knob(Collector *collector, const Node *node, KnobRole role) {
  Knobs *knobs = collector->knobs;
  Knob *knob = &knobs->knobs[knobs->count];
  if (knobs->count == MAX_KNOBS || knob_at(knobs, node) >= 0) return NULL;
  const char *name = node->kind == NODE_VAR
                         ? node->var->name
                         : node_describe(collector->arena, knobs->inputs->region->unit, node);
  *knob = (Knob){name, node->type, .role = role};
  if (!inputs_place(knobs->inputs, node, &knob->place)) return NULL;
  knobs->count++;
  return knob;
}

static bool collect(const Node *node, void *context) {
  Collector *collector = context;
  Place place;
  if (!node->type || node->kind == NODE_PAREN) return true;
  if (!inputs_place(collector->knobs->inputs, node, &place)) {
    /* The pointer under a load that is no knob is not the end of anything. */
    if (node->kind != NODE_INDEX) return node->kind != NODE_MEMBER && node->op != OP_DEREFERENCE;
    node_visit(node->kids[1], collect, context);
    return false;
  }
  if (node->type->kind == TYPE_INTEGER && node->type->size <= 8) add_knob(collector, node, KNOB_SIZE);
  bool is_pointer = node->type->kind == TYPE_POINTER || node->type->kind == TYPE_ARRAY;
  if (is_pointer && !collector->pointers[1]) collector->pointers[collector->pointers[0] != NULL] = node;
  return false;
}

/* In `end - start`, the end becomes a knob. */
static void add_distance(Collector *collector) {
  const Node *end = collector->pointers[0], *start = collector->pointers[1];
  Place origin;
  if (!start || end->type->kind != TYPE_POINTER || node_equal(start, end) ||
      !inputs_target(collector->knobs->inputs, start, &origin))
    return;
  Knob *knob = add_knob(collector, end, KNOB_SIZE);
  if (knob) knob->start = origin;
}

/* Higher for longer loops, and far lower the further any is from having an iteration. */
static double liveliness(const Knobs *knobs, const Sizes *sizes) {
  const Region *region = knobs->inputs->region;
  Values values = parameter_values(knobs, sizes, region);
  double score = 0;
  for (int l = 0; l < region->loop_count; l++) {
    const Domain *domain = &region->loops[l]->domain;
    double count = domain_trips(domain, values.of).at[domain->depth - 1];
    score += count >= 1 ? log(count) : 10 * (count - 2);
  }
  return score;
}

static bool moves_a_stride(const Knobs *knobs, const Sizes *a, const Sizes *b) {
  const Region *region = knobs->inputs->region;
  Values before = parameter_values(knobs, a, region), after = parameter_values(knobs, b, region);
  for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++)
    for (int d = 0; d < array->dimension_count; d++)
      if (polynomial_value(&array->strides[d], before.of) != polynomial_value(&array->strides[d], after.of))
        return true;
  return false;
}

static void assign_roles(Knobs *knobs) {
  Sizes sizes;
  for (int k = 0; k < MAX_KNOBS; k++) sizes.of[k] = 256;
  for (int k = 0; k < knobs->count; k++) {
    Sizes smaller = sizes;
    smaller.of[k] = 2;
    double gain = liveliness(knobs, &smaller) - liveliness(knobs, &sizes);
    if (gain < 0) continue;
    Knob *knob = &knobs->knobs[k];
    knob->role = gain == 0 && moves_a_stride(knobs, &sizes, &smaller) ? KNOB_STRIDE : KNOB_SMALL;
    if (gain == 0 && !knob->place.depth && knobs->inputs->variables.items[knob->place.input].is_length)
      knob->role = KNOB_LENGTH;
    sizes = smaller;
  }
}

const Knobs *knobs_find(Arena *arena, const Inputs *inputs) {
  Knobs *knobs = NEW(arena, Knobs);
  knobs->inputs = inputs;
  for (int p = 0; p < inputs->region->parameter_count; p++) {
    Collector collector = {arena, knobs};
    node_visit(inputs->region->parameters[p].value.expression, collect, &collector);
    add_distance(&collector);
  }
  for (int v = 0; v < inputs->variables.count; v++) {
    const Variable *input = &inputs->variables.items[v];
    if (input->is_length && input->variable->type->kind == TYPE_INTEGER)
      add_knob(&(Collector){arena, knobs}, node_var(arena, input->variable), KNOB_LENGTH);
  }
  assign_roles(knobs);
  return knobs;
}

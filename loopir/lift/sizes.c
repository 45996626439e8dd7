#include "loopir/lift/sizes.h"

#include "ast/node.h"
#include "loopir/lift/likely.h"
#include "loopir/lift/measured.h"
#include "loopir/lift/windows.h"
#include "loopir/trips.h"

#include <math.h>

enum { NESTED_SIZE = 1000, CUBE_SIZE = 250, LONE_SIZE = 4000000, MARGIN_SIZE = 4, BLOCK_SIZE = 128 };

typedef struct {
  const Region *region;
  double values[MAX_PARAMETERS]; /* NAN until settled */
  Bits guesses;
} Sizes;

static Bits unsettled(const Sizes *sizes) {
  Bits open = 0;
  for (int p = 0; p < sizes->region->parameter_count; p++) open |= (Bits)(isnan(sizes->values[p]) != 0) << p;
  return open;
}

/* The innermost counter that a constraint bounds, or -1. */
static int bounded_counter(const Affine *constraint) { return bits_last(affine_counters(constraint)); }

/* Over a box around the domain. Unsettled parameters count as zero. */
static double greatest_value(const Sizes *sizes, const Domain *domain, const Affine *a) {
  double values[MAX_PARAMETERS] = {0};
  FOR_EACH_BIT (p, bits_below(sizes->region->parameter_count) & ~unsettled(sizes))
    values[p] = sizes->values[p];
  CounterBox box = domain_box(domain, values);
  return box_range(&box, a, values).high;
}

static double declared_length(const Array *array) {
  const Var *variable = array->variable;
  if (!variable && array->base.expression) variable = node_without_conversions(array->base.expression)->var;
  if (!variable) return NAN;
  const Type *type = variable->declared_type ? variable->declared_type : variable->type;
  return type->kind == TYPE_ARRAY && type->length > 1 ? (double)type->length : NAN;
}

/* A row that is handed to a callee is no longer typed, since that could leave it; but it is not likely to. */
static bool has_declared_rows(const Sizes *sizes, const Array *array, int dimension) {
  const Type *row = array->base.expression ? array->base.expression->type->element : NULL;
  for (int d = 1; d < dimension && row && row->kind == TYPE_ARRAY; d++) row = row->element;
  return bits_has(array->typed_dimensions, dimension) ||
         (row && row->kind == TYPE_ARRAY &&
          polynomial_value(&array->strides[dimension - 1], sizes->values) == (double)row->size);
}

/* How many elements the array's type allows in one dimension, or NAN. */
static double typed_extent(const Sizes *sizes, const Array *array, int dimension) {
  if (dimension == 0)
    return array->dimension_count == 1 || has_declared_rows(sizes, array, 1) ? declared_length(array) : NAN;
  /* The step of a table of rows is one pointer, whatever their length. */
  if (!has_declared_rows(sizes, array, dimension) || dimension <= array_row_depth(array)) return NAN;
  return polynomial_value(&array->strides[dimension - 1], sizes->values) /
         polynomial_value(&array->strides[dimension], sizes->values);
}

/* Lowers `limits` to what keeps `subscript` within `extent`, for bounds such as `i < n + 1`. */
static void limit_by_extent(const Domain *domain, const Affine *subscript, double extent, double *limits) {
  int counter = bounded_counter(subscript);
  if (counter < 0 || affine_counters(subscript) != bit(counter) || affine_parameters(subscript) ||
      subscript->counter[counter] != 1)
    return;
  for (int c = 0; c < domain->constraint_count; c++) {
    Affine top = affine_add(subscript, 1, &domain->constraints[c]);
    Bits parameters = affine_parameters(&top);
    if (affine_counters(&top) || bits_count(parameters) != 1) continue;
    int p = bits_first(parameters);
    if (top.parameter[p] > 0)
      limits[p] = fmin(limits[p], floor((extent - 1 - top.constant) / top.parameter[p]));
  }
}

/* A cube of rows with the side of a usual matrix would not fit most memories. */
static double nested_size(const Region *region) {
  for (int a = 0; a < region->array_count; a++)
    if (array_row_depth(&region->arrays[a]) > 1) return CUBE_SIZE;
  return NESTED_SIZE;
}

static void settle_by_extents(Sizes *sizes) {
  const Region *region = sizes->region;
  double limits[MAX_PARAMETERS];
  for (int p = 0; p < MAX_PARAMETERS; p++) limits[p] = NAN;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++) {
      const Array *array = &region->arrays[access->array];
      /* A scratch row has room for the largest cube, which is not the usual one. */
      if (array->dimension_count == 1 && nested_size(region) == CUBE_SIZE &&
          declared_length(array) > CUBE_SIZE)
        continue;
      for (int d = 0; d < array->dimension_count; d++)
        if (subscript_is_exact(&access->subscripts[d]))
          limit_by_extent(&s->domain, &access->subscripts[d].low, typed_extent(sizes, array, d), limits);
    }
  FOR_EACH_BIT (p, unsettled(sizes))
    if (limits[p] > 0) sizes->values[p] = limits[p];
}

static void settle_derived(Sizes *sizes) {
  FOR_EACH_BIT (p, unsettled(sizes))
    sizes->values[p] =
        likely_value(sizes->region, sizes->region->parameters[p].value.expression, sizes->values);
}

/* Whether the parameter's value follows from those of the others. */
static bool is_derived(const Sizes *sizes, int parameter) {
  double assumed[MAX_PARAMETERS];
  for (int p = 0; p < MAX_PARAMETERS; p++) assumed[p] = p == parameter ? NAN : NESTED_SIZE;
  return !isnan(likely_value(sizes->region, sizes->region->parameters[parameter].value.expression, assumed));
}

/* A guess from the way that the parameter bounds loops, or NAN if it bounds none. */
static double guess_bound(const Region *region, int p) {
  bool raises_end = false, lowers_start = false, narrows = false, is_nested = false;
  for (int l = 0; l < region->loop_count; l++) {
    const Domain *domain = &region->loops[l]->domain;
    for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++) {
      int counter = bounded_counter(c);
      if (counter < 0 || !c->parameter[p]) continue;
      narrows |= c->parameter[p] < 0;
      raises_end |= c->parameter[p] > 0 && c->counter[counter] < 0;
      lowers_start |= c->parameter[p] > 0 && c->counter[counter] > 0;
      is_nested |= domain->depth > 1;
    }
  }
  if (raises_end + lowers_start + narrows > 1) return MARGIN_SIZE;
  if (raises_end || lowers_start) return is_nested ? nested_size(region) : LONE_SIZE;
  return narrows ? 0 : NAN;
}

static double used_extent(const Sizes *sizes, int array, int dimension) {
  const Region *region = sizes->region;
  double extent = 0;
  bool is_window = true; /* only offsets that no counter moves, as `x % side` in `a[i * step + x % side]` */
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++) {
      if (access->array != array) continue;
      const Subscript *subscript = &access->subscripts[dimension];
      is_window &=
          subscript->has_high && !subscript_is_exact(subscript) && !affine_counters(&subscript->high);
      if (subscript->has_high) extent = fmax(extent, 1 + greatest_value(sizes, &s->domain, &subscript->high));
    }
  if (extent >= 1 && isfinite(extent)) return extent;
  return is_window ? MARGIN_SIZE : NESTED_SIZE;
}

/* An unknown stride is just large enough for the dimension after it. */
static void guess_stride(Sizes *sizes, int index, int dimension) {
  const Array *array = &sizes->region->arrays[index];
  const Polynomial *stride = &array->strides[dimension];
  for (const Monomial *term = stride->terms; term < stride->terms + stride->term_count; term++)
    for (int f = 0; f < term->degree; f++) {
      double *value = &sizes->values[term->factors[f]];
      if (!isnan(*value)) continue;
      *value = 1;
      if (dimension + 1 == array->dimension_count) continue;
      double row = used_extent(sizes, index, dimension + 1) *
                   polynomial_value(&array->strides[dimension + 1], sizes->values);
      double needed = ceil(fabs(row / polynomial_value(stride, sizes->values)));
      *value = isfinite(needed) && needed >= 1 ? needed : NESTED_SIZE;
    }
}

/* Moves a guess until the constraint leaves the loops something to do. */
static void make_room(Sizes *sizes, const Domain *domain, const Affine *constraint) {
  double missing = -greatest_value(sizes, domain, constraint);
  if (!(missing > 0) || !isfinite(missing)) return;
  FOR_EACH_BIT (p, affine_parameters(constraint) & sizes->guesses)
    if (constraint->parameter[p] > 0) {
      int room = affine_counters(constraint) ? NESTED_SIZE : 0;
      sizes->values[p] += ceil((missing + room) / constraint->parameter[p]);
      return;
    }
}

static bool divides_by(const Node *node, const Node *divisor) {
  for (int k = 0; k < node->kid_count; k++)
    if (divides_by(node->kids[k], divisor)) return true;
  if (node->op != OP_DIV) return false;
  const Node *own = node->kids[1];
  return node_equal(own->kind == NODE_CAST ? own->kids[0] : own, divisor);
}

/* The step of a loop over blocks divides another size, and a block is short. So the size that it divides
   has the usual length, although it bounds no loop itself. */
static void guess_blocks(Sizes *sizes) {
  const Region *region = sizes->region;
  FOR_EACH_BIT (p, unsettled(sizes))
    for (int q = 0; q < region->parameter_count && guess_bound(region, p) == nested_size(region); q++) {
      const Node *blocks = region->parameters[q].value.expression;
      if (!(guess_bound(region, q) > MARGIN_SIZE) ||
          !divides_by(blocks, region->parameters[p].value.expression))
        continue;
      sizes->values[p] = BLOCK_SIZE;
      FOR_EACH_BIT (whole, unsettled(sizes)) {
        const Node *size = region->parameters[whole].value.expression;
        if (size->kind == NODE_VAR && node_mentions(blocks, size->var)) sizes->values[whole] = NESTED_SIZE;
      }
    }
}

/* A filter may have a thousand taps along one axis, but not along each of two. */
static void guess_windows(Sizes *sizes) {
  enum { WINDOW_SIDE = 7 };
  const Region *region = sizes->region;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    FOR_EACH_BIT (
        p, bits_count(window_counters(region, s)) > 1 ? window_parameters(region, s) & unsettled(sizes) : 0)
      if (!is_derived(sizes, p) && guess_bound(region, p) > MARGIN_SIZE) sizes->values[p] = WINDOW_SIDE;
}

/* And a signal is much longer than its filter. */
static void guess_signals(Sizes *sizes) {
  enum { SIGNAL_SIZE = 20000 };
  const Region *region = sizes->region;
  for (int l = 0; l < region->loop_count; l++)
    if (region->loops[l]->depth > 1) return;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++) {
    Bits windows = window_parameters(region, s);
    for (int c = 0; windows && c < s->domain.constraint_count; c++)
      FOR_EACH_BIT (p, affine_parameters(&s->domain.constraints[c]) & unsettled(sizes) & ~windows)
        if (!is_derived(sizes, p) && guess_bound(region, p) == NESTED_SIZE) sizes->values[p] = SIGNAL_SIZE;
  }
}

static void guess_the_rest(Sizes *sizes) {
  const Region *region = sizes->region;
  sizes->guesses = unsettled(sizes);
  for (int i = 0; i < region->inspection_count; i++)
    sizes->values[region->inspections[i].parameter] = region->inspections[i].is_greatest ? NESTED_SIZE : 0;
  guess_blocks(sizes);
  guess_windows(sizes);
  guess_signals(sizes);
  FOR_EACH_BIT (p, unsettled(sizes))
    if (!is_derived(sizes, p)) sizes->values[p] = guess_bound(region, p);
  settle_derived(sizes);
  FOR_EACH_BIT (p, unsettled(sizes)) sizes->values[p] = guess_bound(region, p);
  for (int a = 0; a < region->array_count; a++)
    for (int d = region->arrays[a].dimension_count - 1; d >= 0; d--) guess_stride(sizes, a, d);
  settle_derived(sizes);
  FOR_EACH_BIT (p, unsettled(sizes)) sizes->values[p] = 0;
  for (int l = 0; l < region->loop_count; l++) {
    const Domain *domain = &region->loops[l]->domain;
    for (int c = 0; c < domain->constraint_count; c++) make_room(sizes, domain, &domain->constraints[c]);
  }
}

const Parameter *sizes_estimate(Arena *arena, const Region *region) {
  if (!region->parameter_count) return region->parameters;
  Parameter *parameters = COPY_ARRAY(arena, Parameter, region->parameters, region->parameter_count);
  Sizes sizes = {.region = region};
  for (int p = 0; p < region->parameter_count; p++) {
    sizes.values[p] = measured_parameter(arena, region, p);
    if (isnan(sizes.values[p])) sizes.values[p] = likely_value(region, parameters[p].value.expression, NULL);
    /* Lifting knows the values of the expressions that it wrote itself. */
    if (isnan(sizes.values[p]) && !parameters[p].is_guess && parameters[p].estimate != 0)
      sizes.values[p] = parameters[p].estimate;
  }
  settle_by_extents(&sizes);
  settle_derived(&sizes);
  guess_the_rest(&sizes);
  for (int p = 0; p < region->parameter_count; p++) {
    parameters[p].estimate = sizes.values[p];
    parameters[p].is_guess = bits_has(sizes.guesses, p);
  }
  return parameters;
}

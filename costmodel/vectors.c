#include "costmodel/vectors.h"

#include "ast/node.h"
#include "costmodel/branches.h"
#include "costmodel/flat.h"
#include "costmodel/narrow.h"
#include "loopir/analysis/additions.h"
#include "loopir/analysis/short_loops.h"
#include "loopir/tree.h"

#include <math.h>

typedef struct {
  const Survey *survey;
  const Machine *machine;
  const Kernel *kernel;
  bool is_as_written;
  ShortLoops short_loops;
} Chooser;

/* Without `omp simd`, a compiler tests at run time that arrays do not overlap, but only a few pairs. */
static bool needs_few_alias_tests(const Survey *survey, Bits statements) {
  int writes = 0, touches = 0;
  FOR_EACH_BIT (s, statements)
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Reference *reference = &survey->passes[s].touches.items[t].reference;
      const Array *array = &survey->flat->region->arrays[reference->access->array];
      bool is_first = true;
      FOR_EACH_BIT (other, statements & bits_below(s + 1))
        for (int before = 0; before < (other < s ? survey->passes[other].touches.count : t); before++) {
          const Reference *earlier = &survey->passes[other].touches.items[before].reference;
          is_first &=
              earlier->family != reference->family || earlier->access->writes < reference->access->writes;
        }
      if (array->kind == ARRAY_VARIABLE || array->is_restrict || !is_first) continue;
      writes += reference->access->writes;
      touches++;
    }
  return writes * (touches - writes) <= survey->weights->compiler_alias_tests;
}

/* Whether the compiler has vector instructions for all that the statements compute. */
static bool has_vector_forms(const Chooser *c, Bits statements, bool is_asked) {
  const Downstream *compiler = &c->machine->compiler;
  FOR_EACH_BIT (s, statements) {
    const OpCounts *ops = &c->survey->op_counts[s];
    bool has_plain_root = is_asked ? ops->has_failing_root : ops->has_square_root && !compiler->ignores_errno;
    if (!ops->vectorizes || has_plain_root) return false;
  }
  return true;
}

/* A compiler splits `dot += a[k] * b[k]` into lanes, even where loopgp may not, as a partial sum could
 * overflow. */
static bool is_integer_sum(const Statement *statement, const Access *access) {
  const Node *sum = statement->body->kind == NODE_EXPRESSION ? statement->body->kids[0] : NULL;
  if (!sum || sum->kind != NODE_ASSIGN || (sum->op != OP_ADD && sum->op != OP_SUB)) return false;
  const Node *total = sum->kids[0];
  return total == access->node && total->kind == NODE_VAR && total->type->kind == TYPE_INTEGER &&
         sum->kids[1]->type->kind == TYPE_INTEGER && !node_mentions(sum->kids[1], total->var);
}

/* Whether the loop carries nothing but sums that a compiler splits into lanes: those of integers, and under
   fast-math all. */
static bool carries_only_sums(const FlatNest *flat, Bits statements, int depth, bool reorders_sums) {
  const Dependences *all = &flat->body->dependences;
  bool has_sum = reorders_sums;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (!dependence_within(d, statements) || !bits_has(flat->courses[i].carried, depth)) continue;
    const Access *source = &flat->region->statements[d->source].accesses[d->source_access];
    const Access *target = &flat->region->statements[d->target].accesses[d->target_access];
    has_sum = true;
    if (d->source == d->target && is_integer_sum(&flat->region->statements[d->source], source)) continue;
    if (!reorders_sums || !(source->is_float_update || source->update) ||
        !(target->is_float_update || target->update))
      return false;
  }
  return has_sum;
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

/* The cycles are infinite if the compiler would not make that shape. */
static CorePrice price_of(const Chooser *c, const Kernel *kernel, CodeShape shape) {
  CorePrice price = {-1, .made = shape, .cycles = INFINITY};
  if (narrow_core_features(c->survey, c->machine, kernel, shape, &price.features))
    price.cycles = core_cycles(c->machine, &price.features);
  return price;
}

static CorePrice cheaper(CorePrice a, CorePrice b) { return b.cycles < a.cycles ? b : a; }

/* Of lanes that loopgp asks for, with the branches as they are or as selects. A compiler would not know a
   reduction again in that form. */
static CorePrice price_in_best_form(const Chooser *c, const Kernel *kernel, CodeShape shape) {
  const FlatNest *flat = c->survey->flat;
  const LaidLoop *loop = &flat->loops[flat->places[kernel->leader].loops[shape.lanes]];
  CorePrice price = price_of(c, kernel, shape);
  shape.selects = c->machine->compiler.family == COMPILER_GCC &&
                  (shape.lanes != kernel->inner || !(loop->carries || loop->carries_update)) &&
                  statements_have_selects(flat->body, kernel->statements);
  return shape.selects ? cheaper(price, price_of(c, kernel, shape)) : price;
}

static CodeShape scalar_shape(const Chooser *c, const Kernel *kernel) {
  CodeShape shape = {.lanes = -1};
  ShortLoops loops = kernel == c->kernel
                         ? c->short_loops
                         : short_loops_of(c->survey, c->machine, kernel->leader, c->is_as_written);
  if (!loops.compiler_unrolls) return shape;
  shape.unrolled = loops.depths;
  shape.is_flat = loops.around >= 0 && (loops.depths || loops.is_alone);
  shape.around = loops.around;
  return shape;
}

static int own_vector_bytes(const Machine *machine) {
  int preferred =
      machine->compiler.preferred_bytes ? machine->compiler.preferred_bytes : machine->preferred_vector_bytes;
  return preferred < machine->vector_bytes ? preferred : machine->vector_bytes;
}

/* Of a loop that may be vectorized. Only gcc does that for a floating-point maximum, and only if asked to. */
static bool searches_extreme(const FlatNest *flat, const Kernel *kernel, int depth) {
  return depth == kernel->inner && !kernel->jams &&
         flat->loops[flat->places[kernel->leader].loops[depth]].carries;
}

/* What the compiler makes of loops that have no `omp simd`. */
static CorePrice unasked_price(const Chooser *c, CorePrice scalar) {
  const Kernel *kernel = c->kernel;
  const FlatNest *flat = c->survey->flat;
  const Downstream *compiler = &c->machine->compiler;
  /* The emitter gives a loop of their own to statements that share no iterations. */
  Bits run = c->is_as_written ? flat->places[kernel->leader].run : kernel->statements;
  if (!compiler->vectorizes || kernel->jams) return scalar;
  CorePrice best = scalar;
  CodeShape shape = scalar.made;
  shape.vector_bytes = own_vector_bytes(c->machine);
  shape.is_original = c->is_as_written;
  if (shape.is_flat && c->short_loops.may_be_lanes) {
    Bits all = flat_tree(flat, kernel->leader, shape.around)->statements;
    shape.lanes = shape.around;
    if (has_vector_forms(c, all, false) && needs_few_alias_tests(c->survey, all))
      best = cheaper(best, price_of(c, kernel, shape));
  }
  if (kernel->inner < 0 || !bits_has(c->survey->bases[kernel->leader].pivots, kernel->inner) ||
      !has_vector_forms(c, run, false) || !needs_few_alias_tests(c->survey, run))
    return best;
  shape.is_flat = false;
  shape.lanes = kernel->inner;
  if ((kernel_may_vectorize(flat, kernel, shape.lanes) && !searches_extreme(flat, kernel, shape.lanes)) ||
      carries_only_sums(flat, run, shape.lanes, compiler->reorders_sums))
    best = cheaper(best, price_of(c, kernel, shape));
  return best;
}

static CorePrice flat_price(const Chooser *c, const Kernel *kernel) {
  ShortLoops loops =
      kernel == c->kernel ? c->short_loops : short_loops_of(c->survey, c->machine, kernel->leader, false);
  CorePrice price = price_in_best_form(
      c, kernel, (CodeShape){loops.around, c->machine->vector_bytes, loops.depths, true, loops.around});
  price.asked = loops.around;
  price.is_flat = true;
  return price;
}

/* One directive serves all the kernels of the loop around the short ones, so they decide together. */
static bool flat_lanes_pay(const Chooser *c) {
  const Survey *survey = c->survey;
  Bits all = flat_tree(survey->flat, c->kernel->leader, c->short_loops.around)->statements;
  double scalar = 0, vector = 0;
  for (const Kernel *kernel = survey->kernels.items; kernel < survey->kernels.items + survey->kernels.count;
       kernel++) {
    if (!(kernel->statements & all)) continue;
    scalar += price_of(c, kernel, scalar_shape(c, kernel)).cycles;
    vector += flat_price(c, kernel).cycles;
  }
  return vector < survey->weights->vector_cost_limit * scalar;
}

static bool may_ask_flat_lanes(const Chooser *c) {
  const ShortLoops *loops = &c->short_loops;
  return loops->may_be_lanes && loops->has_fixed_bounds &&
         has_vector_forms(c, flat_tree(c->survey->flat, c->kernel->leader, loops->around)->statements, true);
}

static CorePrice asked_price(const Chooser *c, int depth) {
  const Kernel *kernel = c->kernel;
  const FlatNest *flat = c->survey->flat;
  if ((kernel->is_minor && kernel->jams) || !has_vector_forms(c, kernel->statements, true) ||
      !kernel_may_vectorize(flat, kernel, depth) || reloads_shifted_vector(c->survey, kernel, depth))
    return (CorePrice){.cycles = INFINITY};
  if (c->machine->compiler.family == COMPILER_CLANG && searches_extreme(flat, kernel, depth))
    return (CorePrice){.cycles = INFINITY};
  CodeShape shape = scalar_shape(c, kernel);
  CorePrice price =
      price_in_best_form(c, kernel, (CodeShape){depth, c->machine->vector_bytes, shape.unrolled});
  price.asked = depth;
  return price;
}

/* How often the sum starts anew. */
static double sum_starts(const Body *body, const Access *sum) {
  double starts = 1;
  for (int s = 0; s < body->region->statement_count; s++) {
    const Statement *statement = &body->region->statements[s];
    bool reads = false, writes = false;
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      reads |= access->array == sum->array && access->reads;
      writes |= access->array == sum->array && access->writes;
    }
    if (writes && !reads) starts = fmax(starts, body->shapes[s].instances);
  }
  return starts;
}

/* The run-time adds up long buffers with vectors, except while the sum is small beside its terms. */
static CorePrice added_up_price(const Chooser *c, CorePrice price) {
  enum { LEAST_TERMS = 64, BLOCK_TERMS = 256, BLOCK_CYCLES = 160, VECTOR_CYCLES = 4, FIRST_TERMS = 4096 };
  const Kernel *kernel = c->kernel;
  const FlatNest *flat = c->survey->flat;
  if (kernel->inner < 0 || !loop_only_adds_up(flat, flat->places[kernel->leader].loops[kernel->inner]))
    return price;
  const Passage *passage = &c->survey->passes[kernel->leader];
  double trips = passage->trips[kernel->inner], cycles = 0;
  FOR_EACH_BIT (s, kernel->statements)
    cycles += BLOCK_CYCLES / fmin(trips, BLOCK_TERMS) +
              VECTOR_CYCLES * (double)addition_of(flat->region, s).sum->type->size / c->machine->vector_bytes;
  double one_by_one = FIRST_TERMS * sum_starts(flat->body, addition_of(flat->region, kernel->leader).sum) /
                      passage->instances;
  if (trips >= LEAST_TERMS)
    price.cycles = fmin(price.cycles, cycles * passage->instances + one_by_one * price.cycles);
  return price;
}

static CorePrice optimized_price(const Chooser *c, const LanePlan *given) {
  const Survey *survey = c->survey;
  const Kernel *kernel = c->kernel;
  CorePrice scalar = price_of(c, kernel, scalar_shape(c, kernel)), unasked = unasked_price(c, scalar);
  if (c->is_as_written) {
    /* Where it inlines everything, a compiler may do as well with a callee's short loops. */
    FOR_EACH_BIT (s, c->machine->compiler.vectorizes ? kernel->statements : 0)
      if (survey->op_counts[s].has_loop && statement_has_short_sweeps(survey->flat->body, s))
        unasked.cycles = scalar.cycles * survey->weights->unrolled_callee_share;
    return unasked;
  }
  unasked = added_up_price(c, unasked);
  if (given && !given->statements) return unasked;
  if (may_ask_flat_lanes(c) && (given ? given->depth == c->short_loops.around : flat_lanes_pay(c))) {
    CorePrice flat = flat_price(c, kernel);
    if (isfinite(flat.cycles)) return flat;
  }
  Bits options =
      (kernel->jams | (kernel->inner >= 0 ? bit(kernel->inner) : 0)) & survey->bases[kernel->leader].pivots;
  CorePrice best = {.cycles = INFINITY};
  FOR_EACH_BIT (depth, given ? options & bit(given->depth) : options)
    best = cheaper(best, asked_price(c, depth));
  bool pays =
      best.cycles < survey->weights->vector_cost_limit * scalar.cycles && best.cycles <= unasked.cycles;
  return pays || (given && isfinite(best.cycles)) ? best : unasked;
}

/* A statement's own loop mostly goes on where the last instance's stopped, as over the rows of a sparse
   matrix. Taken from the other end, each is a short run that no prefetcher has seen coming. */
static bool breaks_streams(const Survey *survey, const Kernel *kernel) {
  FOR_EACH_BIT (s, kernel->inner >= 0 ? kernel->statements : 0) {
    const SourceLoop *loop = survey->flat->region->statements[s].loop;
    int step = loop ? flat_row(survey->flat, s, kernel->inner)->counter[loop->depth] : 0;
    if (survey->op_counts[s].has_loop && step && (step < 0) != loop->is_downward) return true;
  }
  return false;
}

CorePrice price_core(const Survey *survey, const Machine *machine, const Kernel *kernel, bool is_as_written,
                     const LanePlan *given) {
  Chooser c = {survey, machine, kernel, is_as_written,
               short_loops_of(survey, machine, kernel->leader, is_as_written)};
  if (machine->compiler.level) {
    static const double BROKEN_STREAMS_SLOWDOWN = 2;
    CorePrice price = optimized_price(&c, given);
    if (breaks_streams(survey, kernel)) price.cycles *= BROKEN_STREAMS_SLOWDOWN;
    return price;
  }
  CorePrice price = price_of(&c, kernel, (CodeShape){.lanes = -1});
  price.cycles *= survey->weights->unoptimized_slowdown;
  return price;
}

#include "loopir/lift/coverage.h"

#include "loopir/lift/lifter.h"
#include "loopir/lift/likely.h"
#include "loopir/scratch.h"

#include <math.h>

enum { GUESSED_SIZE = 1000, MAX_COVERS = 64, MAX_BOUNDED_SYMBOLS = 16 };

/* One reference, and the ways in which writes may cover one byte of it. */
typedef struct {
  Coverage *coverage;
  Lifter *lifter;
  Arena *arena;
  const Reference *target;
  const Poly *byte; /* within the target */
  int first_bound;  /* the symbols from here on stand for the instance of a write */
  Columns strides;  /* the factors of the subscripts that are no numbers, highest degree first */
  LIST(Constraints) covers;
} Query;

static void require(Query *q, Constraints *constraints, const Poly *nonnegative) {
  PUSH(q->arena, *constraints, nonnegative);
}

static void require_zero(Query *q, Constraints *constraints, const Poly *poly) {
  require(q, constraints, poly);
  require(q, constraints, poly_linear(q->arena, -1, poly, 0));
}

static void require_below(Query *q, Constraints *constraints, const Poly *poly, const Poly *end) {
  require(q, constraints, poly);
  require(q, constraints, poly_linear(q->arena, 1, poly_add(q->arena, end, -1, poly), -1));
}

/* The link that enters the innermost counted loop on `path`, or NULL. */
static const Path *loop_entry(const Path *path) {
  while (path && !path->counter) path = path->parent;
  return path;
}

static int moment_depth(const Moment *moment) { return moment ? 1 + moment_depth(moment->parent) : 0; }

/* Whether C orders a reference after one that the walk met earlier, as it does not the operands of `+`. */
static bool is_sequenced(const Moment *earlier, const Moment *later) {
  const Moment *part = NULL;
  for (int excess = moment_depth(earlier) - moment_depth(later); earlier != later;) {
    bool steps_earlier = excess > 0;
    if (steps_earlier) earlier = earlier->parent;
    if (!steps_earlier) later = (part = later)->parent;
    excess += steps_earlier ? -1 : 1;
  }
  for (int k = 0; later && part && k < later->statement->kid_count; k++)
    if (later->statement->kids[k] == part->statement) return true;
  return !later;
}

static void add_stride(Query *q, const Term *term) {
  Term stride = *term;
  if (term_is_variant(term)) term_divide(term, &(Term){1, 1, {term->factors[0]}}, &stride);
  bool is_row = stride.degree == 1 && symbol_at(q->lifter, stride.factors[0])->row_level;
  if (!stride.degree || term_is_variant(&stride) || !(term_is_variant(term) || is_row)) return;
  columns_add(q->arena, &q->strides, (Constraints){(const Poly *[]){poly_term(q->arena, &stride)}, 1},
              FIRST_VARIANT);
  for (Term *at = &q->strides.items[q->strides.count - 1]; at > q->strides.items; at--) {
    if (at[-1].degree >= at->degree) break;
    Term lower = at[-1];
    at[-1] = *at;
    *at = lower;
  }
}

/* Two addresses are equal where the factors of each stride in their `gap` are, whether or not the rows fit.
 */
static void require_equal_subscripts(Query *q, Constraints *constraints, const Poly *gap) {
  for (const Term *stride = q->strides.items; gap && stride < q->strides.items + q->strides.count; stride++) {
    const Poly *factor = poly_constant(q->arena, 0), *whole = gap;
    for (const Term *term = whole->terms; term < whole->terms + whole->count; term++) {
      Term quotient;
      if (!term_divide(term, stride, &quotient)) continue;
      factor = poly_add(q->arena, factor, 1, poly_term(q->arena, &quotient));
      gap = poly_add(q->arena, gap, -1, poly_term(q->arena, term));
    }
    require_zero(q, constraints, factor);
  }
  require_zero(q, constraints, gap);
}

/* An instance of a write: the conditions under which it runs, and its address. */
typedef struct {
  Constraints constraints;
  const Poly *address;
} Instance;

static void substitute(Query *q, Instance *instance, int symbol, const Poly *value) {
  instance->address = poly_substitute(q->arena, instance->address, symbol, value);
  for (int c = 0; c < instance->constraints.count; c++)
    instance->constraints.items[c] = poly_substitute(q->arena, instance->constraints.items[c], symbol, value);
}

static const Poly *bound_symbol(Query *q) { return poly_symbol(q->arena, symbol_new(q->lifter, NULL)); }

/* What a loop loads or computes beyond its counter is another value in each iteration. */
static bool varies_unseen(const Query *q, const Poly *poly, int first_counter) {
  for (int t = 0; poly && t < poly->count; t++)
    for (int f = 0; f < poly->terms[t].degree; f++)
      if (poly->terms[t].factors[f] > first_counter && poly->terms[t].factors[f] < q->first_bound)
        return true;
  return false;
}

/* Any instance of `write` that is certain to run once the walk is on `from`. False if that is not known. The
   counter of the outermost loop in between becomes `outer`. */
static bool find_instance(Query *q, const Reference *write, const Path *from, const Poly *outer,
                          Instance *instance) {
  *instance = (Instance){.address = write->address.poly};
  for (const Path *link = write->path; link != from; link = link->parent) {
    if (!link || (!link->is_implied && !link->constraint)) return false;
    if (!link->is_implied) require(q, &instance->constraints, link->constraint);
  }
  if (write->sweep != NO_SYMBOL) {
    const Symbol *sweep = symbol_at(q->lifter, write->sweep);
    if (!sweep->bound_count[SIDE_HIGH]) return false;
    require_below(q, &instance->constraints, poly_symbol(q->arena, write->sweep),
                  poly_linear(q->arena, 1, sweep->bounds[SIDE_HIGH][0].poly, 1));
    substitute(q, instance, write->sweep, bound_symbol(q));
  }
  int first_counter = q->first_bound;
  for (const Path *link = write->path; link != from; link = link->parent) {
    if (!link->counter) continue;
    first_counter = link->counter;
    substitute(q, instance, link->counter, outer && link->parent == from ? outer : bound_symbol(q));
  }
  for (int c = 0; c < instance->constraints.count; c++)
    if (varies_unseen(q, instance->constraints.items[c], first_counter)) return false;
  return !varies_unseen(q, instance->address, first_counter);
}

static void add_cover(Query *q, const Reference *write, Instance instance) {
  const Poly *gap = poly_add(q->arena, q->target->address.poly, -1, instance.address);
  if (poly_is_constant(gap) &&
      (poly_constant_term(gap) >= write->size || -poly_constant_term(gap) >= q->target->size))
    return;
  if (write->size != q->target->size || write->sweep != NO_SYMBOL) {
    const Poly *byte = bound_symbol(q);
    require_below(q, &instance.constraints, byte, poly_constant(q->arena, write->size));
    gap = poly_add(q->arena, poly_add(q->arena, gap, 1, q->byte), -1, byte);
  }
  /* A store that walks a flat range may cover what has rows, by the bounds of that. */
  Constraints flat = instance.constraints;
  flat.items = COPY_ARRAY(q->arena, const Poly *, flat.items, flat.count);
  flat.capacity = flat.count;
  require_zero(q, &flat, gap);
  require_equal_subscripts(q, &instance.constraints, gap);
  Constraints forms[] = {instance.constraints, flat};
  for (int f = 0; f < (q->strides.count ? 2 : 1); f++)
    if (q->covers.count < MAX_COVERS && constraints_are_linear(forms[f], q->first_bound))
      PUSH(q->arena, q->covers, forms[f]);
  q->coverage->needs = need_both(q->lifter, q->coverage->needs,
                                 need_both(q->lifter, write->path->needs, write->address.needs));
}

static void add_symbol_bounds(Query *q, Constraints *known, const Poly *poly, int *budget) {
  for (int t = 0; t < poly->count && term_is_variant(&poly->terms[t]) && *budget > 0; t++) {
    int id = poly->terms[t].factors[0];
    const Symbol *symbol = symbol_at(q->lifter, id);
    *budget -= symbol->bound_count[SIDE_LOW] || symbol->bound_count[SIDE_HIGH];
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
      int sign = side == SIDE_LOW ? 1 : -1;
      const Poly *value = poly_linear(q->arena, sign, poly_symbol(q->arena, id), 0);
      if (symbol->type && is_integer(symbol->type) && symbol->type->size <= 2)
        require(q, known, poly_linear(q->arena, 1, value, -sign * type_limit(symbol->type, side)));
      for (const Bound *b = symbol->bounds[side]; b < symbol->bounds[side] + symbol->bound_count[side]; b++) {
        require(q, known, poly_add(q->arena, poly_linear(q->arena, b->divisor, value, 0), -sign, b->poly));
        add_symbol_bounds(q, known, b->poly, budget);
      }
    }
  }
}

/* What holds wherever the target is reached. A program may not leave its object, so neither does it. */
static Constraints known_of_target(Query *q, bool stays_in_object) {
  const Reference *target = q->target;
  const Poly *address = target->address.poly;
  Constraints all = {0}, known = {0};
  for (const Path *link = target->path; link; link = link->parent) require(q, &all, link->constraint);
  int budget = MAX_BOUNDED_SYMBOLS;
  add_symbol_bounds(q, &all, address, &budget);
  require_below(q, &all, q->byte, poly_constant(q->arena, target->size));
  if (q->strides.count) {
    require(q, &all,
            poly_add(q->arena, address, -1, bound_of(q->lifter, address, SIDE_LOW, target->path, 0)));
    require(q, &all,
            poly_add(q->arena, bound_of(q->lifter, address, SIDE_HIGH, target->path, 0), -1, address));
  }
  if (stays_in_object)
    require_below(q, &all, address, poly_linear(q->arena, 1, q->coverage->object_bytes, 1 - target->size));
  for (int c = 0; c < all.count; c++)
    if (all.items[c]) require(q, &known, all.items[c]);
  return known;
}

/* NAN if it would rest on a guess that is not wanted. */
static double likely_value_of(const Query *q, const Poly *poly, bool may_guess) {
  double sum = 0;
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    double product = (double)term->coefficient;
    for (int f = 0; f < term->degree; f++) {
      const Symbol *symbol = symbol_at(q->lifter, term->factors[f]);
      double value = symbol->estimate ? symbol->estimate : likely_value(q->lifter->place, symbol->node, NULL);
      if (isnan(value) && may_guess && !symbol->is_flag) value = GUESSED_SIZE;
      product *= value;
    }
    sum += product;
  }
  return sum;
}

/* Takes `set`. */
static isl_set *on_invariants(Columns columns, isl_set *set) {
  for (int c = 0; c < columns.count; c++)
    if (term_is_variant(&columns.items[c])) set = isl_set_eliminate(set, isl_dim_set, (unsigned)c, 1);
  return isl_set_coalesce(isl_set_remove_divs(set));
}

/* Adds a condition that is likely to hold, and that no point of `piece` meets. */
static bool rule_out(Query *q, Columns columns, isl_basic_set *piece, bool may_guess) {
  Constraints own = constraints_of(q->arena, columns, piece), *conditions = &q->coverage->conditions;
  for (int c = 0; c < own.count; c++) {
    const Poly *opposite = poly_tighten(q->arena, poly_linear(q->arena, -1, own.items[c], -1));
    if (!poly_is_invariant(opposite) || !(likely_value_of(q, opposite, may_guess) >= 0)) continue;
    for (int k = 0; k < conditions->count; k++) {
      const Poly *excess = poly_add(q->arena, opposite, -1, conditions->items[k]);
      if (!poly_is_constant(excess)) continue;
      if (poly_constant_term(excess) < 0) conditions->items[k] = opposite;
      return true;
    }
    require(q, conditions, opposite);
    return conditions->count <= MAX_SCRATCH_CONDITIONS;
  }
  return false;
}

typedef enum { RIGOUR_PROOF, RIGOUR_KNOWN_SIZES, RIGOUR_GUESSED_SIZES } Rigour;

static bool is_covered(Query *q, bool stays_in_object, Rigour rigour) {
  isl_ctx *context = q->coverage->context;
  Constraints known = known_of_target(q, stays_in_object);
  Columns columns = {0};
  columns_add(q->arena, &columns, known, q->first_bound);
  for (int c = 0; c < q->covers.count; c++)
    columns_add(q->arena, &columns, q->covers.items[c], q->first_bound);
  isl_set *reached = constraints_set(q->arena, context, columns, known), *missing = isl_set_copy(reached);
  for (int c = 0; c < q->covers.count && isl_set_plain_is_empty(missing) == isl_bool_false; c++)
    missing = isl_set_subtract(missing, constraints_set(q->arena, context, columns, q->covers.items[c]));
  bool holds = isl_set_is_empty(missing) == isl_bool_true;
  if (!holds && rigour != RIGOUR_PROOF) {
    missing = isl_set_gist(on_invariants(columns, missing), on_invariants(columns, isl_set_copy(reached)));
    missing = isl_set_remove_divs(missing);
    isl_basic_set_list *pieces = isl_set_get_basic_set_list(missing);
    holds = isl_basic_set_list_size(pieces) > 0;
    for (int p = 0; holds && p < isl_basic_set_list_size(pieces); p++) {
      isl_basic_set *piece = isl_basic_set_list_get_at(pieces, p);
      holds = rule_out(q, columns, piece, rigour == RIGOUR_GUESSED_SIZES);
      isl_basic_set_free(piece);
    }
    isl_basic_set_list_free(pieces);
  }
  isl_set_free(missing);
  isl_set_free(reached);
  return holds;
}

static bool answer(Query *q, bool may_add_conditions) {
  Coverage *coverage = q->coverage;
  coverage->needs = need_both(q->lifter, coverage->needs, q->target->path->needs);
  if (!q->covers.count) return false;
  if (is_covered(q, false, RIGOUR_PROOF) || (coverage->object_bytes && is_covered(q, true, RIGOUR_PROOF)))
    return true;
  int count = coverage->conditions.count;
  if (may_add_conditions && is_covered(q, false, RIGOUR_GUESSED_SIZES)) return true;
  coverage->conditions.count = count;
  /* A buffer is seldom as long as a guess, or used to its end. */
  return may_add_conditions && coverage->object_bytes && is_covered(q, true, RIGOUR_KNOWN_SIZES);
}

static Query query_of(Coverage *coverage, const Reference *target) {
  Lifter *l = coverage->lifter;
  int byte = symbol_new(l, NULL);
  Query q = {coverage, l, l->scratch, target, poly_symbol(l->scratch, byte), byte + 1};
  for (int r = 0; r < coverage->count; r++) {
    const Poly *address = coverage->references[r]->address.poly;
    for (int t = 0; t < address->count; t++) add_stride(&q, &address->terms[t]);
  }
  return q;
}

static bool is_same_place(const Reference *a, const Reference *b) {
  return a->size == b->size && a->sweep == b->sweep && poly_equal(a->address.poly, b->address.poly);
}

/* Whether an earlier reference settles the matter without isl: a write, or a read that is covered itself. */
static bool follows_same_place(const Coverage *coverage, int index) {
  const Reference *read = coverage->references[index];
  for (int r = 0; r < index; r++) {
    const Reference *earlier = coverage->references[r];
    if (is_same_place(earlier, read) && path_common(earlier->path, read->path) == earlier->path &&
        is_sequenced(earlier->moment, read->moment))
      return true;
  }
  return false;
}

/* The write covers from earlier in the same iteration, or from an earlier one of a loop inside `body`. */
static void add_earlier_covers(Query *q, const Reference *write, bool comes_first, const Path *body) {
  const Path *common = path_common(write->path, q->target->path);
  Instance instance;
  if (comes_first && is_sequenced(write->moment, q->target->moment) &&
      find_instance(q, write, common, NULL, &instance))
    add_cover(q, write, instance);
  for (const Path *entry = loop_entry(common); entry && entry->length > body->length;
       entry = loop_entry(entry->parent)) {
    const Poly *earlier = bound_symbol(q);
    if (!poly_mentions(write->address.poly, entry->counter) ||
        !find_instance(q, write, entry->parent, earlier, &instance))
      continue;
    const Poly *lead = poly_add(q->arena, poly_symbol(q->arena, entry->counter), -1, earlier);
    require(q, &instance.constraints, poly_linear(q->arena, entry->is_downward ? -1 : 1, lead, -1));
    add_cover(q, write, instance);
  }
}

static bool is_inside(const Path *path, const Path *body) { return path_common(path, body) == body; }

bool coverage_of_reads(Coverage *coverage, const Path *body) {
  Lifter *l = coverage->lifter;
  for (int r = 0; r < coverage->count; r++) {
    const Reference *read = coverage->references[r];
    if (!read->reads || follows_same_place(coverage, r)) continue;
    Query q = query_of(coverage, read);
    for (int w = 0; w < coverage->count; w++) {
      const Reference *write = coverage->references[w];
      if (write->writes && !write->reads) add_earlier_covers(&q, write, w < r, body);
      /* Such a block ends at a count that only code after its stores can know. */
      for (const Reference *block = write->filled; block; block = block->filled) {
        Instance instance;
        if (find_instance(&q, block, path_common(block->path, read->path), NULL, &instance) &&
            is_inside(block->filled_since, body))
          add_cover(&q, block, instance);
      }
    }
    if (l->has_failed || !answer(&q, true)) return false;
  }
  return true;
}

/* The constraint on `counter` that only the last iteration meets, or NULL. */
static const Poly *ends_loop(Arena *arena, const Path *body, const Poly *counter) {
  const Path *entry = loop_entry(body);
  const Poly *limit = NULL;
  int direction = entry->is_downward ? -1 : 1;
  for (const Path *link = body; link != entry; link = link->parent) {
    if (link->is_implied || !link->constraint ||
        poly_coefficient(link->constraint, entry->counter) * direction >= 0)
      continue;
    if (limit) return NULL;
    limit = link->constraint;
  }
  const Poly *next = poly_linear(arena, 1, counter, direction);
  return poly_linear(arena, -1, poly_substitute(arena, limit, entry->counter, next), -1);
}

bool coverage_by_last_iteration(Coverage *coverage, const Path *body) {
  for (int r = 0; r < coverage->count; r++) {
    const Reference *target = coverage->references[r];
    /* An update is covered as a read is. */
    if (!target->writes || target->reads || follows_same_place(coverage, r)) continue;
    Query q = query_of(coverage, target);
    for (int w = 0; w < coverage->count; w++) {
      const Reference *write = coverage->references[w];
      const Poly *last = bound_symbol(&q);
      Instance instance;
      if (!write->writes || write->reads ||
          !find_instance(&q, write, loop_entry(body)->parent, last, &instance))
        continue;
      require(&q, &instance.constraints, ends_loop(q.arena, body, last));
      add_cover(&q, write, instance);
    }
    if (!answer(&q, false)) return false;
  }
  return true;
}

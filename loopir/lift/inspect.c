/* Bounds for subscripts that come out of index arrays. The guard may scan such an array only as far as the
   original is certain to read it. */
#include "loopir/lift/scans.h"

/* Elements `first` to `last` of an array, all of which are read if `path` has a point. */
typedef struct {
  Base *base;
  const Poly *ends[2];
  const Path *path;
  Need *needs;
} Stretch;

/* The subscript of a load from a plain array of integers that the region leaves alone, or NULL. */
static const Poly *index_of(Lifter *l, const Reference *load) {
  const Base *base = load ? load->address.base : NULL;
  if (!base || base->is_written || base->kind > ARRAY_VARIABLE || !type_equal(base->element, load->type) ||
      (base->variable && base->variable->is_inside))
    return NULL;
  return poly_divide(l->scratch, load->address.poly, load->size);
}

/* The range of `counter`, if no other counter bears on it. */
static bool find_own_range(Lifter *l, const Path *path, int counter, const Poly *ends[2]) {
  ends[SIDE_LOW] = ends[SIDE_HIGH] = NULL;
  for (; path; path = path->parent) {
    const Poly *slope, *rest;
    if (path->is_implied || !poly_mentions(path->constraint, counter)) continue;
    if (!poly_split(l->scratch, path->constraint, counter, &slope, &rest) || !poly_is_invariant(rest))
      return false;
    int64_t sign = poly_constant_term(slope);
    if ((sign != 1 && sign != -1) || ends[sign < 0]) return false;
    ends[sign < 0] = poly_linear(l->scratch, -sign, rest, 0);
  }
  return ends[SIDE_LOW] && ends[SIDE_HIGH];
}

/* A load that moves with one counter. */
static bool find_stretch(Lifter *l, const Reference *load, Stretch *stretch) {
  const Poly *index = index_of(l, load), *slope, *offset;
  if (!index || !load->path->is_exact || !is_affine(l, index) || poly_is_invariant(index)) return false;
  int counter = poly_newest(index);
  *stretch = (Stretch){load->address.base, .path = load->path, .needs = load->address.needs};
  if (!poly_split(l->scratch, index, counter, &slope, &offset) || poly_constant_term(slope) != 1 ||
      !poly_is_invariant(offset) || !find_own_range(l, load->path, counter, stretch->ends))
    return false;
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
    stretch->ends[side] = poly_add(l->scratch, stretch->ends[side], 1, offset);
  return stretch->ends[SIDE_LOW] && stretch->ends[SIDE_HIGH];
}

/* Two parameters: the least and the greatest element, which one pass finds. */
static void inspect(Lifter *l, const Stretch *stretch, const char *const wishes[2], const Poly *extremes[2]) {
  const Base *base = stretch->base;
  const Var *counter = generate_var(l, "at", type_integer(l->unit->long_bytes, true));
  const Node *kids[] = {base->node, node_var(l->arena, counter)};
  const Node *element = node_new(l->arena, NODE_INDEX, base->element, kids, 2);
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    if (!wishes[side]) continue;
    Value result = {.node = node_var(l->arena, generate_var(l, wishes[side], base->element)),
                    .is_risky = true};
    int id = symbol_for(l, &result);
    if (id == NO_SYMBOL)
      give_up(l, REASON_MAY_ALIAS, base->node, "`%s` cannot be read before the loop",
              quote_node(l, base->node));
    if (id == NO_SYMBOL) return;
    Symbol *symbol = symbol_at(l, id);
    symbol->evaluated_on = stretch->path;
    symbol->needs = stretch->needs;
    symbol->inspection =
        (Inspection){.is_greatest = side == SIDE_HIGH, .counter = counter, .element = element};
    symbol->inspected[SIDE_LOW] = stretch->ends[SIDE_LOW];
    symbol->inspected[SIDE_HIGH] = stretch->ends[SIDE_HIGH];
    extremes[side] = poly_symbol(l->scratch, id);
  }
}

/* Loads of the same elements share one pass. */
static void inspect_once(Lifter *l, const Stretch *stretch, const Poly *extremes[2]) {
  uint64_t key =
      hash_mix(hash_mix((uintptr_t)stretch->base, poly_hash(stretch->ends[0])), poly_hash(stretch->ends[1]));
  const Poly **known = table_get(&l->inspected, key);
  if (!known) {
    known = NEW_ARRAY(l->scratch, const Poly *, 2);
    inspect(l, stretch, (const char *[]){"least_index", "greatest_index"}, known);
    table_put(l->scratch, &l->inspected, key, known);
  }
  extremes[SIDE_LOW] = known[SIDE_LOW];
  extremes[SIDE_HIGH] = known[SIDE_HIGH];
}

/* For a counter that runs from `starts[i]` up to `starts[i + 1]`: the part of `starts` that is read. */
static bool find_row_starts(Lifter *l, const Symbol *counter, Stretch *starts) {
  const Reference *begin = counter->row.begin, *end = counter->row.end;
  const Poly *gap = begin ? poly_add(l->scratch, index_of(l, end), -1, index_of(l, begin)) : NULL;
  if (!poly_equal(gap, poly_constant(l->scratch, 1)) || begin->address.base != end->address.base ||
      begin->path != counter->row.outside || !find_stretch(l, begin, starts))
    return false;
  starts->ends[SIDE_HIGH] = poly_linear(l->scratch, 1, starts->ends[SIDE_HIGH], 1);
  starts->needs = need_both(l, starts->needs, counter->row.inside->needs);
  return starts->ends[SIDE_HIGH] != NULL;
}

/* The rows cover everything from their first start to their last end, and nothing else if those are extreme.
 */
static bool find_rows_stretch(Lifter *l, const Reference *load, Stretch *stretch) {
  int counter = poly_as_symbol(index_of(l, load));
  Stretch starts;
  if (counter == NO_SYMBOL || load->path != symbol_at(l, counter)->row.inside ||
      !find_row_starts(l, symbol_at(l, counter), &starts))
    return false;
  const Poly *extremes[2];
  inspect_once(l, &starts, extremes);
  *stretch = (Stretch){load->address.base,
                       {extremes[SIDE_LOW], poly_linear(l->scratch, 1, extremes[SIDE_HIGH], -1)},
                       starts.path,
                       load->address.needs};
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    Stretch one = starts;
    one.ends[!side] = one.ends[side];
    const Poly *element[2] = {0};
    inspect(l, &one, (const char *[]){side == SIDE_LOW ? "first_start" : "last_end", NULL}, element);
    Need same = {NEED_FACT, .poly = poly_add(l->scratch, element[SIDE_LOW], -1, extremes[side]),
                 .path = starts.path};
    stretch->needs = need_both(l, stretch->needs, need_new(l, same));
  }
  return !l->has_failed;
}

static void bound_by_inspection(Lifter *l, int id) {
  Symbol *symbol = symbol_at(l, id);
  if (symbol->is_inspected || (symbol->source && symbol->type->size <= 2)) return;
  symbol->is_inspected = true;
  Stretch stretch;
  bool is_row = find_row_starts(l, symbol, &stretch);
  if (!is_row && !find_stretch(l, symbol->source, &stretch) &&
      !find_rows_stretch(l, symbol->source, &stretch))
    return;
  const Poly *extremes[2];
  inspect_once(l, &stretch, extremes);
  symbol_bound(l, id, SIDE_LOW, extremes[SIDE_LOW], 1);
  symbol_bound(l, id, SIDE_HIGH, poly_linear(l->scratch, 1, extremes[SIDE_HIGH], -is_row), 1);
}

static bool may_overlap(const Array *array) { return !array->is_unaliased && !array->is_restrict; }

static bool needs_range(const Lifter *l, const Array *arrays, int own) {
  if (l->around->options->assume_no_alias || !may_overlap(&arrays[own]) || arrays[own].kind == ARRAY_VARIABLE)
    return false;
  for (int a = 0; a < l->array_bases.count; a++)
    if (a != own && may_overlap(&arrays[a]) &&
        (l->array_bases.items[a]->is_written || l->array_bases.items[own]->is_written))
      return true;
  return false;
}

/* The level of the outermost row whose size is a factor of the term, or INT32_MAX. */
static int row_level_of(const Lifter *l, const Term *term) {
  int least = INT32_MAX;
  for (int f = 0; f < term->degree; f++) {
    int level = symbol_at(l, term->factors[f])->row_level;
    if (level && level < least) least = level;
  }
  return least;
}

/* Whether the term moves inside a row that another one picks, so that it must be kept from the next row. */
static bool moves_within_row(const Lifter *l, const Poly *offset, const Term *term) {
  for (int t = 0; t < offset->count && term_is_variant(&offset->terms[t]); t++)
    if (row_level_of(l, &offset->terms[t]) < row_level_of(l, term)) return true;
  return false;
}

void plan_inspections(Lifter *l, Reference *const *references, int count, const Array *arrays) {
  ScannedReferences tested = {0};
  for (int r = 0; r < count; r++) {
    const Value *address = &references[r]->address;
    if (!address->poly) continue;
    bool is_tested = needs_range(l, arrays, address->base->array - 1);
    for (int t = 0; t < address->poly->count && term_is_variant(&address->poly->terms[t]); t++) {
      const Term *term = &address->poly->terms[t];
      if (is_tested || (address->base->is_written && moves_within_row(l, address->poly, term)))
        bound_by_inspection(l, term->factors[0]);
    }
    if (is_tested) PUSH(l->scratch, tested, references[r]);
  }
  plan_scans(l, tested);
}

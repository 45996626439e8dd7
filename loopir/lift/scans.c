#include "loopir/lift/scans.h"

#include "ast/build.h"
#include "ast/print.h"
#include "loopir/lift/rows.h"
#include "loopir/lift/scan_lines.h"

#include <stdlib.h>

enum { LARGEST_FACTOR = 256 }; /* in a condition, whose sums must not leave a long */

typedef struct {
  const Reference *reference;
  const Poly *offset; /* that takes the place of its own, or NULL */
} Outcome;

typedef struct {
  Lifter *lifter;
  LIST(Outcome) outcomes;
} Planner;

typedef struct {
  Planner *planner;
  Lifter *lifter;
  const Path *reached;   /* by the lines so far */
  const Path *tested_on; /* the path of the loop condition that is being written */
  Spellings names;
  Lines lines;
  LIST(const Reference *) steering; /* the loads that decide what else is read */
  int steering_count;               /* of those that another load follows */
  const Node *ends[2];
  const Poly *row; /* if that is all that the scan is after, and has only counters in it */
  const Node *loaded;
  Need *needs;
  bool has_failed;
} Scan;

static const Poly *bounded_offset(Planner *planner, const Reference *reference);

static bool leads_to(const Path *outer, const Path *inner) { return path_common(outer, inner) == outer; }

static bool is_named(const Scan *scan, int id) {
  for (int n = 0; n < scan->names.count; n++)
    if (scan->names.items[n].symbol == id) return true;
  return false;
}

static const Node *name_symbol(Scan *scan, int id, const char *wish) {
  Lifter *l = scan->lifter;
  const Node *name = node_var(l->arena, generate_var(l, wish, type_integer(8, true)));
  PUSH(l->scratch, scan->names, (Spelled){id, name});
  return name;
}

static bool stores_pointers(const Lifter *l) {
  for (int r = 0; r < l->all_references.count; r++) {
    const Reference *reference = l->all_references.items[r];
    if (reference->writes && !base_is_unaliased(reference->address.base) &&
        (reference->type->kind == TYPE_POINTER || reference->type->kind == TYPE_RECORD))
      return true;
  }
  return false;
}

static bool may_change(Lifter *l, const Reference *load) {
  const Base *base = load->address.base;
  const Poly *within = load->address.poly;
  if (base->kind == ARRAY_ANYWHERE || (base->variable && base->variable->is_inside)) return true;
  /* The guard cannot test the tables of a plane's rows before it scans. */
  if (base->row_depth > 1 && stores_pointers(l)) return true;
  if (base->element->kind != TYPE_RECORD || !take_index(l, base->element, &within)) return base->is_written;
  for (const Field *field = base->element->fields; field < base->element->fields + base->element->field_count;
       field++)
    if (poly_constant_term(within) >= field->offset &&
        poly_constant_term(within) < field->offset + field->type->size)
      return table_may_change(l, base, field->offset, field->type->size);
  return base->is_written;
}

static const Node *spell(Scan *scan, const Poly *poly, bool steers);

static const Node *spell_load(Scan *scan, const Reference *load) {
  Lifter *l = scan->lifter;
  const Base *base = load->address.base;
  const Node *start = base->row_depth ? base->row_start : base->node;
  for (int d = 0; d < base->row_depth; d++) {
    const Node *index = spell(scan, d + 1 < base->row_depth ? load->address.plane : load->address.row, true);
    if (!index) return NULL;
    start = node_substitute(l->arena, start, row_counter(l, d)->var, index);
  }
  const Poly *within = load->address.poly;
  if (!spell(scan, within, true)) return NULL;
  const Node *index = spell_poly(l, take_index(l, base->element, &within), &scan->names);
  return spell_part(l, spell_element(l, start, index), within, load->type, &scan->names);
}

static void add_load(Scan *scan, int id, bool steers) {
  Lifter *l = scan->lifter;
  const Reference *load = symbol_at(l, id)->source;
  if (is_named(scan, id)) {
    if (load && steers) PUSH(l->scratch, scan->steering, load);
    return;
  }
  bool is_reached = load && (leads_to(load->path, scan->reached) || load->path == scan->tested_on);
  const Node *value = is_reached && !may_change(l, load) ? spell_load(scan, load) : NULL;
  scan->has_failed |= !value;
  if (!value) return;
  scan->loaded = load->cause;
  scan->steering_count = scan->steering.count;
  if (steers) PUSH(l->scratch, scan->steering, load);
  scan->needs = need_both(l, scan->needs, load->address.needs);
  Line line = {LINE_LOAD, name_symbol(scan, id, "entry"), node_cast(l->arena, type_integer(8, true), value),
               .is_wide = load->size > 4};
  PUSH(l->scratch, scan->lines, line);
}

/* Adds the loads that it takes. */
static const Node *spell(Scan *scan, const Poly *poly, bool steers) {
  scan->has_failed |= !poly || !spend_effort(scan->lifter, 4);
  for (int t = 0; !scan->has_failed && t < poly->count && term_is_variant(&poly->terms[t]); t++)
    add_load(scan, poly->terms[t].factors[0], steers);
  const Node *node = scan->has_failed ? NULL : spell_poly(scan->lifter, poly, &scan->names);
  scan->has_failed |= !node;
  return node;
}

static bool is_small_sum(const Poly *poly) {
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++)
    if (term->degree > 1 ||
        llabs(term->coefficient) > (term->degree ? LARGEST_FACTOR : LARGEST_SCANNED_VALUE))
      return false;
  return true;
}

/* Its true value, which is what a comparison needs. */
static const Node *spell_exactly(Scan *scan, const Poly *poly) {
  Lifter *l = scan->lifter;
  scan->has_failed |= !poly || !is_small_sum(poly);
  for (int t = 0; !scan->has_failed && t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (!term->degree || term_is_variant(term) || symbol_at(l, term->factors[0])->type->size <= 4) continue;
    for (int sign = -1; sign <= 1; sign += 2) {
      const Poly *value = poly_linear(l->scratch, sign, poly_symbol(l->scratch, term->factors[0]), 0);
      scan->has_failed |= !demand_at_least(l, value, -LARGEST_SCANNED_VALUE, &scan->needs);
    }
  }
  const Node *node = spell(scan, poly, true);
  for (Line *line = scan->lines.items; node && line < scan->lines.items + scan->lines.count; line++)
    if (line->is_wide && node_mentions(node, line->name->var)) line->kind = LINE_CHECKED_LOAD;
  return node ? node : build_int(l->arena, 0);
}

/* `poly >= 0`, with its negative terms on the left. */
static const Node *spell_test(Scan *scan, const Poly *poly) {
  Lifter *l = scan->lifter;
  bool is_strict = poly_constant_term(poly) < 0;
  const Poly *all = poly_linear(l->scratch, 1, poly, is_strict), *lesser = poly_constant(l->scratch, 0);
  for (const Term *term = all->terms; term < all->terms + all->count; term++)
    if (term->coefficient < 0) lesser = poly_add(l->scratch, lesser, -1, poly_term(l->scratch, term));
  const Node *left = spell_exactly(scan, lesser);
  return build_binary(l->arena, is_strict ? OP_LT : OP_LE, left,
                      spell_exactly(scan, poly_add(l->scratch, all, 1, lesser)));
}

/* The test that the scan does not yet know of the row, or NULL where it is not yet at one. */
static const Node *is_new_row(Scan *scan) {
  Arena *arena = scan->lifter->arena;
  const Node *row = scan->row ? spell_poly(scan->lifter, scan->row, &scan->names) : NULL;
  if (!row) return NULL;
  return build_binary(arena, OP_LOGICAL_OR, build_binary(arena, OP_LT, row, scan->ends[SIDE_LOW]),
                      build_binary(arena, OP_GT, row, scan->ends[SIDE_HIGH]));
}

/* Where nothing further is read, the first and the last iteration give the extremes. */
static void add_loop(Scan *scan, int id, bool takes_ends) {
  Lifter *l = scan->lifter;
  const Course *course = symbol_at(l, id)->course;
  Line line = {LINE_FOR, .value = spell_exactly(scan, course->first)};
  scan->tested_on = course->tested_on;
  for (int c = 0; c < course->limits.count; c++)
    spell(scan, poly_substitute(l->scratch, course->limits.items[c], id, poly_constant(l->scratch, 0)), true);
  scan->tested_on = NULL;
  line.condition = is_new_row(scan);
  line.name = name_symbol(scan, id, "at");
  for (int c = 0; c < course->limits.count; c++)
    line.condition = build_and(l->arena, line.condition, spell_test(scan, course->limits.items[c]));
  line.step = build_unary(l->arena, course->is_downward ? OP_POST_DECREMENT : OP_POST_INCREMENT, line.name);
  if (takes_ends && !course->is_downward && course->limits.count == 1 &&
      poly_coefficient(course->limits.items[0], id) == -1) {
    const Node *rest = spell_exactly(scan, course->limits.items[0]), *one = build_int(l->arena, 1);
    const Node *jump = build_conditional(l->arena, build_binary(l->arena, OP_GT, rest, one), rest, one);
    line.step = build_assign(l->arena, OP_ADD, line.name, jump);
  }
  PUSH(l->scratch, scan->lines, line);
  scan->reached = course->inside;
}

static void add_condition(Scan *scan, const Poly *constraint) {
  Line line = {LINE_IF, .condition = spell_test(scan, constraint)};
  PUSH(scan->lifter->scratch, scan->lines, line);
}

typedef struct {
  Scan *scan;
  const SourceTest *test;
} Respelling;

/* A variable that the nest assigns is known to the scan only by its value. */
static const Node *respell(const Node *node, void *context) {
  Scan *scan = ((Respelling *)context)->scan;
  Lifter *l = scan->lifter;
  scan->has_failed |= node->kind == NODE_TEXT || (node->is_symbolic && names_size(node));
  if (node->kind != NODE_VAR) return NULL;
  const Variable *variable = variable_of(l, node->var);
  if (!variable->is_inside && !variable->is_local && !variable->write_count) return node;
  const Slot *slot = slot_of(&((Respelling *)context)->test->state, variable);
  const Node *value = slot && is_integer(node->type) ? spell(scan, slot->value.poly, true) : NULL;
  scan->has_failed |= !value || node->macro;
  if (!value) return node;
  scan->needs = need_both(l, scan->needs, slot->value.needs);
  return spell_cast(l, type_integer((int)node->type->size, node->type->is_signed), value);
}

/* A condition that is not understood is evaluated as the source has it. */
static void add_source_test(Scan *scan, const SourceTest *test) {
  Lifter *l = scan->lifter;
  const Node *condition = node_rewrite(l->arena, test->node, respell, &(Respelling){scan, test});
  scan->steering_count = scan->steering.count;
  for (int r = 0; r < test->load_count && !scan->has_failed; r++) {
    const Reference *load = test->loads[r];
    const Value *address = &load->address;
    scan->has_failed |= may_change(l, load) || !is_affine(l, address->poly) ||
                        (address->row && !is_affine(l, address->row)) ||
                        (address->plane && !is_affine(l, address->plane));
    scan->loaded = load->cause;
    PUSH(l->scratch, scan->steering, load);
    if (!leads_to(load->path, scan->reached)) scan->steering_count = scan->steering.count;
  }
  scan->has_failed |= !node_print(l->arena, l->unit, condition);
  Line line = {LINE_IF, .condition = test->holds ? condition : build_unary(l->arena, OP_NOT, condition)};
  PUSH(l->scratch, scan->lines, line);
}

/* The counter of the loop whose header ends with this path, or NO_SYMBOL. */
static int loop_entered_by(const Lifter *l, const Path *path) {
  for (int v = l->variants.count - 1; v >= 0; v--)
    if (l->variants.items[v]->course && l->variants.items[v]->course->inside == path)
      return FIRST_VARIANT + v;
  return NO_SYMBOL;
}

static bool is_of_loads(const Scan *scan, const Poly *constraint) {
  for (int t = 0; constraint && t < constraint->count && term_is_variant(&constraint->terms[t]); t++) {
    int id = constraint->terms[t].factors[0];
    if (!symbol_at(scan->lifter, id)->source && !is_named(scan, id)) return false;
  }
  return constraint != NULL;
}

static void reach(Scan *scan, const Path *path, int last_counter) {
  if (!path->parent || scan->has_failed) return;
  int counter = loop_entered_by(scan->lifter, path);
  reach(scan, counter == NO_SYMBOL ? path->parent : symbol_at(scan->lifter, counter)->course->outside,
        last_counter);
  if (counter != NO_SYMBOL)
    add_loop(scan, counter, counter == last_counter);
  else if (path->test && scan->row && !is_of_loads(scan, path->constraint))
    add_source_test(scan, path->test);
  else if (!path->is_implied && path->constraint)
    add_condition(scan, path->constraint);
  else
    scan->has_failed |= !path->is_implied;
  scan->reached = path;
}

/* A test such as `if (next >= 0)` keeps a mark for "none" out of the range. */
static void add_further_conditions(Scan *scan, const Path *path) {
  for (; path && path != scan->reached; path = path->parent) {
    const Poly *constraint = path->is_implied ? NULL : path->constraint;
    bool is_known = constraint && !poly_is_invariant(constraint) && is_small_sum(constraint);
    for (int t = 0; is_known && t < constraint->count && term_is_variant(&constraint->terms[t]); t++)
      is_known = is_named(scan, constraint->terms[t].factors[0]);
    if (is_known) add_condition(scan, constraint);
  }
}

/* The sum of the inspected parameters that bound the steering loads; NULL if one of those has no bounds. */
static const Poly *prerequisites(Scan *scan, Bits *arrays) {
  Lifter *l = scan->lifter;
  const Poly *sum = poly_constant(l->scratch, 0);
  for (int s = 0; s < scan->steering_count; s++) {
    const Reference *load = scan->steering.items[s];
    const Base *base = load->address.base;
    if (base_is_unaliased(base)) continue;
    if (base->kind == ARRAY_ROWS || !base->array || base->array > 64) return NULL;
    *arrays |= bit(base->array - 1);
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
      const Poly *end = bound_of(l, bounded_offset(scan->planner, load), side, load->path, load->depth);
      if (!end) return NULL;
      for (const Term *term = end->terms; term < end->terms + end->count; term++)
        for (int f = 0; f < term->degree; f++)
          if (symbol_at(l, term->factors[f])->inspection.element && !poly_mentions(sum, term->factors[f]))
            sum = poly_add(l->scratch, sum, 1, poly_symbol(l->scratch, term->factors[f]));
    }
  }
  return sum;
}

/* A symbol that lies between the results of the scan, or NO_SYMBOL. */
static int finish_scan(Scan *scan, const Node *value) {
  Lifter *l = scan->lifter;
  Inspection inspection = {.loaded = scan->loaded};
  const Poly *earlier = prerequisites(scan, &inspection.steering);
  if (!earlier) return NO_SYMBOL;
  const Type *wide = type_integer(8, true);
  const Node *const *ends = scan->ends;
  inspection.counter = ends[SIDE_LOW]->var;
  inspection.scan = write_scan(l->arena, scan->lines, scan->names, value, ends);
  int between = symbol_new(l, NULL);
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    const char *wish = side == SIDE_LOW ? "least_index" : "greatest_index";
    int id =
        symbol_for(l, &(Value){.node = node_var(l->arena, generate_var(l, wish, wide)), .is_risky = true});
    if (id == NO_SYMBOL) return NO_SYMBOL;
    Symbol *symbol = symbol_at(l, id);
    symbol->needs = scan->needs;
    symbol->inspection = inspection;
    symbol->inspection.is_greatest = side == SIDE_HIGH;
    symbol->inspection.element = ends[side];
    symbol->inspected[SIDE_LOW] = symbol->inspected[SIDE_HIGH] = earlier;
    symbol_bound(l, between, side, poly_symbol(l->scratch, id), 1);
  }
  return between;
}

/* The terms of the offset that come from loads and from loops with loaded bounds, and where all are known. */
static const Poly *data_part(Lifter *l, const Reference *reference, const Path **path) {
  const Poly *offset = reference->address.poly, *part = poly_constant(l->scratch, 0);
  for (int t = 0; t < offset->count && term_is_variant(&offset->terms[t]); t++) {
    const Symbol *symbol = symbol_at(l, offset->terms[t].factors[0]);
    const Path *own = symbol->source ? symbol->source->path : symbol->course ? symbol->course->inside : NULL;
    if (!own || symbol->depth >= 0 || !leads_to(own, reference->path)) continue;
    part = poly_add(l->scratch, part, 1, poly_term(l->scratch, &offset->terms[t]));
    if (!*path || leads_to(*path, own)) *path = own;
  }
  return part;
}

static Scan scan_new(Planner *planner, const Reference *reference) {
  Lifter *l = planner->lifter;
  Scan scan = {planner, l, reference->path,
               .needs = need_both(l, reference->path->needs, reference->address.needs)};
  while (scan.reached->parent) scan.reached = scan.reached->parent;
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
    scan.ends[side] =
        node_var(l->arena, generate_var(l, side == SIDE_LOW ? "low" : "high", type_integer(8, true)));
  return scan;
}

static const Poly *scan_offset(Planner *planner, const Reference *reference) {
  Lifter *l = planner->lifter;
  const Path *path = NULL;
  const Poly *part = data_part(l, reference, &path);
  if (!part || !path) return NULL;
  /* A stride stays outside, where it makes a dimension. */
  const Poly *index = part->count == 1 ? poly_symbol(l->scratch, poly_newest(part))
                                       : poly_divide(l->scratch, part, poly_content(part)),
             *unit = poly_constant(l->scratch, poly_content(part)), *zero;
  if (part->count == 1 && !poly_split(l->scratch, part, poly_newest(part), &unit, &zero)) return NULL;
  Scan scan = scan_new(planner, reference);
  bool ends_with_loop = loop_entered_by(l, path) == poly_newest(index);
  reach(&scan, path, ends_with_loop ? poly_newest(index) : NO_SYMBOL);
  const Node *value = spell(&scan, index, false);
  if (value && !ends_with_loop) add_further_conditions(&scan, reference->path);
  int between = scan.has_failed || !scan.loaded ? NO_SYMBOL : finish_scan(&scan, value);
  if (between == NO_SYMBOL) return NULL;
  return poly_add(l->scratch, poly_add(l->scratch, reference->address.poly, -1, part), 1,
                  poly_multiply(l->scratch, unit, poly_symbol(l->scratch, between)));
}

static bool has_bounds(Lifter *l, const Reference *reference, const Poly *offset) {
  return bound_of(l, offset, SIDE_LOW, reference->path, reference->depth) &&
         bound_of(l, offset, SIDE_HIGH, reference->path, reference->depth);
}

/* NULL if there is none with bounds. */
static const Poly *bounded_offset(Planner *planner, const Reference *reference) {
  Lifter *l = planner->lifter;
  for (const Outcome *known = planner->outcomes.items;
       known && known < planner->outcomes.items + planner->outcomes.count; known++)
    if (known->reference->path == reference->path &&
        poly_equal(known->reference->address.poly, reference->address.poly))
      return known->offset;
  const Poly *offset = reference->address.poly;
  if (has_bounds(l, reference, offset)) return offset;
  int evaluated = l->evaluated.count, index = planner->outcomes.count;
  PUSH(l->scratch, planner->outcomes, (Outcome){reference});
  offset = scan_offset(planner, reference);
  if (!offset) l->evaluated.count = evaluated;
  return planner->outcomes.items[index].offset = offset;
}

void plan_scans(Lifter *l, ScannedReferences references) {
  Planner planner = {l};
  const Poly **offsets = NEW_ARRAY(l->scratch, const Poly *, references.count);
  for (int r = 0; r < references.count && l->unit->long_bytes == 8; r++)
    offsets[r] = bounded_offset(&planner, references.items[r]);
  /* Only now, since a scan spells its loads by their true offsets. */
  for (int r = 0; r < references.count; r++)
    if (offsets[r]) references.items[r]->address.poly = offsets[r];
  number_evaluated(l);
}

bool scan_rows(Lifter *l, const Reference *load, const Poly *row, const Poly *ends[2]) {
  if (l->unit->long_bytes < 8) return false;
  Planner planner = {l};
  Scan scan = scan_new(&planner, load);
  scan.row = row;
  int evaluated = l->evaluated.count;
  reach(&scan, load->path, NO_SYMBOL);
  const Node *value = spell(&scan, row, false);
  int between = scan.has_failed || !scan.loaded ? NO_SYMBOL : finish_scan(&scan, value);
  /* No offset is replaced here, so the loads that steer it must have their bounds already. */
  if (between == NO_SYMBOL || planner.outcomes.count) {
    l->evaluated.count = evaluated;
    return false;
  }
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
    ends[side] = symbol_at(l, between)->bounds[side][0].poly;
  return true;
}

/* Rows within one array, whose starts come from a table, as in `a[start[i] + j]`, or from a formula, as in
   the packed triangle `a[i * (i + 1) / 2 + j]`. The guard shows that they do not run into each other. */
#include "loopir/lift/places.h"
#include "loopir/lift/rows.h"

/* The one counter that all varying symbols in `poly` follow from, or NO_SYMBOL. */
static int only_counter(const Lifter *l, const Poly *poly, int counter) {
  for (int t = 0; poly && t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    int id = poly->terms[t].factors[0];
    const Symbol *symbol = symbol_at(l, id);
    int own = symbol->formula ? symbol->formula_counter : symbol->depth >= 0 ? id : NO_SYMBOL;
    if (own == NO_SYMBOL || (counter != NO_SYMBOL && own != counter)) return NO_SYMBOL;
    counter = own;
  }
  return poly ? counter : NO_SYMBOL;
}

static bool has_formula(const Lifter *l, const Poly *poly) {
  for (int t = 0; t < poly->count && term_is_variant(&poly->terms[t]); t++)
    if (symbol_at(l, poly->terms[t].factors[0])->formula) return true;
  return false;
}

static const Node *spell_by_row(Lifter *l, const Poly *poly) {
  Spellings names = {0};
  for (int t = 0; poly && t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    int id = poly->terms[t].factors[0];
    const Symbol *symbol = symbol_at(l, id);
    PUSH(l->scratch, names, (Spelled){id, symbol->formula ? symbol->formula : row_counter(l, 0)});
  }
  return spell_poly(l, poly, &names);
}

/* The formula computes in the original's type, so it wraps where that does. */
void note_formula(Lifter *l, Op op, const Value *operands, const Type *type, Value *result) {
  const Poly *left = operands[0].poly, *right = operands[1].poly;
  int counter = only_counter(l, left, NO_SYMBOL);
  if (l->rehearsals || counter == NO_SYMBOL || only_counter(l, right, counter) != counter || type->size < 4)
    return;
  bool is_product = op == OP_MUL && !result->poly && !poly_is_invariant(right);
  bool is_quotient = (op == OP_DIV || op == OP_SHR) && poly_as_symbol(result->poly) > poly_newest(left) &&
                     has_formula(l, left) && poly_is_constant(right) && poly_constant_term(right) > 0;
  if (!is_product && !is_quotient) return;
  /* Only a formula that comes to be used may demand anything of the guard. */
  int evaluated = l->evaluated.count;
  const Node *a = spell_by_row(l, left), *b = spell_by_row(l, right);
  l->evaluated.count = evaluated;
  if (!a || !b) return;
  const Type *own = type_integer((int)type->size, type->is_signed && !is_product);
  const Node *formula = node_binary(l->arena, op, own, spell_cast(l, own, a), spell_cast(l, own, b));
  if (is_product)
    *result = (Value){.poly = poly_symbol(l->scratch, symbol_new(l, type)), .needs = result->needs};
  result->needs = need_both(l, result->needs, need_both(l, operands[0].needs, operands[1].needs));
  Symbol *symbol = symbol_at(l, poly_as_symbol(result->poly));
  symbol->formula = node_cast(l->arena, type_integer((int)type->size, type->is_signed), formula);
  symbol->formula_counter = counter;
  symbol->formula_operands[0] = left;
  symbol->formula_operands[1] = right;
}

static void evaluate_operands(Lifter *l, const Poly *poly) {
  PUSH(l->scratch, l->evaluated, poly);
  for (int t = 0; t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    const Symbol *symbol = symbol_at(l, poly->terms[t].factors[0]);
    for (int k = 0; symbol->formula && k < 2; k++) evaluate_operands(l, symbol->formula_operands[k]);
  }
}

/* One reference as a place in a row. */
typedef struct {
  const Poly *start, *row, *within; /* the first and the last are in bytes */
  const Node *index;                /* of the row's first element, by row_counter */
  const Reference *load;            /* of the offset, if it comes from a table */
} Cut;

static const Poly *in_elements(Lifter *l, const Base *base, const Poly *bytes) {
  const Poly *index = take_index(l, base->element, &bytes);
  return index && !bytes->count ? index : NULL;
}

/* With the formula go the terms such as `n * i`, which also lead to the row's start. */
static Cut cut_at_formula(Lifter *l, const Reference *reference, int counter) {
  const Poly *offset = reference->address.poly, *start = poly_constant(l->scratch, 0);
  for (const Term *term = offset->terms; term < offset->terms + offset->count; term++) {
    const Symbol *symbol = term_is_variant(term) ? symbol_at(l, term->factors[0]) : NULL;
    if (symbol && (symbol->formula ? symbol->formula_counter == counter
                                   : term->factors[0] == counter && term->degree > 1))
      start = poly_add(l->scratch, start, 1, poly_term(l->scratch, term));
  }
  return (Cut){start, poly_symbol(l->scratch, counter),
               .index = spell_by_row(l, in_elements(l, reference->address.base, start))};
}

static Cut cut_at_offset(Lifter *l, const Reference *reference, int offset) {
  const Reference *load = symbol_at(l, offset)->source;
  const Base *table = load->address.base;
  const Poly *within = load->address.poly, *slope, *rest;
  if (table->kind > ARRAY_VARIABLE || (table->variable && table->variable->is_inside) ||
      table->element->kind == TYPE_ARRAY || !load->path->is_exact ||
      !poly_split(l->scratch, reference->address.poly, offset, &slope, &rest))
    return (Cut){0};
  const Poly *row = take_index(l, table->element, &within);
  if (!is_affine(l, row) || poly_is_invariant(row) || !poly_is_constant(within) ||
      table_may_change(l, table, poly_constant_term(within), load->size))
    return (Cut){0};
  Spelled name = {offset,
                  spell_part(l, spell_element(l, table->node, row_counter(l, 0)), within, load->type, NULL)};
  const Poly *start = poly_add(l->scratch, reference->address.poly, -1, rest);
  return (Cut){start, row, .load = load,
               .index =
                   spell_poly(l, in_elements(l, reference->address.base, start), &(Spellings){&name, 1})};
}

static Cut cut_reference(Lifter *l, const Reference *reference) {
  const Poly *offset = reference->address.poly;
  Cut cut = {0};
  for (int t = 0; !cut.index && t < offset->count && term_is_variant(&offset->terms[t]); t++) {
    int id = offset->terms[t].factors[0];
    const Symbol *symbol = symbol_at(l, id);
    if (symbol->formula && symbol_at(l, symbol->formula_counter)->depth >= 0)
      cut = cut_at_formula(l, reference, symbol->formula_counter);
    else if (symbol->source && reference->address.base->is_written)
      cut = cut_at_offset(l, reference, id);
  }
  if (!cut.index) return cut;
  cut.within = poly_add(l->scratch, offset, -1, cut.start);
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
    if (!bound_of(l, cut.within, side, reference->path, reference->depth)) return (Cut){0};
  return cut;
}

/* Without one, the guard's look at each row would cost more than the nest. */
static bool has_inner_loop(const Lifter *l, const Poly *row) {
  int depth = symbol_at(l, poly_newest(row))->depth;
  for (int s = 0; s < l->raw_statements.count; s++) {
    const RawStatement *raw = l->raw_statements.items[s];
    if (raw->path->depth > depth + 1 || has_node(raw->statement.body, node_is_loop)) return true;
  }
  return false;
}

/* Sums into `h[bin[i]]` or `c[row[k] * n + j]` mostly meet, and would fail the guard on every call. */
static bool seems_apart(Lifter *l, const Reference *store, const Cut *cut) {
  const Poly *index = in_elements(l, store->address.base, cut->start);
  bool is_run = poly_as_symbol(index) != NO_SYMBOL && !poly_is_invariant(cut->within) &&
                store->address.base->element->kind != TYPE_ARRAY;
  bool is_read = store->reads;
  for (int r = 0; r < l->all_references.count; r++) {
    const Reference *other = l->all_references.items[r];
    is_read |= other->reads && other->address.base == store->address.base;
  }
  return has_inner_loop(l, cut->row) && (!is_read || (is_run && !is_integer(store->type)));
}

typedef LIST(Cut) Cuts;

/* One for each reference to the array, or none. */
static Cuts cut_array(Lifter *l, const Base *base) {
  Cuts cuts = {0};
  for (int r = 0; r < l->all_references.count; r++) {
    const Reference *reference = l->all_references.items[r];
    if (reference->address.base != base) continue;
    Cut cut = cut_reference(l, reference);
    if (!cut.index || (cuts.count && !node_equal(cut.index, cuts.items[0].index)) ||
        (cut.load && reference->writes && !seems_apart(l, reference, &cut)))
      return (Cuts){0};
    PUSH(l->scratch, cuts, cut);
  }
  return cuts;
}

static void turn_into_rows(Lifter *l, Base *base, Cuts cuts) {
  Base *table = cuts.items[0].load ? cuts.items[0].load->address.base : NULL;
  Base *rows =
      COPY(l->scratch, Base,
           (&(Base){ARRAY_ROWS, .symbol = NO_SYMBOL, .node = base->node, .element = base->element,
                    .table = table, .cut_from = base, .row_depth = 1, .is_written = base->is_written}));
  rows->row_start = node_binary(l->arena, OP_ADD, base->node->type, base->node, cuts.items[0].index);
  if (table) table->holds_offsets = true;
  const Cut *cut = cuts.items;
  for (int r = 0; r < l->all_references.count; r++) {
    Value *address = &l->all_references.items[r]->address;
    if (address->base != base) continue;
    evaluate_operands(l, cut->start);
    if (cut->load) address->needs = need_both(l, address->needs, cut->load->address.needs);
    *address = (Value){cut->within, rows, cut->row, .needs = address->needs, .is_loose = address->is_loose};
    cut++;
  }
}

void find_computed_rows(Lifter *l) {
  /* That option drops the test of rows, but promises nothing about the places within one array. */
  if (l->around->options->assume_no_alias) return;
  for (int r = 0; r < l->all_references.count && !l->has_failed; r++) {
    Base *base = l->all_references.items[r]->address.base;
    if (base->kind > ARRAY_VARIABLE || base->is_tried_as_rows || base->rows || base->holds_offsets ||
        base_is_unaliased(base) || (base->variable && base->variable->is_inside))
      continue;
    base->is_tried_as_rows = true;
    int evaluated = l->evaluated.count;
    Cuts cuts = cut_array(l, base);
    l->evaluated.count = evaluated;
    if (cuts.count) turn_into_rows(l, base, cuts);
  }
}

#include "loopir/lift/places.h"

#include <stdlib.h>

static const Node *spelling_of(const Spellings *names, int symbol) {
  for (int n = 0; names && n < names->count; n++)
    if (names->items[n].symbol == symbol) return names->items[n].node;
  return NULL;
}

const Node *spell_cast(Lifter *l, const Type *type, const Node *node) {
  while (node->kind == NODE_CAST && !span_exists(node->where) && node->type->size >= type->size &&
         is_integer(node->type) && is_integer(node->kids[0]->type))
    node = node->kids[0];
  bool is_generated = node->kind == NODE_INTEGER && !span_exists(node->where) && !node->name;
  if (is_generated && node->value >= 0 && node->value <= INT32_MAX)
    return node_integer(l->arena, type, node->value);
  return node_cast(l->arena, type, node);
}

/* Whether a `long` holds every partial sum. Generated counters and loaded values stay far below 2^40. */
static bool is_plain_sum(const Lifter *l, const Poly *poly) {
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    if (term->degree > 1 || llabs(term->coefficient) > (1 << 16)) return false;
    const Type *type = term->degree ? symbol_at(l, term->factors[0])->type : NULL;
    if (type && type->size > 4) return false;
  }
  return true;
}

static const Node *spell_term(Lifter *l, const Term *term, const Type *type, const Spellings *names) {
  const Node *product = NULL;
  if (llabs(term->coefficient) != 1 || !term->degree)
    product = node_integer(l->arena, type, llabs(term->coefficient));
  for (int f = term->degree - 1; f >= 0; f--) {
    int id = term->factors[f];
    const Node *factor = id < FIRST_VARIANT ? symbol_at(l, id)->node : spelling_of(names, id);
    if (!factor) return NULL;
    factor = spell_cast(l, type, factor);
    product = product ? node_binary(l->arena, OP_MUL, type, product, factor) : factor;
  }
  return product;
}

const Node *spell_poly(Lifter *l, const Poly *poly, const Spellings *names) {
  if (!poly || l->unit->long_bytes < 8) return NULL;
  const Type *wide = type_integer(8, true);
  if (poly_is_constant(poly)) return express_wide(l, poly);
  const Type *type =
      poly_as_symbol(poly) != NO_SYMBOL || is_plain_sum(l, poly) ? wide : type_integer(8, false);
  const Node *sum = NULL;
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    const Node *part = spell_term(l, term, type, names);
    if (!part) return NULL;
    if (sum)
      sum = node_binary(l->arena, term->coefficient < 0 ? OP_SUB : OP_ADD, type, sum, part);
    else
      sum = term->coefficient < 0 ? node_unary(l->arena, OP_NEGATE, type, part) : part;
  }
  PUSH(l->scratch, l->evaluated, poly);
  return spell_cast(l, wide, sum);
}

/* The parameter that stands for the size of a row of this type in `offset`, or NO_SYMBOL. */
static int row_size_in(const Lifter *l, const Poly *offset, const Type *row) {
  int found = NO_SYMBOL;
  for (const Term *term = offset->terms; term < offset->terms + offset->count; term++)
    for (int f = 0; f < term->degree; f++) {
      const Symbol *symbol = symbol_at(l, term->factors[f]);
      if (symbol->row_level && symbol->node->value == row->size &&
          (found == NO_SYMBOL || symbol->row_level < symbol_at(l, found)->row_level))
        found = term->factors[f];
    }
  return found;
}

const Poly *take_index(Lifter *l, const Type *type, const Poly **offset) {
  const Poly *all = *offset, *index = poly_constant(l->scratch, 0);
  if (!all || !type->size) return NULL;
  int row_size = type->kind == TYPE_ARRAY ? row_size_in(l, all, type) : NO_SYMBOL;
  if (row_size != NO_SYMBOL) return poly_split(l->scratch, all, row_size, &index, offset) ? index : NULL;
  for (const Term *term = all->terms; term < all->terms + all->count; term++) {
    Term part = *term;
    if (term->degree && term->coefficient % type->size) continue;
    part.coefficient = floor_quotient(term->coefficient, type->size);
    if (part.coefficient) index = poly_add(l->scratch, index, 1, poly_term(l->scratch, &part));
  }
  *offset = poly_add(l->scratch, all, -type->size, index);
  return *offset ? index : NULL;
}

const Node *spell_element(Lifter *l, const Node *pointer, const Node *index) {
  if (!pointer || !index) return NULL;
  return node_new(l->arena, NODE_INDEX, pointer->type->element, (const Node *[]){pointer, index}, 2);
}

const Node *spell_part(Lifter *l, const Node *whole, const Poly *offset, const Type *type,
                       const Spellings *names) {
  if (!whole || !offset) return NULL;
  const Type *own = whole->type;
  if (own->kind == TYPE_ARRAY) {
    const Node *index = spell_poly(l, take_index(l, own->element, &offset), names);
    return spell_part(l, spell_element(l, whole, index), offset, type, names);
  }
  if (own->kind != TYPE_RECORD) return !offset->count && type_equal(own, type) ? whole : NULL;
  int64_t start = poly_constant_term(offset);
  for (const Field *field = own->fields; !own->is_union && field < own->fields + own->field_count; field++) {
    if (field->is_bit_field || !field->name[0] || start < field->offset ||
        start >= field->offset + field->type->size)
      continue;
    Node *member = node_new(l->arena, NODE_MEMBER, field->type, &whole, 1);
    member->field = field;
    return spell_part(l, member, poly_linear(l->scratch, 1, offset, -field->offset), type, names);
  }
  return NULL;
}

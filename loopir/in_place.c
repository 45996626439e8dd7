#include "loopir/in_place.h"

#include "ast/node.h"
#include "ast/parts.h"
#include "loopir/access_pair.h"

#include <string.h>

static bool polynomials_equal(const Polynomial *a, const Polynomial *b) {
  for (int t = 0; t < a->term_count && t < b->term_count; t++) {
    const Monomial *x = &a->terms[t], *y = &b->terms[t];
    if (x->coefficient != y->coefficient || x->degree != y->degree ||
        memcmp(x->factors, y->factors, (size_t)x->degree) != 0)
      return false;
  }
  return a->term_count == b->term_count;
}

/* Whether a pointer variable alone tells where its elements lie: `a[i]`, or `a[plane][row][i]` through
 * tables. */
static bool follows_from_base(const Array *array) {
  if ((array->kind != ARRAY_MEMORY && array->kind != ARRAY_ROWS) || array->is_temporary ||
      array->is_restrict || array->is_unaliased)
    return false;
  const Node *base = node_without_conversions(array->base.expression);
  if (base->kind != NODE_VAR || base->type->kind != TYPE_POINTER || array->base.evaluated_in) return false;
  if (!array->rows) return true;
  const Node *start = node_without_conversions(array->rows->start);
  for (int d = array->rows->depth - 1; d >= 0; d--) {
    if (start->kind != NODE_INDEX ||
        node_without_conversions(start->kids[1])->var != array->rows->counters[d])
      return false;
    start = node_without_conversions(start->kids[0]);
  }
  return node_equal(start, base);
}

static bool lie_alike(const Array *a, const Array *b) {
  if (!follows_from_base(a) || !follows_from_base(b) || a->dimension_count != b->dimension_count ||
      array_row_depth(a) != array_row_depth(b))
    return false;
  for (int d = 0; d < a->dimension_count; d++)
    if (!polynomials_equal(&a->strides[d], &b->strides[d])) return false;
  return true;
}

/* The store of a statement `target = value;`, if `read` is a part of that value. */
static const Access *store_after(const Statement *statement, const Access *read) {
  const Node *body = statement->body;
  const Node *store = body->kind == NODE_EXPRESSION ? node_without_parens(body->kids[0]) : NULL;
  if (!store || store->kind != NODE_ASSIGN || statement->interior ||
      !node_has_part(store->kids[1], read->in_callee ? read->cause : read->node))
    return NULL;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    if (a->writes && a->node && node_without_parens(a->node) == node_without_parens(store->kids[0])) return a;
  return NULL;
}

/* Whether both have the same exact subscripts, and other ones in each instance. */
static bool share_own_element(const Region *region, const Statement *statement, const Access *read,
                              const Access *store) {
  Bits alone = 0;
  if (read->type->size != store->type->size || store->shifted || !access_is_exact(region, read) ||
      !access_is_exact(region, store))
    return false;
  for (int d = 0; d < region->arrays[store->array].dimension_count; d++) {
    const Affine *subscript = &store->subscripts[d].low;
    if (!affine_equal(subscript, &read->subscripts[d].low)) return false;
    if (bits_count(affine_counters(subscript)) == 1) alone |= affine_counters(subscript);
  }
  return alone == bits_below(statement->domain.depth);
}

static bool has_rival(const Region *region, const Statement *own, const Access *store) {
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *a = s->accesses; a < s->accesses + s->access_count; a++)
      if (a->array == store->array && a->writes && (s != own || a != store) &&
          !accesses_are_apart(region, a, store))
        return true;
  return false;
}

static const Array *find_place(const Region *region, const Array *array) {
  const Array *place = NULL;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *read = s->accesses; read < s->accesses + s->access_count; read++) {
      if (&region->arrays[read->array] != array) continue;
      const Access *store = read->writes ? NULL : store_after(s, read);
      if (!store || (place && place != &region->arrays[store->array])) return NULL;
      place = &region->arrays[store->array];
      if (place == array || !lie_alike(array, place) || !share_own_element(region, s, read, store) ||
          has_rival(region, s, store))
        return NULL;
    }
  return place;
}

const Array *arrays_with_places(Arena *arena, const Region *region) {
  Array *arrays = COPY_ARRAY(arena, Array, region->arrays, region->array_count);
  for (int a = 0; a < region->array_count; a++) {
    const Array *place = find_place(region, &region->arrays[a]);
    arrays[a].in_place_of = place ? place->base.expression : NULL;
  }
  return arrays;
}

const Array *array_in_place_of(const Region *region, const Array *array) {
  const Array *place = array->in_place_of ? find_place(region, array) : NULL;
  return place && place->base.expression == array->in_place_of ? place : NULL;
}

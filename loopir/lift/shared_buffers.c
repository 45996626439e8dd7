#include "loopir/lift/shared_buffers.h"

#include "ast/flow/availability.h"

/* A pointer's likely value: `offset` elements, which may be NULL for none, after or before `start`. */
typedef struct {
  const Node *start, *offset;
  int sign;
} Origin;

static const Node *likely_value(const Lifter *l, const Var *pointer) {
  const Region *place = l->around->replaced ? l->around->replaced : l->place;
  const Node *value = flow_likely_value(place->function->body, place->roots[0], pointer);
  return value ? node_without_conversions(value) : NULL;
}

static Origin origin_of(const Lifter *l, const Var *pointer) {
  const Node *value = likely_value(l, pointer);
  if (value && value->op == OP_ADDRESS && node_without_parens(value->kids[0])->kind == NODE_INDEX) {
    const Node *element = node_without_parens(value->kids[0]);
    return (Origin){node_without_conversions(element->kids[0]), element->kids[1], 1};
  }
  if (!value || value->kind != NODE_BINARY || (value->op != OP_ADD && value->op != OP_SUB))
    return (Origin){value, NULL, 1};
  int side = value->kids[0]->type->kind != TYPE_POINTER;
  return (Origin){node_without_conversions(value->kids[side]), value->kids[!side],
                  value->op == OP_ADD ? 1 : -1};
}

static Variable *variable_in_region(const Lifter *l, const Var *original) {
  for (int v = 0; v < l->variable_list.count; v++) {
    Variable *variable = l->variable_list.items[v];
    if (variable->original == original && !variable->is_inside && !variable->is_local)
      return variable_is_followed(variable) ? variable : NULL;
  }
  return NULL;
}

static bool is_named_in_region(const Lifter *l, const Var *var) {
  for (int r = 0; r < l->place->root_count; r++)
    if (node_mentions(l->place->roots[r], var)) return true;
  return false;
}

/* Whether the guard can compute it again, to the same value and without a trap. */
static bool is_plain_offset(const Lifter *l, const Node *node) {
  if (!is_integer(node->type) || node->is_macro_fragment) return false;
  if (node->kind == NODE_VAR)
    return is_named_in_region(l, node->var) && variable_in_region(l, node->var) &&
           !variable_in_region(l, node->var)->write_count;
  for (int k = 0; k < node->kid_count; k++)
    if (!is_plain_offset(l, node->kids[k])) return false;
  return node->kind == NODE_INTEGER || node->kind == NODE_PAREN || node->kind == NODE_CAST ||
         (node->kind == NODE_BINARY && node->op <= OP_MUL);
}

/* Whether `pointer` was set at the offset of its origin from `anchor`, or from what that was set to. */
static bool may_anchor(const Lifter *l, const Variable *anchor, const Variable *pointer) {
  const Type *element = pointer->var->type->element;
  Origin origin = origin_of(l, pointer->original);
  if (anchor == pointer || !origin.start || !type_equal(anchor->var->type->element, element) ||
      element->kind == TYPE_ARRAY || !element->size || (origin.offset && !is_plain_offset(l, origin.offset)))
    return false;
  /* One that the loops store to would move under the other's feet. */
  if (anchor->write_count && !variable_is_bound(l, anchor)) return false;
  const Node *start = likely_value(l, anchor->original);
  return (origin.start->kind == NODE_VAR && origin.start->var == anchor->original) ||
         (start && !node_has_effects(start) && node_equal(start, origin.start));
}

static Value offset_value(Lifter *l, Origin origin) {
  return origin.offset ? evaluate_value(l, origin.offset) : (Value){.poly = poly_constant(l->scratch, 0)};
}

static Value moved_by_origin(Lifter *l, Value start, const Type *type, Origin origin) {
  return pointer_add(l, start, type, origin.sign, offset_value(l, origin),
                     origin.offset ? origin.offset->type : type_integer(4, true));
}

static bool is_outer_pointer(const Lifter *l, const Variable *variable) {
  return variable->var->type->kind == TYPE_POINTER && variable_in_region(l, variable->original) == variable;
}

static uint64_t pair_key(const Variable *anchor, const Variable *pointer) {
  return hash_mix(variable_key(anchor), variable_key(pointer));
}

static bool starts_at(const Lifter *l, const Reference *reference, const Variable *pointer) {
  const Base *base = reference->address.base;
  if (base->kind != ARRAY_MEMORY || base->symbol == NO_SYMBOL) return false;
  const Node *node = symbol_at(l, base->symbol)->node;
  return node->kind == NODE_VAR && node->var == pointer->original;
}

/* Whether `a` comes as far as `b` starts, `shift` bytes on, once the sizes are large. */
static bool comes_up_to(Lifter *l, const Reference *a, const Reference *b, const Poly *shift) {
  const Poly *end = bound_of(l, a->address.poly, SIDE_HIGH, a->path, 0);
  const Poly *start = poly_add(l->scratch, bound_of(l, b->address.poly, SIDE_LOW, b->path, 0), 1, shift);
  const Poly *lead = poly_add(l->scratch, end, -1, start);
  if (!lead || poly_is_constant(lead)) return lead && poly_constant_term(lead) >= 0;
  for (int t = 0; t < lead->count; t++)
    if (lead->terms[t].degree && lead->terms[t].coefficient < 0) return false;
  return true;
}

typedef LIST(const Reference *) References;

static References references_from(const Lifter *l, const Variable *pointer) {
  References found = {0};
  for (int s = 0; s < l->raw_statements.count; s++)
    for (int r = 0; r < l->raw_statements.items[s]->references.count; r++) {
      const Reference *reference = l->raw_statements.items[s]->references.items[r];
      if (starts_at(l, reference, pointer)) PUSH(l->scratch, found, reference);
    }
  return found;
}

static bool ranges_meet(Lifter *l, const Variable *anchor, const Variable *pointer) {
  References near = references_from(l, anchor), far = references_from(l, pointer);
  if (!near.count || !far.count) return false;
  Value start = {.base = near.items[0]->address.base, .poly = poly_constant(l->scratch, 0)};
  const Poly *shift = moved_by_origin(l, start, pointer->var->type, origin_of(l, pointer->original)).poly;
  if (!poly_is_invariant(shift)) return false;
  for (int a = 0; a < near.count; a++)
    for (int b = 0; b < far.count && !l->has_failed; b++)
      if ((near.items[a]->writes || far.items[b]->writes) &&
          comes_up_to(l, near.items[a], far.items[b], shift) &&
          comes_up_to(l, far.items[b], near.items[a], poly_linear(l->scratch, -1, shift, 0)))
        return true;
  return false;
}

void find_shared_buffers(Lifter *l) {
  for (int p = 0; p < l->variable_list.count && !l->has_learned; p++) {
    const Variable *pointer = l->variable_list.items[p];
    if (!is_outer_pointer(l, pointer) || knows_lesson(l, LESSON_ANCHOR, variable_key(pointer)) ||
        !likely_value(l, pointer->original))
      continue;
    for (int a = 0; a < l->variable_list.count; a++) {
      const Variable *anchor = l->variable_list.items[a];
      if (!is_outer_pointer(l, anchor) || !may_anchor(l, anchor, pointer) || !ranges_meet(l, anchor, pointer))
        continue;
      learn_lesson(l, LESSON_ANCHOR, variable_key(anchor));
      learn_lesson(l, LESSON_ANCHORED, variable_key(pointer));
      learn_lesson(l, LESSON_ANCHORED, pair_key(anchor, pointer));
      break;
    }
  }
}

static Need *need_distance(Lifter *l, const Variable *anchor, const Variable *pointer, Origin origin) {
  const Node *place = node_var(l->arena, anchor->original);
  if (origin.offset)
    place = node_binary(l->arena, origin.sign > 0 ? OP_ADD : OP_SUB, place->type, place, origin.offset);
  const Node *pin =
      node_binary(l->arena, OP_EQ, type_integer(4, true), node_var(l->arena, pointer->original), place);
  return need_new(l, (Need){.kind = NEED_PIN, .pin = pin});
}

Value place_in_shared_buffer(Lifter *l, const Variable *pointer, Value value) {
  if (!knows_lesson(l, LESSON_ANCHORED, variable_key(pointer))) return value;
  for (int a = 0; a < l->variable_list.count; a++) {
    Variable *anchor = l->variable_list.items[a];
    if (!knows_lesson(l, LESSON_ANCHORED, pair_key(anchor, pointer)) || !is_outer_pointer(l, anchor) ||
        !may_anchor(l, anchor, pointer))
      continue;
    Origin origin = origin_of(l, pointer->original);
    Value start = variable_entry_value(l, anchor, node_var(l->arena, anchor->original));
    Value moved = moved_by_origin(l, start, pointer->var->type, origin);
    if (!moved.base || !poly_is_invariant(moved.poly)) break;
    moved.needs =
        need_both(l, need_both(l, moved.needs, value.needs), need_distance(l, anchor, pointer, origin));
    moved.node = value.node;
    moved.weight = value.weight;
    return moved;
  }
  return value;
}

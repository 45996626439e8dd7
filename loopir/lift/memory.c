/* Addresses, and the accesses through them. */
#include "ast/print.h"
#include "loopir/lift/direction_tables.h"
#include "loopir/lift/rows.h"

enum { GUESSED_ROW_LENGTH = 1000 };

static Base *base_new(Lifter *l, ArrayKind kind, const Node *node, const Type *element) {
  Base base = {.kind = kind, .symbol = NO_SYMBOL, .node = node, .element = element};
  return COPY(l->scratch, Base, &base);
}

Base *base_of_pointer(Lifter *l, int symbol) {
  Base *base = table_get(&l->bases, (uint64_t)symbol);
  if (base) return base;
  const Node *node = symbol_at(l, symbol)->node;
  base = base_new(l, ARRAY_MEMORY, node, node->type->element);
  base->symbol = symbol;
  table_put(l->scratch, &l->bases, (uint64_t)symbol, base);
  return base;
}

static const Type *pointer_to(Lifter *l, const Type *element) {
  Type type = {.kind = TYPE_POINTER, .size = l->unit->pointer_bytes, .element = element};
  const char *spelling = type_declare(l->arena, element, element->kind == TYPE_ARRAY ? "(*)" : "*");
  type.spelling = spelling ? spelling : "void *";
  type.canonical = arena_format(l->arena, "%s *", element->canonical);
  return COPY(l->arena, Type, &type);
}

static Base *base_of_variable(Lifter *l, Variable *variable, const Node *use) {
  if (variable->base) {
    variable->base->is_private = variable->is_local;
    return variable->base;
  }
  const Var *var = variable->var;
  const Type *element = var->type->kind == TYPE_ARRAY ? var->type->element : var->type;
  const Node *node = node_var(l->arena, var);
  Node *address =
      node_new(l->arena, element == var->type ? NODE_UNARY : NODE_CAST, pointer_to(l, element), &node, 1);
  address->op = element == var->type ? OP_ADDRESS : OP_NONE;
  address->is_implicit = element != var->type;
  Base *base = variable->base = base_new(l, ARRAY_VARIABLE, address, element);
  base->variable = variable;
  base->is_private = variable->is_local;
  base->is_nameless = l->frame && !variable->is_local && !callee_name_carries_over(l, use);
  return base;
}

bool base_is_unaliased(const Base *base) {
  if (base->kind != ARRAY_VARIABLE) return false;
  const Var *var = base->variable->var;
  if (base->variable->is_temporary) return true;
  return var_is_automatic(var) && !var->is_address_taken;
}

static Value locate_variable(Lifter *l, const Node *node) {
  Variable *variable = variable_of(l, node->var);
  if (variable->copy_of) return *variable->copy_of;
  Base *base = base_of_variable(l, variable, node);
  Value place = {.base = base, .poly = poly_constant(l->scratch, 0)};
  if (node->var->storage == STORAGE_THREAD) l->stays_on_thread = true;
  if (variable->is_inside || variable->is_local || base->is_nameless) return place;
  place.shape = node;
  if (node->var->storage == STORAGE_THREAD) return place;
  place.node = node;
  place.weight = 1;
  return place;
}

static double estimated_size(const Type *type) {
  if (type->size || type->kind != TYPE_ARRAY) return (double)type->size;
  return (type->length ? (double)type->length : GUESSED_ROW_LENGTH) * estimated_size(type->element);
}

static int nesting(const Node *shape) { return shape->kid_count ? 1 + nesting(shape->kids[0]) : 1; }

/* A row's size is a parameter, since -D or a variable may set its length. */
static const Poly *row_size(Lifter *l, const Value *pointer, const Type *row) {
  const char *shape = pointer->shape ? node_print(l->arena, l->unit, pointer->shape) : NULL;
  /* Of a local that cannot be named here, only the order of the sizes matters while C's types are obeyed. */
  bool is_nominal = !shape && pointer->base->kind == ARRAY_VARIABLE && !pointer->is_loose && row->size &&
                    (pointer->base->variable->is_inside || pointer->base->is_private);
  if (!shape && !is_nominal) return NULL;
  Node *size = node_new(l->arena, row->size ? NODE_INTEGER : NODE_TEXT,
                        type_integer(l->unit->pointer_bytes, false), NULL, 0);
  size->name = shape ? arena_format(l->arena, "sizeof(%s)", shape) : NULL;
  size->is_symbolic = shape && row->size;
  size->value = row->size;
  /* sizeof evaluates an operand of variable length. */
  int id = symbol_for(l, &(Value){.node = size, .is_risky = !row->size && pointer->is_risky});
  if (id == NO_SYMBOL) return NULL;
  symbol_at(l, id)->row_level = shape ? nesting(pointer->shape) : INT32_MAX - (int)(row->size % INT32_MAX);
  symbol_at(l, id)->estimate = estimated_size(row);
  return poly_symbol(l->scratch, id);
}

static const Type *innermost(const Type *type) {
  return type->kind == TYPE_ARRAY ? innermost(type->element) : type;
}

/* A row inside a struct has a constant size, as the offsets of the members around it have. */
static const Poly *step_over_row(Lifter *l, Value *pointer, const Type *row) {
  const Type *holder = pointer->base->element ? innermost(pointer->base->element) : NULL;
  if (!holder || holder->kind != TYPE_RECORD || type_equal(holder, innermost(row)) || !row->size)
    return row_size(l, pointer, row);
  /* For any other base the size of the whole struct is pinned. */
  const Poly *size = pointer->shape && base_is_unaliased(pointer->base) ? row_size(l, pointer, row) : NULL;
  Need same = {NEED_FACT, .poly = size, .low = row->size, .high = row->size, .path = l->state.path};
  if (size) pointer->needs = need_both(l, pointer->needs, need_new(l, same));
  return poly_constant(l->scratch, row->size);
}

Value pointer_add(Lifter *l, Value pointer, const Type *type, int sign, Value index, const Type *index_type) {
  if (!pointer.base) return (Value){0};
  const Type *element = type->element;
  const Poly *size = element->kind == TYPE_ARRAY  ? step_over_row(l, &pointer, element)
                     : element->kind == TYPE_VOID ? poly_constant(l->scratch, 1)
                     : element->size              ? poly_constant(l->scratch, element->size)
                                                  : NULL;
  if (!is_integer(index_type)) index = value_unknown(l, type_integer(8, true));
  /* Addresses wrap just as an index of their own width does. */
  else if (index_type->size < 8)
    index = settle_value(l, index, index_type);
  pointer.poly = poly_add(l->scratch, pointer.poly, sign, poly_multiply(l->scratch, index.poly, size));
  if (!pointer.poly) {
    pointer.poly = poly_symbol(l->scratch, symbol_new(l, NULL));
    pointer.is_loose = true;
  }
  pointer.needs = need_both(l, pointer.needs, index.needs);
  pointer.node = NULL;
  return pointer;
}

/* The bytes from one base to another, in whole elements. */
static const Poly *base_distance(Lifter *l, const Base *to, const Base *from, const Type *type,
                                 Need **needs) {
  const Type *element = type->element, *wide = type_integer(l->unit->pointer_bytes, true);
  if (to->symbol == NO_SYMBOL || from->symbol == NO_SYMBOL || !type_equal(to->element, element) ||
      !type_equal(from->element, element) || !element->size || element->kind == TYPE_ARRAY)
    return NULL;
  if (to->symbol < from->symbol)
    return poly_linear(l->scratch, -1, base_distance(l, from, to, type, needs), 0);
  Value count = {.node = node_binary(l->arena, OP_SUB, wide, to->node, from->node),
                 .needs = *needs,
                 .is_risky = symbol_at(l, to->symbol)->is_risky || symbol_at(l, from->symbol)->is_risky};
  const Poly *bytes = poly_linear(l->scratch, element->size, value_complete(l, count, wide).poly, 0);
  if (element->kind != TYPE_RECORD && element->kind != TYPE_COMPLEX) return bytes;
  /* Alignment alone does not keep such pointers a whole number of elements apart. */
  const Type *raw = pointer_to(l, type_integer(1, false));
  count.node = node_binary(l->arena, OP_SUB, wide, node_cast(l->arena, raw, to->node),
                           node_cast(l->arena, raw, from->node));
  const Poly *excess = poly_add(l->scratch, value_complete(l, count, wide).poly, -1, bytes);
  return demand_at_least(l, excess, 0, needs) &&
                 demand_at_least(l, poly_linear(l->scratch, -1, excess, 0), 0, needs)
             ? bytes
             : NULL;
}

static Need *need_element_size(Lifter *l, const Base *base);

bool values_share_row(const Value *a, const Value *b) {
  return (a->row == b->row || poly_equal(a->row, b->row)) &&
         (a->plane == b->plane || poly_equal(a->plane, b->plane));
}

Value pointer_difference(Lifter *l, Value a, Value b, const Type *type) {
  if (!a.base || !b.base || !values_share_row(&a, &b)) return (Value){0};
  Value difference = {.poly = poly_add(l->scratch, a.poly, -1, b.poly),
                      .needs = need_both(l, a.needs, b.needs)};
  difference.needs = need_both(l, difference.needs, need_element_size(l, a.base));
  if (a.base != b.base)
    difference.poly =
        poly_add(l->scratch, difference.poly, 1, base_distance(l, a.base, b.base, type, &difference.needs));
  return difference;
}

static const Node *first_element(Lifter *l, const Node *array) {
  const Node *zero = node_integer(l->arena, type_integer(4, true), 0);
  return node_new(l->arena, NODE_INDEX, array->type->element, (const Node *[]){array, zero}, 2);
}

Value decay_array(Lifter *l, Value place, const Node *array) {
  const Node *named = node_without_parens(array);
  if (!place.base) return (Value){0};
  /* The arrays in one struct are told apart like any others. */
  if (named->kind == NODE_MEMBER && place.node && !base_is_unaliased(place.base)) return (Value){0};
  place.is_in_row |= named->kind != NODE_VAR;
  if (place.shape) place.shape = first_element(l, place.shape);
  place.node = NULL;
  return place;
}

static Value locate_member(Lifter *l, const Node *node) {
  const Node *holder = node->kids[0], *bare = node_without_parens(holder);
  bool is_lvalue = bare->kind == NODE_VAR || bare->kind == NODE_MEMBER || bare->kind == NODE_INDEX ||
                   bare->kind == NODE_UNARY;
  if (!node->is_arrow && !is_lvalue) return locate_place(l, holder);
  Value record = node->is_arrow ? evaluate_value(l, holder) : locate_place(l, holder), place = record;
  if (place.base && !node->field->is_bit_field)
    place.poly = poly_linear(l->scratch, 1, place.poly, node->field->offset);
  if (!place.poly) place.base = NULL;
  if (place.shape && node->field->name[0]) {
    Node *shape = node_new(l->arena, NODE_MEMBER, node->type, &place.shape, 1);
    shape->field = node->field;
    place.shape = shape;
  }
  return with_node(l, place, node, &record, 1);
}

/* Storage that only the statement sees: a literal, or a struct that a call returns. */
static Value private_place(Lifter *l, const Type *type) {
  Base *base = base_new(l, ARRAY_MEMORY, NULL, type);
  base->is_private = true;
  return (Value){.base = base, .poly = poly_constant(l->scratch, 0)};
}

Value locate_place(Lifter *l, const Node *node) {
  if (!spend_effort(l, 1)) return (Value){0};
  Value kids[2];
  switch (node->kind) {
  case NODE_VAR: return locate_variable(l, node);
  case NODE_MEMBER: return locate_member(l, node);
  case NODE_PAREN: kids[0] = locate_place(l, node->kids[0]); return with_node(l, kids[0], node, kids, 1);
  case NODE_INDEX:
    if (node->kids[0]->type->kind != TYPE_POINTER) break;
    kids[0] = evaluate_value(l, node->kids[0]);
    kids[1] = evaluate_value(l, node->kids[1]);
    return with_node(l, pointer_add(l, kids[0], node->kids[0]->type, 1, kids[1], node->kids[1]->type), node,
                     kids, 2);
  case NODE_UNARY:
    if (node->op != OP_DEREFERENCE) break;
    kids[0] = evaluate_value(l, node->kids[0]);
    return with_node(l, kids[0], node, kids, 1);
  case NODE_STRING: return private_place(l, node->type);
  case NODE_CAST:
    /* A compound literal would have to outlive the statement that holds it. */
    if (!l->frame) break;
    evaluate_value(l, node);
    return private_place(l, node->type);
  case NODE_CALL:
  case NODE_CONDITIONAL: evaluate_value(l, node); return private_place(l, node->type);
  default: break;
  }
  give_up(l, REASON_UNSUPPORTED, node, "the place that `%s` names is not understood", quote_node(l, node));
  return (Value){0};
}

/* Offsets are in bytes, so they take the size of a struct for granted. */
static Need *need_element_size(Lifter *l, const Base *base) {
  if (!base->node || base->is_private || base->is_nameless || base_is_unaliased(base)) return NULL;
  const Node *element = base->kind == ARRAY_VARIABLE && base->node->op == OP_ADDRESS
                            ? base->node->kids[0]
                            : first_element(l, base->node);
  if (base->kind == ARRAY_ROWS) element = first_element(l, base->row_start);
  for (int d = 0; d < base->row_depth; d++)
    element = node_substitute(l->arena, element, row_counter(l, d)->var,
                              node_integer(l->arena, type_integer(4, true), 0));
  while (element->type->kind == TYPE_ARRAY) element = first_element(l, element);
  const Type *type = element->type;
  if (!type->size || type->kind != TYPE_RECORD) return NULL;
  const char *text = node_print(l->arena, l->unit, element);
  return text ? need_pin(l, arena_format(l->arena, "(sizeof(%s) == %lld)", text, (long long)type->size))
              : NULL;
}

static Base *anywhere(Lifter *l) {
  if (!l->anywhere) l->anywhere = base_new(l, ARRAY_ANYWHERE, NULL, NULL);
  return l->anywhere;
}

static const Node *outermost_call(const Frame *frame) {
  return frame->caller ? outermost_call(frame->caller) : frame->call;
}

static void refuse_store(Lifter *l, const Value *address, const Node *node) {
  if (address->base && l->frame)
    give_up(l, REASON_UNKNOWN_CALL, node, "`%s` keeps state in `%s`", l->frame->function->name,
            quote_node(l, node));
  else
    give_up(l, REASON_MAY_ALIAS, node, "the store to `%s` goes through a pointer that changes in the loop",
            quote_node(l, node));
}

static bool is_visible(Lifter *l, const Value *address, const Node *node, const Type *type, bool writes) {
  const Base *base = address->base;
  if (type->is_volatile || type->is_atomic)
    give_up(l, REASON_VOLATILE, node, "`%s` is %s", quote_node(l, node),
            type->is_atomic ? "atomic" : "volatile");
  if (l->has_failed || (base && base->is_private)) return false;
  if (writes && (!base || base->is_nameless) && !l->rehearsals) refuse_store(l, address, node);
  if (!base || base->kind != ARRAY_VARIABLE || writes) return true;
  const Var *var = base->variable->var;
  if (base->variable->is_inside) return true;
  return !base->is_nameless ||
         !(type_is_read_only(var->type) || (var->storage == STORAGE_STATIC && !var->is_address_taken));
}

Reference *record_access(Lifter *l, Value address, const Node *node, const Type *type, bool reads,
                         bool writes) {
  if (!is_visible(l, &address, node, type, writes)) return NULL;
  if (!address.base || address.base->is_nameless) address = (Value){.base = anywhere(l)};
  Base *base = address.base;
  if (!l->rehearsals && !base->has_size_pin) base->size_pin = need_element_size(l, base);
  base->has_size_pin |= !l->rehearsals;
  address.needs = need_both(l, address.needs, base->size_pin);
  Reference *reference = NEW(l->scratch, Reference);
  *reference = (Reference){.address = address,
                           .type = type,
                           .size = type->size,
                           .path = l->state.path,
                           .moment = l->moment,
                           .depth = l->depth,
                           .sweep = NO_SYMBOL,
                           .reads = reads,
                           .writes = writes,
                           .node = l->frame || node_has_effects(node) ? NULL : node,
                           .cause = l->frame ? outermost_call(l->frame) : node,
                           .in_callee = l->frame ? node : NULL,
                           .callee = l->frame ? l->frame->function : NULL};
  const Node *bare = node_without_parens(node);
  if (bare->kind == NODE_MEMBER && bare->field->is_bit_field) {
    /* Its neighbours share its word, so it stands for the whole struct. */
    const Type *holder = bare->kids[0]->type;
    reference->size = (bare->is_arrow ? holder->element : holder)->size;
    reference->reads = reference->is_blurred = true;
    reference->node = NULL;
  }
  if (reference->size <= 0)
    give_up(l, REASON_UNSUPPORTED, node, "the size of `%s` is not known", quote_node(l, node));
  if (l->rehearsals) return reference;
  if (path_is_weaker(l->state.path, base->touched_on) && poly_is_constant(address.poly) &&
      poly_constant_term(address.poly) >= 0 && poly_constant_term(address.poly) < base->element->size)
    base->touched_on = l->state.path;
  PUSH(l->scratch, l->references, reference);
  return reference;
}

static bool may_be_unchanged(const Lifter *l, const Base *base) {
  if (base->kind == ARRAY_ANYWHERE) return false;
  if (base->variable && (base->variable->write_count || base->variable->is_inside)) return false;
  return !knows_lesson(l, LESSON_CHANGING, node_hash(base->node));
}

static Need *need_invariance(Lifter *l, const Reference *reference) {
  return need_new(l, (Need){.kind = NEED_LOAD, .load = reference, .first = reference->address.needs});
}

static Value load_invariant(Lifter *l, Reference *reference, const Node *node) {
  const Value *address = &reference->address;
  const Base *base = address->base;
  Value value = {.node = address->node, .weight = address->weight, .needs = need_invariance(l, reference)};
  bool is_field = poly_is_constant(address->poly) && !address->is_in_row && !address->is_loose &&
                  poly_constant_term(address->poly) >= 0 &&
                  poly_constant_term(address->poly) < base->element->size;
  value.is_risky = address->is_risky || base->kind != ARRAY_VARIABLE || !is_field;
  Need *invariance = value.needs;
  value = value_complete(l, value, node->type);
  if (!value.node) return value;
  reference->invariance = invariance;
  int id = value.base ? value.base->symbol : poly_as_symbol(value.poly);
  if (id != NO_SYMBOL && is_field && base->kind == ARRAY_MEMORY) symbol_at(l, id)->holder = base;
  return value;
}

Value load_value(Lifter *l, const Node *node) {
  Reference *reference = record_access(l, locate_place(l, node), node, node->type, true, false);
  if (!reference || reference->is_blurred || !may_be_unchanged(l, reference->address.base))
    return value_unknown(l, node->type);
  const Value *address = &reference->address;
  bool is_pointer = node->type->kind == TYPE_POINTER;
  if (address->node && poly_is_invariant(address->poly) && address->base->kind != ARRAY_ROWS &&
      node->type->kind != TYPE_RECORD && !(is_pointer && has_fixed_rows(l, address->base)))
    return load_invariant(l, reference, node);
  if (is_pointer) return load_row(l, reference, node->type);
  Value value = value_unknown(l, node->type);
  if (!value.poly) return value;
  symbol_at(l, poly_as_symbol(value.poly))->source = reference;
  return with_table_range(l, reference, value);
}

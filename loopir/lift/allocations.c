#include "loopir/lift/allocations.h"

#include "ast/flow/summary.h"
#include "ast/variable_arrays.h"
#include "loopir/lift/lifter.h"

/* In bytes. The run-time leaves room for a few of these for each worker. */
enum { LARGEST_BLOCK = 16 << 20 };

static void limit_block(Lifter *l, const Node *call, const Value *arguments) {
  const Poly *bytes = poly_constant(l->scratch, 1);
  Need *needs = NULL;
  for (int k = 0; k < call->kid_count; k++) {
    Value factor = settle_value(l, arguments[k], call->kids[k]->type);
    bytes = poly_multiply(l->scratch, bytes, factor.poly);
    needs = need_both(l, needs, factor.needs);
  }
  if (!demand_at_least(l, poly_linear(l->scratch, -1, bytes, LARGEST_BLOCK + 1), 1, &needs))
    give_up(l, REASON_UNKNOWN_CALL, call, "nothing bounds how much memory `%s` asks for",
            quote_node(l, call));
  if (!l->rehearsals) commit_needs(l, needs);
}

static bool is_block(Lifter *l, const Node *pointer) {
  pointer = node_without_conversions(pointer);
  const Var *var = pointer->kind == NODE_ASSIGN ? node_assigned_var(pointer) : pointer->var;
  const Slot *slot = var ? slot_of(&l->state, variable_of(l, var)) : NULL;
  return slot && slot->value.base && slot->value.base->allocation;
}

bool tells_of_no_memory(Lifter *l, const Node *condition) {
  const Node *test = node_without_conversions(condition), *const *kids = test->kids;
  if (test->op == OP_LOGICAL_OR) return tells_of_no_memory(l, kids[0]) && tells_of_no_memory(l, kids[1]);
  if (test->op == OP_EQ)
    return (is_literal_zero(kids[1]) && is_block(l, kids[0])) ||
           (is_literal_zero(kids[0]) && is_block(l, kids[1]));
  return test->op == OP_NOT && is_block(l, kids[0]);
}

Value allocate_block(Lifter *l, const Node *call, const Value *arguments) {
  limit_block(l, call, arguments);
  Base block = {ARRAY_MEMORY, .symbol = NO_SYMBOL, .element = type_integer(1, false), .is_private = true,
                .allocation = call};
  Value pointer = {.base = COPY(l->scratch, Base, &block), .poly = poly_constant(l->scratch, 0)};
  if (!l->rehearsals) PUSH(l->scratch, l->blocks, pointer.base);
  return pointer;
}

void free_block(Lifter *l, const Node *call, Value pointer) {
  if (l->rehearsals) return;
  if (pointer.base && pointer.base->allocation)
    pointer.base->is_freed = true;
  else
    give_up(l, REASON_UNKNOWN_CALL, call, "%s frees memory that the same iteration is not seen to allocate",
            walked_code(l));
}

void refuse_kept_block(Lifter *l, const Node *store, const Value *value) {
  if (value->base && value->base->allocation)
    give_up(l, REASON_UNKNOWN_CALL, store, "`%s` keeps the address of memory from `%s`",
            quote_node(l, store->kids[0]), value->base->allocation->function->name);
}

void close_blocks(Lifter *l) {
  for (int b = 0; b < l->blocks.count; b++) {
    const Base *block = l->blocks.items[b];
    if (block->is_freed) continue;
    if (l->loop) learn_lesson(l, LESSON_WHOLE, (uintptr_t)l->loop->node);
    const Node *call = block->allocation;
    give_up(l, REASON_UNKNOWN_CALL, span_contains(l->span, call->where) ? call : NULL,
            "memory from `%s` is not freed in the same iteration", call->function->name);
  }
  for (int s = 0; l->blocks.count && s < l->state.slot_count; s++) {
    const Slot *slot = &l->state.slots[s];
    if (slot->variable && slot->value.base && slot->value.base->allocation)
      slot_set(l, slot->variable, (Value){0});
  }
  l->blocks.count = 0;
}

static void limit_size(Lifter *l, const Node *declare, const Node *const **lengths) {
  const Type *type = declare->var->type;
  const Poly *count = poly_constant(l->scratch, 1);
  Need *needs = NULL;
  for (; type->kind == TYPE_ARRAY && !type->size; type = type->element) {
    const Node *length = *(*lengths)++;
    Value value = settle_value(l, evaluate_value(l, length), length->type);
    count = poly_multiply(l->scratch, count, value.poly);
    needs = need_both(l, needs, value.needs);
  }
  if (type == declare->var->type) return;
  const Poly *room =
      type->size ? poly_linear(l->scratch, -1, count, LARGEST_VARIABLE_ARRAY / type->size + 1) : NULL;
  if (!demand_at_least(l, room, 1, &needs))
    give_up(l, REASON_UNSUPPORTED, declare, "nothing bounds the length of `%s`", declare->var->name);
  if (!l->rehearsals) commit_needs(l, needs);
}

void run_variable_arrays(Lifter *l, const Node *declaration) {
  const Node *const *lengths = variable_array_lengths(declaration);
  const Node *declarations = declaration->kids[0];
  for (int d = 0; d < declarations->kid_count; d++) {
    const Node *declare = declarations->kids[d];
    limit_size(l, declare, &lengths);
    if (type_is_variable_array(declare->var->type))
      variable_of(l, declare->var)->is_local = true;
    else
      run_statement(l, declare);
  }
}

const Node *without_lengths(const Node *node) {
  if (!declares_variable_arrays(node)) return node;
  for (int k = 1; k < node->kid_count; k++)
    if (node_has_effects(node->kids[k])) return node;
  for (int d = 0; d < node->kids[0]->kid_count; d++) {
    const Var *var = node->kids[0]->kids[d]->var;
    const Type *element = var->type->element;
    if (type_is_variable_array(var->type) &&
        (var->is_address_taken || (element->kind != TYPE_INTEGER && element->kind != TYPE_FLOAT)))
      return node;
  }
  return node->kids[0];
}

void check_variable_array(Lifter *l, const Base *base, Reference *const *references, int count) {
  const Variable *variable = base->variable;
  if (!variable || !variable->is_temporary || !type_is_variable_array(variable->var->type)) return;
  for (int r = 0; r < count; r++)
    if (!references[r]->node || references[r]->is_blurred)
      learn_lesson(l, LESSON_WHOLE, variable_key(variable));
}

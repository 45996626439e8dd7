/* The variables whose values the walk follows. */
#include "ast/flow/effects.h"
#include "loopir/lift/shared_buffers.h"

#include <string.h>

Variable *variable_of(Lifter *l, const Var *var) {
  Variable *variable = table_get(&l->variables, (uintptr_t)var);
  if (variable) return variable;
  const Var *original = table_get(&l->originals, (uintptr_t)var);
  variable = NEW(l->scratch, Variable);
  *variable = (Variable){.var = var, .original = original ? original : var};
  table_put(l->scratch, &l->variables, (uintptr_t)var, variable);
  PUSH(l->scratch, l->variable_list, variable);
  return variable;
}

bool variable_is_followed(const Variable *variable) {
  const Var *var = variable->var;
  return flow_is_private(var) && (is_integer(var->type) || var->type->kind == TYPE_POINTER);
}

bool variable_has_slot(const Variable *variable) {
  return variable_is_followed(variable) &&
         (variable->is_inside || variable->is_local || variable->write_count);
}

bool variable_is_bound(const Lifter *l, const Variable *variable) {
  return variable_has_slot(variable) && !variable->is_local &&
         !knows_lesson(l, LESSON_STORED, variable_key(variable));
}

Slot *slot_of(const State *state, const Variable *variable) {
  if (!variable->slot || variable->slot > state->slot_count) return NULL;
  Slot *slot = &state->slots[variable->slot - 1];
  return slot->variable ? slot : NULL;
}

Slot *slot_set(Lifter *l, Variable *variable, Value value) {
  State *state = &l->state;
  if (!variable->slot) variable->slot = ++l->slot_count;
  if (variable->slot > state->slot_count) {
    int count = variable->slot + variable->slot / 4;
    Slot *slots = NEW_ARRAY(l->scratch, Slot, count);
    if (state->slot_count) memcpy(slots, state->slots, sizeof *slots * (size_t)state->slot_count);
    state->slots = slots;
    state->slot_count = count;
  }
  Slot *slot = &state->slots[variable->slot - 1];
  *slot = (Slot){.variable = variable, .value = value, .stamp = ++l->clock};
  return slot;
}

void slot_clear(Lifter *l, const Variable *variable) {
  Slot *slot = slot_of(&l->state, variable);
  if (slot) slot->variable = NULL;
}

void slots_leave(Lifter *l, const Node *const *statements, int count) {
  for (int s = 0; s < count; s++) {
    const Node *statement = statements[s];
    for (int d = 0; statement && statement->kind == NODE_DECLARATIONS && d < statement->kid_count; d++)
      if (statement->kids[d]->var) slot_clear(l, variable_of(l, statement->kids[d]->var));
  }
}

Value variable_entry_value(Lifter *l, Variable *variable, const Node *node) {
  Value value = {.node = node, .weight = 1};
  if (variable->write_count) value.needs = need_new(l, (Need){.kind = NEED_ENTRY, .variable = variable});
  return place_in_shared_buffer(l, variable, value_complete(l, value, variable->var->type));
}

Value variable_read(Lifter *l, Variable *variable, const Node *node) {
  if (!variable_has_slot(variable)) return variable_entry_value(l, variable, node);
  const Slot *slot = slot_of(&l->state, variable);
  if (!slot) return value_unknown(l, node->type);
  if (slot->is_stale && l->is_in_statement && !l->rehearsals && variable_is_bound(l, variable))
    PUSH(l->scratch, l->stale_reads,
         (PendingLesson){slot->is_initial ? LESSON_RENAMED : LESSON_STORED, variable_key(variable)});
  return slot->value;
}

const Var *stored_var(const Node *place) {
  place = node_without_conversions(place);
  if (place->kind == NODE_MEMBER && !place->is_arrow) return stored_var(place->kids[0]);
  if (place->kind == NODE_INDEX && node_without_conversions(place->kids[0])->type->kind == TYPE_ARRAY)
    return stored_var(place->kids[0]);
  return place->kind == NODE_VAR ? place->var : NULL;
}

bool has_node(const Node *node, bool (*is_sought)(const Node *node)) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_node(node->kids[k], is_sought)) return true;
  return node && is_sought(node);
}

bool changes_part(const Node *node, const Var *var) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (changes_part(node->kids[k], var)) return true;
  return node && is_store(node) && stored_var(node->kids[0]) == var;
}

bool is_literal_zero(const Node *node) {
  while (node->kind == NODE_CAST || node->kind == NODE_PAREN) node = node->kids[0];
  return node->kind == NODE_INTEGER && !node->value;
}

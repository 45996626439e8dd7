/* `if (c) { ...; sum += e; }` becomes `has_term = 0; if (c) { ...; term = e; has_term = 1; }` and
   `if (has_term) sum += term;`. The part of the statement that moves out is called an update. */
#include "loopir/analysis/terms.h"

#include "ast/build.h"
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/parts.h"
#include "ast/print.h"

enum { MAX_UPDATES = 12 };

typedef struct {
  const Node *value;
  const Var *variable;
  int array;
} Saved;

typedef struct {
  Arena *arena;
  Revision *revision;
  const Statement *statement;
  const bool *accumulators;
  LIST(Access) accesses; /* each belongs to whichever of the new statements holds its node */
  Nodes resets, updates;
  bool has_failed, has_terms;

  /* The update that is being moved. */
  const Node *update;
  const char *stem;
  LIST(Saved) saved;
  Nodes stores;
} Splitter;

static bool any_node(const Node *node, bool (*holds)(const Node *node)) {
  if (!node || holds(node)) return node != NULL;
  for (int k = 0; k < node->kid_count; k++)
    if (any_node(node->kids[k], holds)) return true;
  return false;
}

static bool is_jump(const Node *node) { return node->kind == NODE_BREAK || node->kind == NODE_CONTINUE; }
static bool is_store(const Node *node) { return flow_target(node) != NULL; }
static bool is_bit_field(const Node *node) { return node->field && node->field->is_bit_field; }

/* Its accesses have no nodes. */
static bool is_opaque(const Node *node) {
  return (node->kind == NODE_CALL && !library_call_is_pure(node)) || node->kind == NODE_UNKNOWN ||
         node->kind == NODE_ASSERT || is_bit_field(node);
}

static bool is_writing_call(const Node *node) { return is_opaque(node) && flow_writes_memory(node); }

static const Access *accumulation_in(const Splitter *s, const Node *node) {
  for (int a = 0; a < s->statement->access_count; a++) {
    const Access *access = &s->statement->accesses[a];
    if (s->accumulators[access->array] && node_has_part(node, access->node)) return access;
  }
  return NULL;
}

/* Whether only the statement itself has the variable's present value. */
static bool is_own_variable(const Splitter *s, const Var *variable) {
  for (int b = 0; b < s->statement->binding_count; b++)
    if (s->statement->bindings[b].variable == variable) return flow_assigns(s->statement->body, variable);
  return node_declares(s->statement->body, variable);
}

static bool mentions_own_variable(const Splitter *s, const Node *node) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (mentions_own_variable(s, node->kids[k])) return true;
  return node && node->var && is_own_variable(s, node->var);
}

/* Whether the expression has the same value just before the update as anywhere in it. */
static bool may_go_first(const Splitter *s, const Node *node) {
  if (accumulation_in(s, node) || any_node(node, is_store) || node_reads_bit_field(node)) return false;
  const Access *accesses = s->statement->accesses, *end = accesses + s->statement->access_count;
  for (const Access *write = accesses; write < end; write++) {
    if (!write->writes || !node_has_part(s->update, write->node)) continue;
    for (const Access *read = accesses; read < end; read++)
      if (read->array == write->array && (!read->node || node_has_part(node, read->node))) return false;
  }
  return true;
}

static bool is_place(const Node *node) {
  return node->kind == NODE_VAR || node->kind == NODE_INDEX || node->kind == NODE_MEMBER ||
         node->op == OP_DEREFERENCE || node->op == OP_REAL || node->op == OP_IMAGINARY;
}

static bool is_load_or_call(const Splitter *s, const Node *node) {
  for (int a = 0; a < s->statement->access_count; a++)
    if (node_has_part(node, s->statement->accesses[a].node)) return true;
  return node_contains(node, NODE_CALL) || node_contains(node, NODE_UNKNOWN);
}

static bool is_worth_saving(const Splitter *s, const Node *node) {
  return mentions_own_variable(s, node) ||
         (!is_place(node_without_conversions(node)) && is_load_or_call(s, node));
}

static const Node *use_of(Splitter *s, const Saved *saved, bool writes) {
  const Node *use = node_var(s->arena, saved->variable);
  PUSH(s->arena, s->accesses,
       (Access){saved->array, !writes, writes, .is_certain = s->update == s->statement->body,
                .type = saved->variable->type, .node = use, .cause = saved->value});
  return use;
}

static Saved new_temporary(Splitter *s, const char *wish, const Type *model, const Node *cause) {
  Type *type = COPY(s->arena, Type, model);
  type->spelling = type->canonical;
  type->is_const = type->is_enum = false;
  const Var *variable = var_new(s->arena, revision_name(s->revision, wish), type);
  Array array = {.kind = ARRAY_VARIABLE,
                 .name = variable->name,
                 .variable = variable,
                 .is_unaliased = true,
                 .is_temporary = true,
                 .private_depth = s->statement->domain.depth};
  Saved saved = {cause, variable, revision_add_array(s->revision, &array)};
  if (s->update != s->statement->body) {
    PUSH(s->arena, s->resets, node_assignment(s->arena, use_of(s, &saved, true), build_int(s->arena, 0)));
    s->accesses.items[s->accesses.count - 1].is_certain = true;
  }
  return saved;
}

static const Node *saved_value(Splitter *s, const Node *node, bool is_certain) {
  if (!may_go_first(s, node)) return NULL;
  bool is_steady = !any_node(s->update, is_writing_call);
  for (const Saved *saved = s->saved.items; is_steady && saved < s->saved.items + s->saved.count; saved++)
    if (node_equal(saved->value, node)) return use_of(s, saved, false);
  if (!is_worth_saving(s, node) || !(is_certain || (is_steady && node->kind == NODE_VAR))) return NULL;
  Saved saved = new_temporary(s, arena_format(s->arena, "%sterm", s->stem), node->type, node);
  PUSH(s->arena, s->saved, saved);
  PUSH(s->arena, s->stores, node_assignment(s->arena, use_of(s, &saved, true), node));
  s->has_terms = true;
  return use_of(s, &saved, false);
}

static const Node *with_kids(Splitter *s, const Node *node, const Node *const *kids) {
  const Node *copy = node_with_kids(s->arena, node, kids);
  s->has_failed |= copy != node && node->macro;
  for (int a = 0, count = s->accesses.count; copy != node && a < count; a++) {
    Access access = s->accesses.items[a];
    if (access.node != node) continue;
    access.node = copy;
    PUSH(s->arena, s->accesses, access);
  }
  return copy;
}

/* `is_value` is false where the node names a place to store to, or to take the address of. */
static const Node *with_saved_terms(Splitter *s, const Node *node, bool is_certain, bool is_value) {
  if (!node) return NULL;
  bool is_number = node->type && node->type->kind >= TYPE_BOOL && node->type->kind <= TYPE_FLOAT;
  const Node *saved = is_number && is_value ? saved_value(s, node, is_certain) : NULL;
  if (saved || node->macro) return saved ? saved : node;
  bool is_lazy = node->kind == NODE_IF || node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_AND ||
                 node->op == OP_LOGICAL_OR;
  bool takes_place = is_store(node) || node->op == OP_ADDRESS || (node->kind == NODE_PAREN && !is_value) ||
                     node->op == OP_REAL || node->op == OP_IMAGINARY;
  const Node **kids = NEW_ARRAY(s->arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++)
    kids[k] = with_saved_terms(s, node->kids[k], is_certain && !(is_lazy && k), k || !takes_place);
  return with_kids(s, node, kids);
}

/* Returns what stands in the update's place. */
static const Node *move_update(Splitter *s, const Node *update) {
  const Var *accumulator = s->revision->region.arrays[accumulation_in(s, update)->array].variable;
  s->update = update;
  s->stem = accumulator ? arena_format(s->arena, "%s_", accumulator->name) : "";
  s->saved.count = 0;
  s->stores = (Nodes){0};
  const Node *moved = with_saved_terms(s, update, true, true);
  s->has_failed |= any_node(moved, is_opaque) || any_node(moved, is_jump) || any_node(moved, node_is_loop) ||
                   node_contains(moved, NODE_SWITCH) || mentions_own_variable(s, moved) ||
                   s->updates.count == MAX_UPDATES;
  if (update != s->statement->body) {
    Saved flag =
        new_temporary(s, arena_format(s->arena, "%sis_due", s->stem), type_integer(1, false), update);
    PUSH(s->arena, s->stores, node_assignment(s->arena, use_of(s, &flag, true), build_int(s->arena, 1)));
    moved = build_if(s->arena, use_of(s, &flag, false), build_block(s->arena, NODES(moved)), NULL);
  }
  PUSH(s->arena, s->updates, moved);
  return s->stores.count == 1 && update == s->statement->body ? s->stores.items[0]
                                                              : build_block(s->arena, s->stores);
}

static bool runs_once(const Node *node) {
  const Node *condition = node->kind == NODE_DO ? node_without_conversions(node->kids[0]) : NULL;
  return condition && condition->kind == NODE_INTEGER && !condition->value && !condition->macro;
}

/* Updates must run at most once each, in the order in which they stand. */
static const Node *without_updates(Splitter *s, const Node *node) {
  if (!node || s->has_failed || !accumulation_in(s, node)) return node;
  if (node->kind == NODE_EXPRESSION || (node->kind == NODE_IF && accumulation_in(s, node->kids[0])))
    return move_update(s, node);
  s->has_failed |= node->kind != NODE_BLOCK && node->kind != NODE_IF && !runs_once(node);
  const Node **kids = NEW_ARRAY(s->arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++) kids[k] = without_updates(s, node->kids[k]);
  return with_kids(s, node, kids);
}

static Statement part_of(const Splitter *s, const Node *body, bool is_update) {
  LIST(Access) own = {0};
  bool is_conditional = is_update && s->update != s->statement->body;
  for (Access *access = s->accesses.items; access < s->accesses.items + s->accesses.count; access++) {
    /* A read that stands nowhere protects a bound or a base from all stores. */
    bool is_own = access->node
                      ? node_has_part(body, access->node)
                      : !is_update || (!access->writes && !node_has_part(s->statement->body, access->cause));
    if (!is_own) continue;
    PUSH(s->arena, own, *access);
    own.items[own.count - 1].is_certain &= !is_conditional;
  }
  Statement part = *s->statement;
  part.body = body;
  part.accesses = own.items;
  part.access_count = own.count;
  part.interior = NULL;
  return part;
}

/* Whether the update could tell that all the rest of the statement has run before it. */
static bool conflicts(const Splitter *s, const Statement *rest, const Statement *update) {
  for (const Access *a = update->accesses; a < update->accesses + update->access_count; a++)
    for (const Access *b = rest->accesses; b < rest->accesses + rest->access_count; b++)
      if (a->array == b->array && (a->writes || b->writes) &&
          a->array < s->revision->parent->region->array_count)
        return true;
  return false;
}

/* An access without a node could not be followed into an update. */
static bool is_traceable(const Splitter *s) {
  for (int a = 0; a < s->statement->access_count; a++) {
    const Access *access = &s->statement->accesses[a];
    if (access->node) continue;
    if (s->accumulators[access->array]) return false;
    if (access->cause->kind != NODE_CALL && access->writes) return false;
    if (!access->in_callee && node_has_part(s->statement->body, access->cause) &&
        (node_has_effects(access->cause) && access->cause->kind != NODE_CALL))
      return false;
  }
  return !s->statement->asserts && !s->statement->stays_on_thread;
}

bool terms_split(Revision *revision, int index, const bool *accumulators) {
  Arena *arena = revision->arena;
  const Statement *statement = &revision->parent->region->statements[index];
  Splitter s = {arena, revision, statement, accumulators};
  if (!is_traceable(&s)) return false;
  Region before = revision->region;
  for (int a = 0; a < statement->access_count; a++) PUSH(arena, s.accesses, statement->accesses[a]);
  const Node *rest = without_updates(&s, statement->body);
  bool has_work = s.has_terms || s.resets.count;
  if (s.resets.count) {
    PUSH(arena, s.resets, rest);
    rest = build_block(arena, s.resets);
  }
  Statement parts[MAX_UPDATES + 2] = {part_of(&s, rest, false)};
  for (int u = 0; u < s.updates.count && !s.has_failed; u++) {
    parts[u + 1] = part_of(&s, s.updates.items[u], true);
    s.has_failed |=
        conflicts(&s, &parts[0], &parts[u + 1]) || !node_print(arena, before.unit, parts[u + 1].body);
  }
  if (s.has_failed || !has_work || !node_print(arena, before.unit, rest)) {
    revision->region = before;
    return false;
  }
  for (int p = 0; p <= s.updates.count; p++) revision_add(revision, &parts[p], index);
  return true;
}

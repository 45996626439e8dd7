/* One C statement as a statement of the region, with its bindings. */
#include "ast/flow/summary.h"
#include "ast/print.h"
#include "ast/variable_arrays.h"
#include "loopir/lift/allocations.h"
#include "loopir/lift/lifter.h"

#include <string.h>

enum { MAX_DRAFTS = 8 * MAX_STATEMENTS };

typedef struct {
  LIST(Binding) bindings;
  LIST(const Poly *) evaluated;
  Need *needs;
} Binder;

static bool is_bound_here(const Binder *binder, const Var *var) {
  for (int b = 0; b < binder->bindings.count; b++)
    if (binder->bindings.items[b].variable == var) return true;
  return false;
}

static bool holds_own_counter(const Slot *slot) {
  const Loop *loop = slot->variable->counts;
  return loop && poly_as_symbol(slot->value.poly) == loop->counter;
}

static bool bind_value(Lifter *l, Binder *binder, const Slot *slot);

/* The initializer serves if every variable in it still has the value that it had then. */
static bool bind_spelling(Lifter *l, Binder *binder, const Slot *slot) {
  int count = binder->bindings.count;
  for (const Slot *other = l->state.slots; other < l->state.slots + l->state.slot_count; other++) {
    if (!other->variable || other == slot || !names_var(slot->spelling, other->variable->var)) continue;
    if (other->stamp > slot->stamp || !bind_value(l, binder, other)) {
      binder->bindings.count = count;
      return false;
    }
  }
  binder->needs = need_both(l, binder->needs, slot->spelling_needs);
  PUSH(l->arena, binder->bindings, (Binding){slot->variable->var, slot->spelling});
  return true;
}

static bool bind_value(Lifter *l, Binder *binder, const Slot *slot) {
  const Variable *variable = slot->variable;
  if (variable->is_counter || holds_own_counter(slot) || is_bound_here(binder, variable->var)) return true;
  if (variable->counts) learn_lesson(l, LESSON_COUNTED, (uintptr_t)parsed_node(variable->counts->node));
  if (slot->spelling && bind_spelling(l, binder, slot)) return true;
  Need *needs = slot->value.needs;
  const Node *value = express_value(l, &slot->value, variable->var->type, &needs);
  if (!value) return false;
  binder->needs = need_both(l, binder->needs, needs);
  PUSH(l->scratch, binder->evaluated, slot->value.poly);
  PUSH(l->arena, binder->bindings, (Binding){variable->var, value});
  return true;
}

/* A variable without a known value still needs a copy, if the statement assigns it before it reads it. */
static Binder bind_variables(Lifter *l, const Node *body) {
  Binder binder = {0};
  for (Slot *slot = l->state.slots; slot && slot < l->state.slots + l->state.slot_count; slot++) {
    const Variable *variable = slot->variable;
    if (!variable || !variable_is_bound(l, variable) || !names_var(body, variable->var)) continue;
    bool is_initial =
        slot->stamp <= l->initial_clock && !variable->is_inside && variable->var == variable->original;
    /* What it held before the region may be indeterminate, and is used only once it proves to be read. */
    slot->is_stale = (is_initial && !knows_lesson(l, LESSON_RENAMED, variable_key(variable))) ||
                     !bind_value(l, &binder, slot);
    slot->is_initial = is_initial;
    if (slot->is_stale)
      PUSH(l->arena, binder.bindings,
           (Binding){variable->var, node_integer(l->arena, type_integer(4, true), 0)});
  }
  return binder;
}

static bool is_declaration(const Node *node) { return node->kind == NODE_DECLARE; }

static bool has_lasting_effect(const Lifter *l, const Node *body) {
  bool has_effect = l->asserts || has_node(body, is_numbered_loop);
  for (int r = 0; r < l->references.count; r++) has_effect |= l->references.items[r]->writes;
  has_effect = has_effect || (summary_of(body).effects & EFFECT_SETS_ERRNO);
  /* Arithmetic raises flags, which such a file may test. */
  return has_effect || (l->stays_on_thread && l->unit->touches_fenv);
}

static void check_counters_unchanged(Lifter *l, const Node *body) {
  for (const Slot *slot = l->state.slots; slot && slot < l->state.slots + l->state.slot_count; slot++)
    if (slot->variable && slot->variable->counts && node_assigns(body, slot->variable->var))
      learn_lesson(l, LESSON_COUNTED, (uintptr_t)parsed_node(slot->variable->counts->node));
}

static void begin_statement(Lifter *l) {
  l->references.items = NULL;
  l->references.count = l->references.capacity = l->clamps.count = 0;
  l->stays_on_thread = l->asserts = false;
}

/* Returns NULL for a statement that only moves bound variables. */
static RawStatement *raw_statement(Lifter *l, const Node *body, Span where) {
  const Path *path = l->state.path;
  begin_statement(l);
  l->stale_reads.count = 0;
  Binder binder = bind_variables(l, body);
  l->is_in_statement = true;
  run_statement(l, body);
  close_blocks(l);
  l->is_in_statement = false;
  l->state.path = path;
  l->state.is_reachable = true;
  if (l->has_failed || !has_lasting_effect(l, body)) return NULL;
  for (int s = 0; s < l->stale_reads.count; s++)
    learn_lesson(l, l->stale_reads.items[s].lesson, l->stale_reads.items[s].subject);
  check_counters_unchanged(l, body);
  if (body->original || !span_exists(body->span))
    if (!node_print(l->arena, l->unit, body))
      give_up(l, REASON_UNSUPPORTED, body, "`%s` cannot be copied out of its macro", quote_node(l, body));
  for (int b = 0; b < binder.bindings.count; b++) {
    const Variable *variable = variable_of(l, binder.bindings.items[b].variable);
    if (!variable->is_inside && !can_redeclare(l, variable->var))
      learn_lesson(l, LESSON_STORED, variable_key(variable));
  }
  commit_needs(l, binder.needs);
  for (int e = 0; e < binder.evaluated.count; e++) PUSH(l->scratch, l->evaluated, binder.evaluated.items[e]);
  RawStatement *raw = NEW(l->scratch, RawStatement);
  raw->statement = (Statement){.loop = l->loop,
                               .body = body,
                               .bindings = binder.bindings.items,
                               .binding_count = binder.bindings.count,
                               .where = where,
                               .stays_on_thread = l->stays_on_thread,
                               .asserts = l->asserts};
  raw->path = path;
  for (int r = 0; r < l->references.count; r++) {
    Reference *reference = l->references.items[r];
    reference->is_certain = reference->path == path;
    reference->statement_path = path;
    PUSH(l->scratch, raw->references, reference);
  }
  return raw;
}

static bool is_in_subscript(const RawStatement *raw, int symbol) {
  for (int r = 0; r < raw->references.count; r++) {
    const Value *address = &raw->references.items[r]->address;
    if (poly_mentions(address->poly, symbol) || poly_mentions(address->row, symbol) ||
        poly_mentions(address->plane, symbol))
      return true;
  }
  return false;
}

/* The body with one clamp at rest, or NULL; `path` takes on the conditions for that. */
static const Node *without_clamp(Lifter *l, const Node *body, Clamp clamp, const Path **path) {
  const Symbol *symbol = symbol_at(l, clamp.symbol);
  const Path *narrower = *path;
  for (int c = 0; c < symbol->interior_when.count; c++) {
    const Poly *constraint = symbol->interior_when.items[c];
    if (!is_affine(l, constraint) ||
        !poly_equal(bound_of(l, constraint, SIDE_LOW, *path, l->depth), constraint))
      return NULL;
    if (!proves(l, constraint, narrower)) narrower = path_with(l, narrower, constraint, NULL);
  }
  const Node *bare = clamp.node;
  if (bare->kind == NODE_VAR && node_assigns(body, bare->var)) return NULL;
  Need *needs = NULL;
  const Node *plain = express_value(l, &(Value){.poly = symbol->interior}, bare->type, &needs);
  const Node *rewritten = plain ? node_replace(l->arena, body, bare, plain) : body;
  if (rewritten == body || !node_print(l->arena, l->unit, rewritten)) return NULL;
  commit_needs(l, needs);
  *path = narrower;
  return rewritten;
}

static void raw_interior(Lifter *l, RawStatement *raw, State before) {
  const Node *body = raw->statement.body;
  const Path *path = raw->path;
  /* An outer clamp is noted after those inside it. */
  for (int c = l->clamps.count - 1; c >= 0; c--) {
    const Node *plain = is_in_subscript(raw, l->clamps.items[c].symbol)
                            ? without_clamp(l, body, l->clamps.items[c], &path)
                            : NULL;
    if (plain) body = plain;
  }
  if (path == raw->path) return;
  State after = l->state;
  l->state = before;
  l->state.path = path;
  raw->interior = raw_statement(l, body, raw->statement.where);
  l->state = after;
}

void lift_statement(Lifter *l, const Node *body, Span where) {
  if (l->raw_statements.count == MAX_DRAFTS)
    give_up(l, REASON_LIMIT, body, "the nest has too many statements");
  if (l->has_failed) return;
  State before = state_copy(l, &l->state);
  RawStatement *raw = raw_statement(l, body, where);
  if (!raw) return;
  PUSH(l->scratch, l->raw_statements, raw);
  /* A declaration in the body could hide a name that the plain subscript uses. */
  if (l->depth && !has_node(body, is_declaration)) raw_interior(l, raw, before);
}

typedef struct {
  Lifter *lifter;
  bool is_fixed;
} Spelling;

static bool check_spelling(const Node *node, void *context) {
  Spelling *spelling = context;
  Lifter *l = spelling->lifter;
  const Variable *variable = node->kind == NODE_VAR ? variable_of(l, node->var) : NULL;
  if (variable && variable->is_inside && !variable_is_bound(l, variable)) spelling->is_fixed = false;
  return true;
}

/* After the initializer has run: whether it would give the same value in any later statement. */
static void keep_spelling(Lifter *l, Slot *slot, const Node *initializer) {
  Spelling spelling = {l,
                       !node_has_effects(initializer) && !l->stays_on_thread && !slot->variable->write_count};
  Need *needs = NULL;
  node_visit(initializer, check_spelling, &spelling);
  for (int r = 0; r < l->references.count; r++) {
    spelling.is_fixed &= l->references.items[r]->invariance != NULL;
    needs = need_both(l, needs, l->references.items[r]->invariance);
  }
  if (!spelling.is_fixed || !node_print(l->arena, l->unit, initializer)) return;
  slot->spelling = initializer;
  slot->spelling_needs = needs;
}

static const Node *assigned_value(Lifter *l, const Var *var, const Node *initializer) {
  if (initializer->kind != NODE_INIT_LIST) return initializer;
  Type *type = COPY(l->arena, Type, var->type);
  return node_new(l->arena, NODE_CAST, type, &initializer, 1);
}

static void lift_declaration(Lifter *l, const Node *declare, Span where) {
  Variable *variable = variable_of(l, declare->var);
  const Var *var = variable->var;
  const Node *initializer = declare->kid_count ? declare->kids[0] : NULL;
  variable->is_local = false;
  variable->is_temporary = !variable_is_bound(l, variable);
  variable->private_depth = l->depth;
  claim_name(l, variable);
  if (variable_has_slot(variable)) slot_set(l, variable, value_unknown(l, var->type));
  if (!initializer) return;
  int raw_statements = l->raw_statements.count;
  const Node *target = node_var(l->arena, var);
  Node *assignment =
      COPY(l->arena, Node, node_assignment(l->arena, target, assigned_value(l, var, initializer)));
  assignment->where = ((Node *)target)->where = declare->where;
  lift_statement(l, assignment, where);
  if (l->has_failed || variable->is_temporary || l->raw_statements.count > raw_statements) return;
  Slot *slot = slot_of(&l->state, variable);
  keep_spelling(l, slot, initializer);
}

static bool can_take_apart(Lifter *l, const Node *declare) {
  const Var *var = declare->var;
  if (declare->kind != NODE_DECLARE || var->storage != STORAGE_LOCAL ||
      knows_lesson(l, LESSON_WHOLE, variable_key(variable_of(l, var))) ||
      !(can_redeclare(l, var) || type_is_variable_array(var->type)))
    return false;
  const Node *initializer = declare->kid_count ? declare->kids[0] : NULL;
  if (!initializer) return true;
  if (initializer->kind == NODE_INIT_LIST)
    return var->type->kind == TYPE_RECORD && l->unit->standard >= 1999 && !var->type->is_const &&
           node_print(l->arena, l->unit, assigned_value(l, var, initializer));
  return var->type->kind != TYPE_ARRAY;
}

bool lift_declarations(Lifter *l, const Node *declarations) {
  for (int d = 0; d < declarations->kid_count; d++)
    if (!can_take_apart(l, declarations->kids[d])) return false;
  for (int d = 0; d < declarations->kid_count; d++)
    lift_declaration(l, declarations->kids[d], declarations->where);
  return true;
}

#include "loopir/analysis/extremes.h"

#include "ast/flow/anticipation.h"
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/node.h"
#include "loopir/analysis/square_roots.h"

#include <string.h>

/* One place in a statement that updates an extreme. */
typedef struct {
  Extreme extreme;
  int statement;
  const Access *accesses[MAX_EXTREME_PARTS + 2]; /* all that it makes to the extreme's variables */
  int access_count;
} Contest;

typedef LIST(Contest) Contests;

typedef struct {
  Arena *arena;
  const Region *region;
  int statement;
  Contests found;
} Finder;

/* The access, if the node is a number or a pointer in a variable of its own. */
static const Access *variable_access(const Finder *f, const Node *node) {
  const Statement *statement = &f->region->statements[f->statement];
  node = node_without_conversions(node);
  TypeKind kind = node->type->kind;
  if (node->kind != NODE_VAR || node->macro || node->type->is_enum ||
      (kind != TYPE_INTEGER && kind != TYPE_FLOAT && kind != TYPE_POINTER))
    return NULL;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    if (a->node && node_without_parens(a->node) == node && f->region->arrays[a->array].variable == node->var)
      return a;
  return NULL;
}

static bool take_extreme(const Finder *f, Contest *update, const Node *node) {
  const Access *access = variable_access(f, node);
  if (!access || access->array != update->extreme.arrays[0]) return false;
  update->accesses[update->access_count++] = access;
  return true;
}

static bool is_absolute_value(const Node *node) {
  return node->kind == NODE_CALL && node->kid_count == 1 &&
         library_function(node->function).lowering == LOWERED_BITWISE &&
         library_function(node->function).result == RESULT_NOT_NEGATIVE;
}

/* Whether storing the value in a variable of this type leaves it as it is. */
static bool fits(const Node *value, const Type *type) {
  const Type *own = value->type;
  if (is_absolute_value(value) && fits(node_without_conversions(value->kids[0]), type)) return true;
  if (own->kind != type->kind || own->is_enum || node_reads_bit_field(value)) return false;
  return type_equal(own, type) || (own->size < type->size && (type->is_signed || own->kind == TYPE_FLOAT));
}

static bool has_store(const Node *node) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_store(node->kids[k])) return true;
  return node && flow_target(node);
}

static bool only_computes(const Node *node) { return !has_store(node) && !flow_writes_memory(node); }

/* Matches a strict comparison that holds if `value` is beyond the extreme. */
static bool take_comparison(const Finder *f, Contest *update, const Node *test, const Node *value) {
  const Type *type = update->accesses[0]->type;
  test = node_without_conversions(test);
  value = node_without_conversions(value);
  if (test->kind != NODE_BINARY || (test->op != OP_LT && test->op != OP_GT) || test->macro ||
      type->kind == TYPE_POINTER || !fits(value, type) || !only_computes(value))
    return false;
  for (int side = 0; side < 2; side++) {
    if (!node_equal(node_without_conversions(test->kids[side]), value) ||
        !take_extreme(f, update, test->kids[!side]))
      continue;
    update->extreme.is_greatest = (test->op == OP_GT) == !side;
    update->extreme.takes_any_order =
        update->extreme.is_greatest && type->kind == TYPE_FLOAT &&
        value_is_not_negative(f->arena, f->region, &f->region->statements[f->statement], value);
    return true;
  }
  return false;
}

/* Matches the opposite comparison, which holds if the maximum stays. */
static bool take_keeping(const Finder *f, Contest *update, const Node *test, const Node *value) {
  if (!take_comparison(f, update, test, value) || update->extreme.is_greatest) return false;
  update->extreme.is_greatest = update->extreme.lets_nan_in = true;
  return update->accesses[0]->type->kind == TYPE_FLOAT &&
         value_is_not_negative(f->arena, f->region, &f->region->statements[f->statement], value);
}

/* Starts on an update if the statement is `variable = value;`, and returns the value. */
static const Node *begin(const Finder *f, Contest *update, const Node *statement) {
  const Node *store = statement->kind == NODE_EXPRESSION ? node_without_parens(statement->kids[0]) : NULL;
  const Access *target =
      store && store->kind == NODE_ASSIGN && !store->op ? variable_access(f, store->kids[0]) : NULL;
  if (!target) return NULL;
  *update = (Contest){{{target->array}, 1}, f->statement, {target}, 1};
  return store->kids[1];
}

/* `m = x > m ? x : m;` or `m = fmax(m, fabs(x));`. Of two zeros, fmax may return either. */
static bool take_assignment(const Finder *f, Contest *update, const Node *statement) {
  const Node *value = begin(f, update, statement);
  if (!value) return false;
  value = node_without_conversions(value);
  if (value->kind == NODE_CONDITIONAL && value->kids[1] && take_extreme(f, update, value->kids[1]))
    return take_keeping(f, update, value->kids[0], value->kids[2]);
  if (value->kind == NODE_CONDITIONAL)
    return value->kids[1] && take_extreme(f, update, value->kids[2]) &&
           take_comparison(f, update, value->kids[0], value->kids[1]);
  LibraryResult result = value->kind == NODE_CALL ? library_function(value->function).result : RESULT_ANY;
  if ((result != RESULT_GREATER && result != RESULT_LESSER) || value->kid_count != 2 || value->name ||
      !type_equal(value->type, update->accesses[0]->type))
    return false;
  /* A signalling NaN makes them forget all that came before it. */
  if (f->region->unit->modes.signals_nans) return false;
  update->extreme.function = value->function;
  update->extreme.is_greatest = result == RESULT_GREATER;
  for (int side = 0; side < 2; side++) {
    const Node *term = node_without_conversions(value->kids[!side]);
    if (value_is_not_negative(f->arena, f->region, &f->region->statements[f->statement], term) &&
        only_computes(term) && take_extreme(f, update, value->kids[side]))
      return true;
  }
  return false;
}

static bool computes(const Node *test, const Node *part) {
  for (int k = 0; test->op != OP_ADDRESS && k < flow_certain_operands(test); k++)
    if (computes(test->kids[k], part)) return true;
  return node_equal(test, part);
}

/* A thread also notes positions that lose to an earlier thread's, and that the original never computes. */
static bool may_compute_in_vain(const Node *node, const Node *test) {
  if (!node || computes(test, node)) return true;
  if (node->op == OP_ADDRESS)
    node = node_without_parens(node->kids[0]);
  else if (flow_may_trap(node))
    return false;
  for (int k = 0; k < node->kid_count; k++)
    if (!may_compute_in_vain(node->kids[k], test)) return false;
  return true;
}

static bool take_position(const Finder *f, Contest *update, const Node *statement, const Node *test) {
  Contest store;
  const Node *value = begin(f, &store, statement);
  Extreme *extreme = &update->extreme;
  if (!value || node_has_effects(value) || !may_compute_in_vain(value, test) ||
      extreme->array_count == MAX_EXTREME_PARTS)
    return false;
  for (int a = 0; a < extreme->array_count; a++)
    if (extreme->arrays[a] == store.extreme.arrays[0]) return false;
  extreme->takes_any_order = false;
  extreme->arrays[extreme->array_count++] = store.extreme.arrays[0];
  update->accesses[update->access_count++] = store.accesses[0];
  return true;
}

/* `if (x > m) { m = x; at = i; }` */
static bool take_branch(const Finder *f, Contest *update, const Node *branch) {
  if (branch->kind != NODE_IF || (branch->kid_count > 2 && branch->kids[2])) return false;
  bool is_block = branch->kids[1]->kind == NODE_BLOCK;
  const Node *const *stores = is_block ? branch->kids[1]->kids : &branch->kids[1];
  int count = is_block ? branch->kids[1]->kid_count : 1;
  for (int k = 0; k < count; k++) {
    const Node *value = begin(f, update, stores[k]);
    if (!value || !take_comparison(f, update, branch->kids[0], value)) continue;
    for (int other = 0; other < count; other++)
      if (other != k && !take_position(f, update, stores[other], branch->kids[0])) return false;
    return true;
  }
  return false;
}

static bool find_update(const Node *node, void *context) {
  Finder *f = context;
  Contest update;
  if (!node_is_statement(node)) return false;
  if (!take_assignment(f, &update, node) && !take_branch(f, &update, node)) return true;
  PUSH(f->arena, f->found, update);
  return false;
}

static const void *find_updates(Arena *arena, void *region) {
  Finder f = {arena, region};
  for (; f.statement < f.region->statement_count; f.statement++)
    node_visit(f.region->statements[f.statement].body, find_update, &f);
  return COPY(arena, Contests, &f.found);
}

static bool extreme_holds_array(const Extreme *extreme, int array) {
  for (int a = 0; a < extreme->array_count; a++)
    if (extreme->arrays[a] == array) return true;
  return false;
}

bool extremes_hold_array(const Extremes *extremes, int array) {
  for (int e = 0; e < extremes->count; e++)
    if (extreme_holds_array(&extremes->items[e], array)) return true;
  return false;
}

static bool is_update_of(const Contests *updates, const Extreme *extreme, const Access *access) {
  for (const Contest *u = updates->items; u < updates->items + updates->count; u++)
    for (int a = 0; a < u->access_count; a++)
      if (u->accesses[a] == access)
        return !memcmp(u->extreme.arrays, extreme->arrays, sizeof extreme->arrays) &&
               u->extreme.array_count == extreme->array_count &&
               u->extreme.lets_nan_in == extreme->lets_nan_in &&
               u->extreme.is_greatest == extreme->is_greatest && u->extreme.function == extreme->function;
  return false;
}

static int count_mentions(const Node *node, const Var *variable) {
  int count = node && node->var == variable;
  for (int k = 0; node && k < node->kid_count; k++) count += count_mentions(node->kids[k], variable);
  return count;
}

/* A step may have put one node in several places, so the variable's uses are counted too. */
static bool is_only_updated(const Region *region, const Contests *updates, const Extreme *extreme,
                            int index) {
  const Statement *statement = &region->statements[index];
  int uses = 0;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
    if (region->arrays[a->array].kind == ARRAY_ANYWHERE && !region->arrays[extreme->arrays[0]].is_unaliased)
      return false;
    if (extreme_holds_array(extreme, a->array) && !is_update_of(updates, extreme, a)) return false;
  }
  for (const Contest *u = updates->items; u < updates->items + updates->count; u++)
    if (u->statement == index && u->extreme.arrays[0] == extreme->arrays[0]) uses += u->access_count;
  for (int a = 0; a < extreme->array_count; a++)
    uses -= count_mentions(statement->body, region->arrays[extreme->arrays[a]].variable);
  return !uses;
}

Extremes extremes_among(const Body *body, Bits statements) {
  const Contests *updates = body_cached(body, hash_string("extremes"), find_updates, (void *)body->region);
  Extremes extremes = {.count = 0};
  for (const Contest *u = updates->items; u < updates->items + updates->count; u++) {
    bool is_taken = bits_has(statements, u->statement) && extremes.count < MAX_EXTREMES &&
                    !extremes_hold_array(&extremes, u->extreme.arrays[0]);
    FOR_EACH_BIT (s, is_taken ? statements : 0)
      is_taken = is_taken && is_only_updated(body->region, updates, &u->extreme, s);
    if (!is_taken) continue;
    Extreme *extreme = &extremes.items[extremes.count++];
    *extreme = u->extreme;
    for (const Contest *other = u; other < updates->items + updates->count; other++)
      if (bits_has(statements, other->statement) && other->extreme.arrays[0] == extreme->arrays[0])
        extreme->takes_any_order &= other->extreme.takes_any_order;
  }
  return extremes;
}

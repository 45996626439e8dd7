#include "loopir/refine/draft.h"

#include "loopir/ast/node.h"
#include "loopir/ast/print.h"

#include <string.h>

static void *with_room(Arena *arena, const void *items, int count, size_t item_bytes) {
  void *grown = arena_alloc(arena, (size_t)(count + 1) * item_bytes);
  if (count) memcpy(grown, items, (size_t)count * item_bytes);
  return grown;
}

static void append_node(Arena *arena, const Node *const **nodes, int *count, const Node *node) {
  const Node **grown = with_room(arena, *nodes, *count, sizeof(const Node *));
  grown[(*count)++] = node;
  *nodes = grown;
}

Draft draft_of(Arena *arena, const Region *region) {
  Draft draft = {.arena = arena, .region = *region, .names = {arena, region->unit}};
  draft.statements = COPY_ARRAY(arena, Statement, region->statements, region->statement_count);
  draft.region.statements = draft.statements;
  for (int n = 0; n < region->generated_name_count; n++) names_take(&draft.names, region->generated_names[n]);
  return draft;
}

const Var *draft_new_variable(Draft *draft, const char *wish, const Type *type) {
  Region *region = &draft->region;
  const char **names =
      with_room(draft->arena, region->generated_names, region->generated_name_count, sizeof(const char *));
  const char *name = names_fresh(&draft->names, wish);
  names[region->generated_name_count++] = name;
  region->generated_names = names;
  return var_new(draft->arena, name, type);
}

const Var *draft_copy_variable(Draft *draft, const Var *variable) {
  Var *copy = COPY(draft->arena, Var, variable);
  copy->name = draft_new_variable(draft, variable->name, variable->type)->name;
  copy->storage = STORAGE_LOCAL;
  copy->declared_type = NULL;
  copy->initializer = NULL;
  return copy;
}

int draft_add_array(Draft *draft, const Array *array) {
  Array *arrays = with_room(draft->arena, draft->region.arrays, draft->region.array_count, sizeof(Array));
  arrays[draft->region.array_count] = *array;
  draft->region.arrays = arrays;
  return draft->region.array_count++;
}

void draft_remove_array(Draft *draft, int array) {
  Region *region = &draft->region;
  Array *arrays = COPY_ARRAY(draft->arena, Array, region->arrays, region->array_count);
  memmove(&arrays[array], &arrays[array + 1], (size_t)(--region->array_count - array) * sizeof(Array));
  region->arrays = arrays;
  for (int s = 0; s < region->statement_count; s++)
    for (Statement *form = &draft->statements[s]; form; form = statement_own_interior(draft->arena, form)) {
      Access *accesses = statement_own_accesses(draft->arena, form);
      for (int a = 0; a < form->access_count; a++) accesses[a].array -= accesses[a].array > array;
    }
}

Array array_for_variable(Arena *arena, const Array *array, const Var *variable) {
  Array copy = *array;
  copy.variable = variable;
  copy.is_unaliased = true;
  if (array->base.expression)
    copy.base.expression =
        node_substitute(arena, array->base.expression, array->variable, node_var(arena, variable));
  return copy;
}

void draft_add_prologue(Draft *draft, const Node *declaration) {
  append_node(draft->arena, &draft->region.prologue, &draft->region.prologue_count, declaration);
}

void draft_add_pin(Draft *draft, const Node *pin) {
  for (int p = 0; p < draft->region.pin_count; p++)
    if (node_equal(draft->region.pins[p], pin)) return;
  append_node(draft->arena, &draft->region.pins, &draft->region.pin_count, pin);
}

bool draft_has_room(const Draft *draft, int statement_count) {
  return draft->region.statement_count + draft->insertions.count + statement_count <= MAX_STATEMENTS;
}

static Access plain_access(Access access, bool writes) {
  access.reads = !writes;
  access.writes = writes;
  access.is_certain = true;
  access.update = UPDATE_NONE;
  access.is_float_update = false;
  return access;
}

void draft_insert_copy(Draft *draft, Gap gap, const Statement *place, Access to, Access from,
                       const Node *value) {
  Access accesses[] = {plain_access(from, false), plain_access(to, true)};
  Statement copy = *place;
  copy.body = node_assignment(draft->arena, to.node, value);
  copy.accesses = COPY_ARRAY(draft->arena, Access, accesses, COUNT_OF(accesses));
  copy.access_count = COUNT_OF(accesses);
  copy.interior = NULL;
  PUSH(draft->arena, draft->insertions, (Insertion){gap, copy});
}

static int take(const Draft *draft, Gap gap, int depth, Statement *to) {
  int count = 0;
  for (const Insertion *i = draft->insertions.items; i < draft->insertions.items + draft->insertions.count;
       i++)
    if (i->gap.statement == gap.statement && i->gap.is_after == gap.is_after &&
        i->statement.domain.depth == depth)
      to[count++] = i->statement;
  return count;
}

void draft_settle(Draft *draft) {
  if (!draft->insertions.count) return;
  Statement *merged =
      NEW_ARRAY(draft->arena, Statement, draft->region.statement_count + draft->insertions.count);
  int count = 0;
  for (int s = 0; s < draft->region.statement_count; s++) {
    for (int depth = 0; depth <= MAX_COUNTERS; depth++)
      count += take(draft, (Gap){s, false}, depth, merged + count);
    merged[count++] = draft->statements[s];
    for (int depth = MAX_COUNTERS; depth >= 0; depth--)
      count += take(draft, (Gap){s, true}, depth, merged + count);
  }
  draft->region.statements = draft->statements = merged;
  draft->region.statement_count = count;
  draft->insertions.count = 0;
}

Access *statement_own_accesses(Arena *arena, Statement *statement) {
  Access *accesses = COPY_ARRAY(arena, Access, statement->accesses, statement->access_count);
  statement->accesses = accesses;
  return accesses;
}

Statement *statement_own_interior(Arena *arena, Statement *statement) {
  Statement *interior = statement->interior ? COPY(arena, Statement, statement->interior) : NULL;
  statement->interior = interior;
  return interior;
}

/* Walks the tree before and after a rewrite side by side. Returns false if the change is inside an
   object-like macro, which would be printed by its name. */
static bool follow_nodes(const Node *before, const Node *after, const Access *old, Access *accesses,
                         int count) {
  if (before == after) return true;
  for (int a = 0; a < count; a++)
    if (old[a].node == before) accesses[a].node = after;
  bool is_faithful = !before->macro;
  if (after->original == (before->original ? before->original : before))
    for (int k = 0; k < before->kid_count; k++)
      is_faithful &= follow_nodes(before->kids[k], after->kids[k], old, accesses, count);
  return is_faithful;
}

bool statement_rewrite(Draft *draft, Statement *statement, const Node *(*replace)(const Node *, void *),
                       void *context) {
  Arena *arena = draft->arena;
  for (Statement *form = statement; form; form = statement_own_interior(arena, form)) {
    const Access *old = form->accesses;
    const Node *body = node_rewrite(arena, form->body, replace, context);
    if (!follow_nodes(form->body, body, old, statement_own_accesses(arena, form), form->access_count) ||
        !node_print(arena, draft->region.unit, body))
      return false;
    form->body = body;
    Binding *bindings = COPY_ARRAY(arena, Binding, form->bindings, form->binding_count);
    for (int b = 0; b < form->binding_count; b++) {
      const Node *value = node_rewrite(arena, bindings[b].value, replace, context);
      if (value != bindings[b].value && (!follow_nodes(bindings[b].value, value, NULL, NULL, 0) ||
                                         !node_print(arena, draft->region.unit, value)))
        return false;
      bindings[b].value = value;
    }
    form->bindings = bindings;
  }
  return true;
}

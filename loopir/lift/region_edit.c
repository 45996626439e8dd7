#include "loopir/lift/region_edit.h"

#include "ast/node.h"
#include "ast/print.h"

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

RegionEdit region_edit_of(Arena *arena, const Region *region) {
  RegionEdit edit = {.arena = arena, .region = *region, .names = {arena, region->unit}};
  edit.statements = COPY_ARRAY(arena, Statement, region->statements, region->statement_count);
  edit.region.statements = edit.statements;
  for (int n = 0; n < region->generated_name_count; n++) names_take(&edit.names, region->generated_names[n]);
  return edit;
}

const Var *edit_new_variable(RegionEdit *edit, const char *wish, const Type *type) {
  Region *region = &edit->region;
  const char **names =
      with_room(edit->arena, region->generated_names, region->generated_name_count, sizeof(const char *));
  const char *name = names_fresh(&edit->names, wish);
  names[region->generated_name_count++] = name;
  region->generated_names = names;
  return var_new(edit->arena, name, type);
}

const Var *edit_copy_variable(RegionEdit *edit, const Var *variable) {
  Var *copy = COPY(edit->arena, Var, variable);
  copy->name = edit_new_variable(edit, variable->name, variable->type)->name;
  copy->storage = STORAGE_LOCAL;
  copy->declared_type = NULL;
  copy->initializer = NULL;
  return copy;
}

int edit_add_array(RegionEdit *edit, const Array *array) {
  Array *arrays = with_room(edit->arena, edit->region.arrays, edit->region.array_count, sizeof(Array));
  arrays[edit->region.array_count] = *array;
  edit->region.arrays = arrays;
  return edit->region.array_count++;
}

void edit_remove_array(RegionEdit *edit, int array) {
  Region *region = &edit->region;
  Array *arrays = COPY_ARRAY(edit->arena, Array, region->arrays, region->array_count);
  memmove(&arrays[array], &arrays[array + 1], (size_t)(--region->array_count - array) * sizeof(Array));
  region->arrays = arrays;
  for (int s = 0; s < region->statement_count; s++)
    for (Statement *form = &edit->statements[s]; form; form = statement_own_interior(edit->arena, form)) {
      Access *accesses = statement_own_accesses(edit->arena, form);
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

void edit_add_prologue(RegionEdit *edit, const Node *declaration) {
  append_node(edit->arena, &edit->region.prologue, &edit->region.prologue_count, declaration);
}

void edit_add_pin(RegionEdit *edit, const Node *pin) {
  for (int p = 0; p < edit->region.pin_count; p++)
    if (node_equal(edit->region.pins[p], pin)) return;
  append_node(edit->arena, &edit->region.pins, &edit->region.pin_count, pin);
}

bool edit_has_room(const RegionEdit *edit, int statement_count) {
  return edit->region.statement_count + edit->insertions.count + statement_count <= MAX_STATEMENTS;
}

static Access plain_access(Access access, bool writes) {
  access.reads = !writes;
  access.writes = writes;
  access.is_certain = true;
  access.update = UPDATE_NONE;
  access.is_float_update = false;
  return access;
}

void edit_insert_copy(RegionEdit *edit, Gap gap, const Statement *place, Access to, Access from,
                      const Node *value) {
  Access accesses[] = {plain_access(from, false), plain_access(to, true)};
  Statement copy = *place;
  copy.body = node_assignment(edit->arena, to.node, value);
  copy.accesses = COPY_ARRAY(edit->arena, Access, accesses, COUNT_OF(accesses));
  copy.access_count = COUNT_OF(accesses);
  copy.interior = NULL;
  PUSH(edit->arena, edit->insertions, (Insertion){gap, copy});
}

static int take(const RegionEdit *edit, Gap gap, int depth, Statement *to) {
  int count = 0;
  for (const Insertion *i = edit->insertions.items; i < edit->insertions.items + edit->insertions.count; i++)
    if (i->gap.statement == gap.statement && i->gap.is_after == gap.is_after &&
        i->statement.domain.depth == depth)
      to[count++] = i->statement;
  return count;
}

void edit_settle(RegionEdit *edit) {
  if (!edit->insertions.count) return;
  Statement *merged =
      NEW_ARRAY(edit->arena, Statement, edit->region.statement_count + edit->insertions.count);
  int count = 0;
  for (int s = 0; s < edit->region.statement_count; s++) {
    for (int depth = 0; depth <= MAX_COUNTERS; depth++)
      count += take(edit, (Gap){s, false}, depth, merged + count);
    merged[count++] = edit->statements[s];
    for (int depth = MAX_COUNTERS; depth >= 0; depth--)
      count += take(edit, (Gap){s, true}, depth, merged + count);
  }
  edit->region.statements = edit->statements = merged;
  edit->region.statement_count = count;
  edit->insertions.count = 0;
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

bool statement_rewrite(RegionEdit *edit, Statement *statement, const Node *(*replace)(const Node *, void *),
                       void *context) {
  Arena *arena = edit->arena;
  for (Statement *form = statement; form; form = statement_own_interior(arena, form)) {
    const Access *old = form->accesses;
    const Node *body = node_rewrite(arena, form->body, replace, context);
    if (!follow_nodes(form->body, body, old, statement_own_accesses(arena, form), form->access_count) ||
        !node_print(arena, edit->region.unit, body))
      return false;
    form->body = body;
    Binding *bindings = COPY_ARRAY(arena, Binding, form->bindings, form->binding_count);
    for (int b = 0; b < form->binding_count; b++) {
      const Node *value = node_rewrite(arena, bindings[b].value, replace, context);
      if (value != bindings[b].value && (!follow_nodes(bindings[b].value, value, NULL, NULL, 0) ||
                                         !node_print(arena, edit->region.unit, value)))
        return false;
      bindings[b].value = value;
    }
    form->bindings = bindings;
  }
  return true;
}

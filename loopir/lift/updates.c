#include "loopir/lift/updates.h"

#include "ast/node.h"
#include "loopir/lift/accumulations.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/webs.h"

#include <string.h>

static bool uses_node(const Accumulation *accumulation, const Node *node) {
  for (int u = 0; node && u < accumulation->use_count; u++)
    if (accumulation->uses[u] == node_without_parens(node)) return true;
  return false;
}

static bool has_access(const Statement *statement, int array, const Node *use) {
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++)
    if (access->array == array && access->node && node_without_parens(access->node) == use) return true;
  return false;
}

/* Those of the statement's accumulations whose every use is an access to `array`. */
static Accumulations accumulations_into(Arena *arena, const Statement *statement, int array) {
  Accumulations all = accumulations_in(arena, statement->body), found = {0};
  for (int a = 0; a < all.count; a++) {
    bool is_seen = true;
    for (int u = 0; u < all.items[a].use_count; u++)
      is_seen &= has_access(statement, array, all.items[a].uses[u]);
    if (is_seen) PUSH(arena, found, all.items[a]);
  }
  return found;
}

static const Accumulation *accumulation_at(Accumulations accumulations, const Node *node) {
  for (int a = 0; a < accumulations.count; a++)
    if (uses_node(&accumulations.items[a], node)) return &accumulations.items[a];
  return NULL;
}

/* What the accumulations into one array have in common. */
typedef struct {
  const Type *type;
  Update kind;
  int sign; /* of all terms */
  bool mixes_types, mixes_kinds, may_overflow, has_other_accesses;
} Summary;

static Summary summarize(RegionEdit *edit, int array, Bits statements) {
  Summary summary = {0};
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &edit->statements[s];
    Accumulations found = accumulations_into(edit->arena, statement, array);
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      if (access->array != array) continue;
      const Accumulation *a = accumulation_at(found, access->node);
      summary.has_other_accesses |= !a;
      if (!a) continue;
      int sign = a->kind == UPDATE_ADD ? accumulation_sign(a) : 0;
      if (!summary.type)
        summary =
            (Summary){a->uses[0]->type, a->kind, sign, .has_other_accesses = summary.has_other_accesses};
      summary.mixes_types |= !type_equal(summary.type, a->uses[0]->type);
      summary.mixes_kinds |= summary.kind != a->kind;
      summary.may_overflow |= a->may_overflow;
      if (sign != summary.sign) summary.sign = 0;
    }
  }
  return summary;
}

typedef struct {
  Arena *arena;
  Accumulations accumulations;
  const Var *copy;
  const Node **targets; /* the new lvalue of each accumulation */
} Unsigning;

static const Node *unsigned_term(const Unsigning *u, const Term *term) {
  if (!term->value) return node_integer(u->arena, u->copy->type, 1);
  const Node *value = term->value;
  while (value->kind == NODE_CAST && value->is_implicit) value = value->kids[0];
  return node_cast(u->arena, u->copy->type, value);
}

static const Node *accumulate_unsigned(const Node *node, void *context) {
  const Unsigning *u = context;
  for (int i = 0; i < u->accumulations.count; i++) {
    const Accumulation *a = &u->accumulations.items[i];
    if (a->expression != node) continue;
    const Node *value = unsigned_term(u, &a->terms[0]);
    for (const Term *term = a->terms + 1; term < a->terms + a->term_count; term++) {
      Op op = a->kind == UPDATE_MULTIPLY                         ? OP_MUL
              : term->is_subtracted == a->terms[0].is_subtracted ? OP_ADD
                                                                 : OP_SUB;
      value = node_binary(u->arena, op, u->copy->type, value, unsigned_term(u, term));
    }
    const Node *kids[] = {node_var(u->arena, u->copy), value};
    Node *update = node_new(u->arena, NODE_ASSIGN, u->copy->type, kids, 2);
    update->op = a->kind == UPDATE_MULTIPLY ? OP_MUL : a->terms[0].is_subtracted ? OP_SUB : OP_ADD;
    u->targets[i] = kids[0];
    return update;
  }
  return NULL;
}

/* Makes one form of a statement accumulate into `copy`, which will be the array `to`. */
static bool move_to_copy(RegionEdit *edit, Statement *form, int from, int to, const Var *copy) {
  Unsigning u = {edit->arena, accumulations_into(edit->arena, form, from), copy};
  u.targets = NEW_ARRAY(edit->arena, const Node *, u.accumulations.count);
  Statement changed = *form;
  changed.interior = NULL;
  if (!statement_rewrite(edit, &changed, accumulate_unsigned, &u)) return false;
  LIST(Access) accesses = {0};
  for (int i = 0; i < form->access_count; i++) {
    Access access = changed.accesses[i];
    if (access.array == from) {
      const Accumulation *a = accumulation_at(u.accumulations, form->accesses[i].node);
      if (!a) return false;
      if (!access.writes) continue;
      access = (Access){.array = to,
                        .reads = true,
                        .writes = true,
                        .is_certain = access.is_certain,
                        .update = a->kind,
                        .type = copy->type,
                        .node = u.targets[a - u.accumulations.items],
                        .cause = access.cause};
    }
    PUSH(edit->arena, accesses, access);
  }
  form->body = changed.body;
  form->accesses = accesses.items;
  form->access_count = accesses.count;
  return true;
}

static const Type *unsigned_counterpart(Arena *arena, const Type *type) {
  if (!strstr(type->canonical, "long long")) return type_integer(type->size <= 4 ? 4 : 8, false);
  Type *wide = COPY(arena, Type, type_integer(8, false));
  wide->spelling = wide->canonical = "unsigned long long";
  return wide;
}

/* Beside the loop, wherever the conditions around it hold. */
static Statement place_around(Arena *arena, const SourceLoop *loop, const Statement *inside) {
  LIST(Affine) outer = {0};
  for (int c = 0; c < loop->domain.constraint_count; c++)
    if (!loop->domain.constraints[c].counter[loop->depth]) PUSH(arena, outer, loop->domain.constraints[c]);
  return (Statement){.loop = loop->parent,
                     .domain = {loop->depth, outer.items, outer.count},
                     .where = inside->where,
                     .stays_on_thread = inside->stays_on_thread};
}

static Access variable_access(Arena *arena, int array, const Var *variable, const Node *cause) {
  return (Access){.array = array, .type = variable->type, .node = node_var(arena, variable), .cause = cause};
}

/* Loads an unsigned copy before `loop`, accumulates in it, and stores it afterwards. */
static void unsign_in_loop(RegionEdit *edit, int index, const SourceLoop *loop, Bits users) {
  Arena *arena = edit->arena;
  const Var *variable = edit->region.arrays[index].variable;
  const Var *copy = edit_new_variable(edit, arena_format(arena, "%s_bits", variable->name),
                                      unsigned_counterpart(arena, variable->type));
  int copy_index = edit->region.array_count;
  Statement *changed = COPY_ARRAY(arena, Statement, edit->statements, edit->region.statement_count);
  FOR_EACH_BIT (s, users)
    for (Statement *form = &changed[s]; form; form = statement_own_interior(arena, form))
      if (!move_to_copy(edit, form, index, copy_index, copy)) return;
  const Statement *first = &edit->statements[bits_first(users)];
  const Access *model = first->accesses;
  while (model->array != index) model++;
  Statement place = place_around(arena, loop, first);
  Access outer = variable_access(arena, index, variable, model->cause);
  Access inner = variable_access(arena, copy_index, copy, model->cause);
  Bits inside = loop_statements(&edit->region, loop);
  edit_insert_copy(edit, (Gap){bits_first(inside), false}, &place, inner, outer,
                   node_cast(arena, copy->type, outer.node));
  edit_insert_copy(edit, (Gap){bits_first(inside) + bits_count(inside) - 1, true}, &place, outer, inner,
                   node_cast(arena, variable->type, inner.node));
  FOR_EACH_BIT (s, users) edit->statements[s] = changed[s];
  Array array = array_for_variable(arena, &edit->region.arrays[index], copy);
  edit_add_array(edit, &array);
  edit_add_prologue(edit, node_declaration(arena, copy, node_integer(arena, type_integer(4, true), 0)));
}

static bool reads_anywhere(const Region *region) {
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].kind == ARRAY_ANYWHERE) return true;
  return false;
}

/* In each outermost loop that does nothing else with the variable. */
static void unsign_variable(RegionEdit *edit, int index) {
  const Region *region = &edit->region;
  if (!region->arrays[index].is_unaliased && reads_anywhere(region)) return;
  for (int l = 0; l < region->loop_count; l++) {
    Bits users = array_users(region, index) & loop_statements(region, region->loops[l]);
    Summary summary = summarize(edit, index, users);
    if (summary.may_overflow && !summary.has_other_accesses && !summary.mixes_kinds && !summary.mixes_types &&
        type_equal(summary.type, region->arrays[index].variable->type) && edit_has_room(edit, 2))
      unsign_in_loop(edit, index, region->loops[l], users);
  }
}

static void mark_form(RegionEdit *edit, Statement *form, int array, bool terms_have_one_sign) {
  Accumulations found = accumulations_into(edit->arena, form, array);
  for (const Accumulation *a = found.items; a < found.items + found.count; a++) {
    if (a->may_overflow && !terms_have_one_sign) continue;
    bool is_held_back = a->uses[0]->type->kind == TYPE_FLOAT && !edit->region.options->reassociate;
    Access *accesses = statement_own_accesses(edit->arena, form);
    for (Access *access = accesses; access < accesses + form->access_count; access++) {
      if (access->array != array || !uses_node(a, access->node)) continue;
      access->is_float_update = is_held_back;
      access->update = is_held_back ? UPDATE_NONE : a->kind;
    }
  }
}

static void mark_array(RegionEdit *edit, int index) {
  const Array *array = &edit->region.arrays[index];
  /* Whether a sum traps depends on its order. */
  if (edit->region.unit->modes.traps &&
      summarize(edit, index, array_users(&edit->region, index)).may_overflow)
    return;
  if (array->kind == ARRAY_VARIABLE && !array->is_temporary && !array->dimension_count)
    unsign_variable(edit, index);
  Bits users = array_users(&edit->region, index);
  Summary summary = summarize(edit, index, users);
  if (!summary.type || summary.mixes_types) return;
  /* The loops around an integer temporary's own are free as they are, and its compiler reorders the sum. */
  if (array->is_temporary && summary.type->kind != TYPE_FLOAT && !edit->region.options->reassociate) return;
  FOR_EACH_BIT (s, users)
    for (Statement *form = &edit->statements[s]; form && form->loop;
         form = statement_own_interior(edit->arena, form))
      mark_form(edit, form, index, summary.sign != 0);
}

void updates_mark(RegionEdit *edit) {
  for (int a = 0, count = edit->region.array_count; a < count; a++) mark_array(edit, a);
  edit_settle(edit);
}

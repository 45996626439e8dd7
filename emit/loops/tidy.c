#include "emit/loops/tidy.h"

#include "ast/build.h"
#include "ast/flow/words.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "emit/loops/uses.h"

#include <string.h>

typedef struct {
  Arena *arena;
  const Unit *unit;
  bool keeps_braces; /* another -D may turn a macro into several statements */
} Tidier;

static const Node *tidy(const Tidier *t, const Node *node);

/* What the user wrote stays as it is. */
static bool is_generated(const Node *node, NodeKind kind) {
  return node && node->kind == kind && !span_exists(node->where) && !node->original && !node->macro;
}

/* The one variable that a generated statement declares, or NULL. */
static const Node *sole_declarator(const Node *statement) {
  bool is_one = is_generated(statement, NODE_DECLARATIONS) && statement->kid_count == 1;
  return is_one && statement->kids[0]->var->is_generated ? statement->kids[0] : NULL;
}

static bool is_empty(const Node *node) {
  return !node || (is_generated(node, NODE_BLOCK) && !node->kid_count);
}

static bool are_declarations(Nodes list, int first, int end) {
  for (int s = first; s < end; s++)
    if (list.items[s]->kind != NODE_DECLARATIONS && list.items[s]->kind != NODE_COMMENT) return false;
  return true;
}

/* Whether a block's statements can follow `before` without its braces. */
static bool may_dissolve(const Tidier *t, const Node *block, Nodes before, bool is_last) {
  for (int k = 0; k < block->kid_count; k++) {
    const Node *statement = block->kids[k];
    if (statement->kind != NODE_DECLARATIONS) continue;
    if (!is_last || !is_generated(statement, NODE_DECLARATIONS) || !statement->kids[0]->var->is_generated ||
        (t->unit->standard < 1999 && !are_declarations(before, 0, before.count)))
      return false;
    /* The last of several copies should look like the others. */
    if (before.count && before.items[before.count - 1]->kind == NODE_BLOCK) return false;
    for (int s = 0; s < before.count; s++)
      for (int d = 0; d < statement->kid_count; d++)
        if (mentions_name(before.items[s], statement->kids[d]->var->name) &&
            before.items[s]->kind == NODE_DECLARATIONS)
          return false;
  }
  return true;
}

static Nodes without_needless_blocks(const Tidier *t, const Node *block) {
  Nodes kids = {0}, list = {0};
  for (int k = 0; k < block->kid_count; k++) {
    const Node *kid = tidy(t, block->kids[k]);
    if (!is_empty(kid)) PUSH(t->arena, kids, kid);
  }
  for (int k = 0; k < kids.count; k++) {
    const Node *kid = kids.items[k];
    if (!is_generated(kid, NODE_BLOCK) || !may_dissolve(t, kid, list, k == kids.count - 1))
      PUSH(t->arena, list, kid);
    else
      for (int inner = 0; inner < kid->kid_count; inner++) PUSH(t->arena, list, kid->kids[inner]);
  }
  return list;
}

static void remove_at(Nodes *list, int index) {
  memmove(list->items + index, list->items + index + 1, sizeof(Node *) * (size_t)(--list->count - index));
}

/* The value, if the statement is `name = value;` and has nothing in it that would be lost. */
static const Node *first_value(const Tidier *t, const Node *statement, const char *name) {
  const Node *assignment = statement->kind == NODE_EXPRESSION ? statement->kids[0] : NULL;
  if (!assignment || assignment->kind != NODE_ASSIGN || assignment->op || statement->macro ||
      assignment->macro || assignment->kids[0]->kind != NODE_VAR || !mentions_name(assignment->kids[0], name))
    return NULL;
  const Node *value = assignment->kids[1];
  bool is_plain = !mentions_name(value, name) && !trivia_starts_in(t->unit, statement->span);
  return is_plain && node_print(t->arena, t->unit, value) ? value : NULL;
}

/* Compilers cannot tell that a scalar set in a loop or a branch is set whenever a later statement reads it.
 */
static bool seems_unset(const Tidier *t, const Var *var, Nodes list, int use) {
  TypeKind kind = var->type->kind;
  bool may_be_counter = kind == TYPE_INTEGER && t->unit->standard < 1999;
  if (kind < TYPE_BOOL || kind > TYPE_POINTER || var->type->is_enum || may_be_counter) return false;
  if (list.items[use]->kind == NODE_BLOCK || list.items[use]->kind == NODE_EXPRESSION) return false;
  while (++use < list.count)
    if (reads_name(list.items[use], var->name)) return true;
  return false;
}

/* Goes backward, since a declaration that is dropped may have been the only use of an earlier one. */
static void settle_declarations(const Tidier *t, Nodes *list) {
  for (int s = list->count - 1; s >= 0; s--) {
    const Node *declarator = sole_declarator(list->items[s]);
    if (!declarator) continue;
    int use = s + 1;
    while (use < list->count && !mentions_name(list->items[use], declarator->var->name)) use++;
    if (use == list->count) {
      if (!declarator->kids[0] || !node_has_effects(declarator->kids[0])) remove_at(list, s);
      continue;
    }
    if (declarator->kids[0]) continue;
    if (!strchr(declarator->name, '[') && seems_unset(t, declarator->var, *list, use))
      list->items[s] = build_declarator(t->arena, node_var(t->arena, declarator->var), declarator->specifiers,
                                        declarator->name, build_int(t->arena, 0));
    const Node *value = first_value(t, list->items[use], declarator->var->name);
    if (!value || (t->unit->standard < 1999 && !are_declarations(*list, s, use))) continue;
    list->items[use] = build_declarator(t->arena, node_var(t->arena, declarator->var), declarator->specifiers,
                                        declarator->name, value);
    remove_at(list, s);
  }
}

/* A pointer into a buffer, through which a store is a use. */
static bool is_slice(const Node *declarator) {
  return declarator->var->type->kind == TYPE_OTHER && declarator->kids[0];
}

/* A copy whose readers run elsewhere would draw a warning that it is only set. */
static void discard_unread(const Tidier *t, Nodes *list) {
  for (int s = 0, count = list->count; s < count; s++) {
    const Node *declarator = sole_declarator(list->items[s]);
    if (!declarator || is_slice(declarator)) continue;
    int use = s + 1;
    while (use < list->count && !reads_name(list->items[use], declarator->var->name)) use++;
    if (use == list->count)
      PUSH(t->arena, *list, build_discard(t->arena, node_var(t->arena, declarator->var)));
  }
}

static const Node *bare_declarator(const Node *statement) {
  if (!is_generated(statement, NODE_DECLARATIONS)) return NULL;
  const Node *first = statement->kids[0];
  return first->var->is_generated && *first->specifiers && !first->kids[0] ? first : NULL;
}

static void join_declarations(const Tidier *t, Nodes *list) {
  for (int s = list->count - 1; s > 0; s--) {
    const Node *before = list->items[s - 1], *after = list->items[s];
    if (!bare_declarator(before) || !bare_declarator(after) ||
        before->kids[0]->var->type->kind == TYPE_OTHER || after->kids[0]->var->type->kind == TYPE_OTHER ||
        strcmp(before->kids[0]->specifiers, after->kids[0]->specifiers) != 0)
      continue;
    Nodes declarators = {0};
    for (int d = 0; d < before->kid_count; d++) PUSH(t->arena, declarators, before->kids[d]);
    for (int d = 0; d < after->kid_count; d++) PUSH(t->arena, declarators, after->kids[d]);
    list->items[s - 1] = node_new(t->arena, NODE_DECLARATIONS, NULL, declarators.items, declarators.count);
    remove_at(list, s);
  }
}

static const Node *tidy_statements(const Tidier *t, const Node *block) {
  Nodes list = without_needless_blocks(t, block);
  settle_declarations(t, &list);
  discard_unread(t, &list);
  join_declarations(t, &list);
  return block_of(t->arena, t->unit, list);
}

/* Whether it is an expression, or loops around one or around braces, so that no `else` can be in doubt. */
static bool ends_plainly(const Node *node) {
  while (node && (node->kind == NODE_FOR || node->kind == NODE_PRAGMA))
    node = node->kids[node->kid_count - 1];
  return node && (node->kind == NODE_EXPRESSION || node->kind == NODE_RETURN || node->kind == NODE_BLOCK);
}

static const Node *braced(const Tidier *t, const Node *node) {
  node = tidy(t, node);
  return !node || node->kind == NODE_BLOCK ? node : build_block(t->arena, NODES(node));
}

/* Under -fopenmp-simd, gcc 12 takes a directive that it ignores for a whole statement. */
static bool may_be_ignored(const Node *node) {
  return node->kind == NODE_PRAGMA && !strstr(node->name, "simd");
}

static const Node *unbraced(const Tidier *t, const Node *block) {
  const Node *only = is_generated(block, NODE_BLOCK) && block->kid_count == 1 ? block->kids[0] : NULL;
  return only && !t->keeps_braces && ends_plainly(only) && !may_be_ignored(only) ? only : block;
}

static const Node *tidy_if(const Tidier *t, const Node *node) {
  const Node *condition = node->kids[0], *then = braced(t, node->kids[1]);
  const Node *otherwise = node->kid_count > 2 ? braced(t, node->kids[2]) : NULL;
  if (is_generated(condition, NODE_INTEGER) && !condition->name) return condition->value ? then : otherwise;
  if (is_empty(otherwise)) {
    if (is_empty(then) && !node_has_effects(condition)) return NULL;
    return build_if(t->arena, condition, unbraced(t, then), NULL);
  }
  if (is_generated(otherwise, NODE_BLOCK) && otherwise->kid_count == 1 && otherwise->kids[0]->kind == NODE_IF)
    otherwise = otherwise->kids[0];
  else if (otherwise->kid_count == 1 && otherwise->kids[0]->kind == NODE_FOR)
    otherwise = unbraced(t, otherwise);
  return build_if(t->arena, condition, then, otherwise);
}

static const Node *tidy_for(const Tidier *t, const Node *node) {
  const Node *test = node->kids[1], *body = braced(t, node->kids[3]);
  const Var *counter = test && test->kind == NODE_BINARY ? test->kids[0]->var : NULL;
  if (is_empty(body) && counter && counter->is_generated) return NULL;
  const Node *only = is_generated(body, NODE_BLOCK) && body->kid_count == 1 ? body->kids[0] : NULL;
  const Node *inner = only;
  while (is_generated(inner, NODE_FOR)) inner = inner->kids[3];
  bool is_choice = is_generated(inner, NODE_IF) && inner->kid_count > 2 && inner->kids[2];
  return build_for(t->arena, node->kids[0], test, node->kids[2], is_choice ? only : unbraced(t, body));
}

static const Node *tidy_pragma(const Tidier *t, const Node *node) {
  int last = node->kid_count - 1;
  const Node *statement = tidy(t, node->kids[last]);
  if (is_empty(statement)) return NULL;
  if (statement->kind == NODE_BLOCK && statement->kid_count == 1 &&
      is_generated(statement->kids[0], NODE_FOR))
    statement = unbraced(t, statement);
  return build_pragma(t->arena, node->name, (Nodes){(const Node **)node->kids, last}, statement);
}

/* Returns NULL for a statement that does nothing. */
static const Node *tidy(const Tidier *t, const Node *node) {
  if (is_generated(node, NODE_BLOCK)) return tidy_statements(t, node);
  if (is_generated(node, NODE_IF)) return tidy_if(t, node);
  if (is_generated(node, NODE_FOR)) return tidy_for(t, node);
  if (is_generated(node, NODE_FORM) && node->kid_count == 1 && node->kids[0]->kind == NODE_FOR) {
    const Node *loop = tidy(t, node->kids[0]);
    return loop ? build_form(t->arena, NULL, PRECEDENCE_COMMA, node->name, NODES(loop)) : NULL;
  }
  return is_generated(node, NODE_PRAGMA) ? tidy_pragma(t, node) : node;
}

const Node *tidy_block(Arena *arena, const Region *region, const Node *block) {
  return tidy_statements(&(Tidier){arena, region->unit, region->pins_code}, block);
}

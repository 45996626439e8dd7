#include "emit/loops/tidy.h"

#include "ast/build.h"
#include "emit/loops/uses.h"

#include <string.h>

enum { LEAST_BOUND_USES = 2, LEAST_PLACE_USES = 3, LEAST_PLACE_SIZE = 5 };
/* A bound such as min(n, i + 4) takes one use more to earn its line. */
enum { SHORT_BOUND_SIZE = 5 };

typedef struct {
  const Node *value;
  const char *wish;
  int uses, least_uses;
  const Node *name; /* once it has one */
} Repeat;

typedef struct {
  Arena *arena;
  Names *names;
  LIST(Repeat) repeats; /* of one block */
} Namer;

static bool is_generated_name(const Node *node) { return node->kind == NODE_VAR && node->var->is_generated; }

static void note(Namer *namer, const Node *value, const char *stem, const char *suffix, int least_uses) {
  for (int r = 0; r < namer->repeats.count; r++)
    if (node_equal(namer->repeats.items[r].value, value)) {
      namer->repeats.items[r].uses++;
      return;
    }
  PUSH(namer->arena, namer->repeats,
       (Repeat){value, arena_format(namer->arena, "%s_%s", stem, suffix), 1, least_uses});
}

/* A minimum or a maximum cannot overflow or trap, so it may be computed before the loops that lead to it. */
static bool find_bound(const Node *node, void *namer) {
  const Node *test = node->kind == NODE_FOR ? node->kids[1] : NULL;
  if (test && test->kind == NODE_BINARY && is_generated_name(test->kids[0]) &&
      test->kids[1]->kind == NODE_FORM)
    note(namer, test->kids[1], test->kids[0]->var->name, "end",
         LEAST_BOUND_USES + (node_size(test->kids[1]) <= SHORT_BOUND_SIZE));
  return node_is_statement(node);
}

/* A place might overflow where it is not used, so only those count that the block is sure to compute. */
static bool find_place(const Node *node, void *namer) {
  if (node->kind == NODE_INDEX && is_generated_name(node->kids[0])) {
    const Node *index = node->kids[1];
    if ((index->op == OP_ADD || index->op == OP_SUB) && index->kids[1]->kind == NODE_INTEGER)
      index = index->kids[0];
    if (!span_exists(index->where) && node_size(index) >= LEAST_PLACE_SIZE)
      note(namer, index, node->kids[0]->var->name, "at", LEAST_PLACE_USES);
  }
  bool may_skip = node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR;
  return !may_skip && (!node_is_statement(node) || node->kind == NODE_EXPRESSION ||
                       node->kind == NODE_DECLARE || node->kind == NODE_DECLARATIONS);
}

static bool is_known_at_start(Arena *arena, const Node *value, const Node *block, VariableUses of_block) {
  VariableUses uses = free_variables(arena, value);
  for (int u = 0; u < uses.count; u++) {
    const char *name = uses.items[u].variable->name;
    const VariableUse *use = find_use(of_block, name);
    if (!use || use->is_written || declares_name(block, name)) return false;
  }
  return true;
}

static const Node *use_names(const Node *node, void *context) {
  const Namer *namer = context;
  for (int r = 0; r < namer->repeats.count && !span_exists(node->where); r++)
    if (namer->repeats.items[r].name && node_equal(namer->repeats.items[r].value, node))
      return namer->repeats.items[r].name;
  return NULL;
}

static bool is_ours(const Node *node) {
  return node && node_is_statement(node) && !span_exists(node->where) && !node->macro;
}

/* Unlike node_rewrite, this leaves generated statements looking generated. */
static const Node *with_names(Namer *namer, const Node *node) {
  if (!is_ours(node) || node->original) return node_rewrite(namer->arena, node, use_names, namer);
  Node *copy = COPY(namer->arena, Node, node);
  const Node **kids = NEW_ARRAY(namer->arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++) kids[k] = with_names(namer, node->kids[k]);
  copy->kids = kids;
  return copy;
}

static const Node *name_in_block(Arena *arena, Names *names, const Node *block) {
  Namer namer = {arena, names};
  node_visit(block, find_bound, &namer);
  for (int k = 0; k < block->kid_count; k++) node_visit(block->kids[k], find_place, &namer);
  VariableUses uses = namer.repeats.count ? free_variables(arena, block) : (VariableUses){0};
  Nodes statements = {0};
  for (int r = 0; r < namer.repeats.count; r++) {
    Repeat *repeat = &namer.repeats.items[r];
    if (repeat->uses < repeat->least_uses || !is_known_at_start(arena, repeat->value, block, uses)) continue;
    const Type *type = repeat->value->type;
    const char *name = names_fresh(names, repeat->wish);
    repeat->name = build_name(arena, type, name);
    PUSH(arena, statements,
         build_declarator(arena, repeat->name, arena_format(arena, "const %s", type->canonical), name,
                          repeat->value));
  }
  if (!statements.count) return block;
  for (int k = 0; k < block->kid_count; k++) PUSH(arena, statements, with_names(&namer, block->kids[k]));
  return build_block(arena, statements);
}

static bool collapses(const Node *pragma) {
  for (int k = 0; k < pragma->kid_count - 1; k++)
    if (mentions_name(pragma->kids[k], "collapse")) return true;
  return false;
}

/* Nothing may come between the next `sealed` loops, which OpenMP takes as one. */
static const Node *name_within(Arena *arena, Names *names, const Node *node, int sealed) {
  if (!is_ours(node) || node->original) return node;
  if (node->kind == NODE_PRAGMA && collapses(node)) sealed = 2;
  if (node->kind == NODE_FOR && sealed) sealed--;
  if (node->kind == NODE_BLOCK && !sealed) node = name_in_block(arena, names, node);
  Node *copy = COPY(arena, Node, node);
  const Node **kids = NEW_ARRAY(arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++) kids[k] = name_within(arena, names, node->kids[k], sealed);
  copy->kids = kids;
  return copy;
}

const Node *name_repeats(Arena *arena, Names *names, const Node *block) {
  return name_within(arena, names, block, 0);
}

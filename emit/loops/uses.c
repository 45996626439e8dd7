#include "emit/loops/uses.h"

#include "ast/flow/effects.h"
#include "ast/flow/words.h"

#include <string.h>

typedef struct {
  Arena *arena;
  LIST(const char *) declared; /* in scope */
  VariableUses uses;
} Finder;

const VariableUse *find_use(VariableUses uses, const char *name) {
  for (int u = 0; u < uses.count; u++)
    if (!strcmp(uses.items[u].variable->name, name)) return &uses.items[u];
  return NULL;
}

static void note_use(Finder *finder, VariableUse use) {
  for (int d = 0; d < finder->declared.count; d++)
    if (!strcmp(finder->declared.items[d], use.variable->name)) return;
  VariableUse *known = (VariableUse *)find_use(finder->uses, use.variable->name);
  if (!known) {
    PUSH(finder->arena, finder->uses, use);
    return;
  }
  known->is_read |= use.is_read;
  known->is_written |= use.is_written;
  known->is_addressed |= use.is_addressed;
}

/* `use` tells what becomes of the node, and so of the variable that it is, or is a member of. */
static void find_uses(Finder *finder, const Node *node, VariableUse use) {
  if (!node) return;
  if (node->kind == NODE_VAR) {
    use.variable = node->var;
    note_use(finder, use);
  }
  if (node->kind == NODE_DECLARE) PUSH(finder->arena, finder->declared, node->var->name);
  int scope = finder->declared.count;
  for (int k = 0; k < node->kid_count; k++) {
    VariableUse of_kid = {.is_read = true};
    if (node->kind == NODE_PAREN || (node->kind == NODE_MEMBER && !node->is_arrow)) of_kid = use;
    if (!k && flow_target(node)) of_kid = (VariableUse){.is_read = node->op != OP_NONE, .is_written = true};
    of_kid.is_addressed |= node->op == OP_ADDRESS;
    find_uses(finder, node->kids[k], of_kid);
  }
  if (node->kind == NODE_BLOCK || node->kind == NODE_FOR) finder->declared.count = scope;
}

VariableUses free_variables(Arena *arena, const Node *code) {
  Finder finder = {arena};
  find_uses(&finder, code, (VariableUse){.is_read = true});
  return finder.uses;
}

bool mentions_name(const Node *code, const char *name) {
  if (!code || code->kind == NODE_COMMENT) return false;
  if (code->kind == NODE_VAR) return !strcmp(code->var->name, name);
  if ((code->function && !strcmp(code->function->name, name)) ||
      (code->name && words_in_text(code->name, name)) ||
      (code->specifiers && words_in_text(code->specifiers, name)))
    return true;
  for (int k = 0; k < code->kid_count; k++)
    if (mentions_name(code->kids[k], name)) return true;
  return false;
}

static bool target_reads_name(const Node *target, const char *name) {
  bool is_member = target->kind == NODE_MEMBER && !target->is_arrow;
  if (target->kind == NODE_INDEX && mentions_name(target->kids[1], name)) return true;
  if (target->kind == NODE_INDEX || target->kind == NODE_PAREN || is_member ||
      (target->kind == NODE_CAST && target->is_implicit))
    return target_reads_name(target->kids[0], name);
  return target->kind != NODE_VAR && mentions_name(target, name);
}

bool reads_name(const Node *code, const char *name) {
  if (!code || !node_is_statement(code) || code->kind == NODE_TEXT) return mentions_name(code, name);
  const Node *effect = code->kind == NODE_EXPRESSION ? node_without_parens(code->kids[0]) : NULL;
  if (effect && flow_target(effect))
    return target_reads_name(flow_target(effect), name) ||
           (effect->kid_count > 1 && mentions_name(effect->kids[1], name));
  for (int k = 0; k < code->kid_count; k++)
    if (reads_name(code->kids[k], name)) return true;
  return false;
}

bool declares_name(const Node *code, const char *name) {
  if (!code) return false;
  if (code->kind == NODE_DECLARE && !strcmp(code->var->name, name)) return true;
  for (int k = 0; k < code->kid_count; k++)
    if (declares_name(code->kids[k], name)) return true;
  return false;
}

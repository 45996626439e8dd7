/* Object-like macros that hold code. A guard can test the value that -D gives a macro, but not its code. */
#include "loopir/lift/lifter.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 6 };

typedef struct {
  const Node *const *nodes;
  int count;
} Scope;

static bool changes(const Node *node, const Var *var) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (changes(node->kids[k], var)) return true;
  return node->kind == NODE_DECLARE ? node->var == var : is_store(node) && stored_var(node->kids[0]) == var;
}

static bool changes_in(Scope scope, const Var *var) {
  for (int n = 0; n < scope.count; n++)
    if (changes(scope.nodes[n], var)) return true;
  return false;
}

/* What the node, spelled by a macro, adds to a value that is the same throughout `scope`; or NULL. */
static const char *code_in(Scope scope, const Node *node) {
  if (is_store(node)) return "an assignment";
  switch (node->kind) {
  case NODE_VAR:
    if (node->type->kind == TYPE_ARRAY || node->type->kind == TYPE_POINTER) return "an array or a pointer";
    return changes_in(scope, node->var) ? "a variable that changes" : NULL;
  case NODE_INDEX: return "an access";
  case NODE_MEMBER: return node->is_arrow || node->is_macro_fragment ? "an access" : NULL;
  case NODE_UNARY: return node->op == OP_DEREFERENCE || node->op == OP_ADDRESS ? "an access" : NULL;
  case NODE_CALL: return node->function->is_from_system ? NULL : "a call";
  /* These may owe no more to a macro than a type or an empty hint. Their parts are judged on their own. */
  case NODE_DECLARE:
  case NODE_DECLARATIONS:
  case NODE_FOR:
  case NODE_WHILE: return node->macro ? "a statement" : NULL;
  default: return node_is_statement(node) ? "a statement" : NULL;
  }
}

/* Whether the files define the macro outright, and so too each macro that it mentions. Then -D cannot change
 * it. Pasting may mention any. */
static bool is_settled(Arena *arena, const Unit *unit, const char *name, int depth) {
  if (depth > MAX_MACRO_DEPTH || table_get(&unit->optional_macros, hash_string(name))) return false;
  bool is_defined = false;
  for (int d = 0; d < unit->definitions.count; d++) {
    if (strcmp(unit->definitions.items[d].name, name) != 0) continue;
    is_defined = true;
    char *rest = arena_string(arena, unit->definitions.items[d].text);
    if (strstr(rest, "##") || strstr(rest, "%:%:")) return false;
    for (const char *word; (word = strsep(&rest, " "));)
      if (strcmp(word, name) != 0 && table_get(&unit->macros, hash_string(word)) &&
          !is_settled(arena, unit, word, depth + 1))
        return false;
  }
  return is_defined;
}

static void check_node(Lifter *l, Scope scope, const Node *node, const Node *macro) {
  if (!node || l->has_failed) return;
  /* Even one that does nothing today, as `TRACE;` may. */
  bool is_macro_statement = node->kind == NODE_EXPRESSION && node->kids[0]->macro;
  if (!macro && node->macro) macro = node;
  if (!macro && is_macro_statement) macro = node->kids[0];
  const char *code = macro || node->is_macro_fragment ? code_in(scope, node) : NULL;
  if (code && macro && is_settled(l->arena, l->unit, macro->macro, 0)) code = NULL;
  if (code && macro)
    give_up(l, REASON_UNSUPPORTED, macro, "the macro `%s` holds %s, which -D could replace", macro->macro,
            code);
  else if (code)
    give_up(l, REASON_UNSUPPORTED, node, "a macro in `%s` holds %s, which -D could replace",
            quote_node(l, node), code);
  for (int k = 0; k < node->kid_count; k++) check_node(l, scope, node->kids[k], macro);
}

void refuse_macro_code(Lifter *l, const Node *const *nodes, int count) {
  for (int n = 0; n < count; n++) check_node(l, (Scope){nodes, count}, nodes[n], NULL);
}

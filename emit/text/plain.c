#include "emit/text/plain.h"

#include "ast/flow/liveness.h"
#include "ast/flow/words.h"
#include "ast/node.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  Arena *arena;
  Span region;
  LIST(const Var *) variables;
  LIST(const Function *) callees; /* static ones, which inlining could leave unused */
} OuterLocals;

static bool is_word_byte(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

static const char *without_spaces(Arena *arena, const char *text) {
  Text kept = text_new(arena);
  for (; *text; text++)
    if (!isspace((unsigned char)*text)) text_add_char(&kept, *text);
  return kept.bytes;
}

static void add_comment(Code *code, const char *comment) {
  Text lines = text_new(code->arena);
  while (*comment) {
    size_t length = strcspn(comment, "\r\n");
    text_format(&lines, "%s%.*s\n", *comment == '*' ? " " : "", (int)length, comment);
    comment += length + strspn(comment + length, " \t\r\n");
  }
  code_add(code, lines.bytes);
}

static void add_lost_comments(Code *code, const Region *region, const char *fast_path) {
  const Unit *unit = region->unit;
  const char *kept = without_spaces(code->arena, fast_path);
  for (int t = 0; t < unit->trivia_count; t++) {
    if (unit->trivia[t].kind != TRIVIA_COMMENT || !span_contains(region->span, unit->trivia[t].span))
      continue;
    const char *comment = source_text(code->arena, unit->source, unit->trivia[t].span);
    if (!strstr(kept, without_spaces(code->arena, comment))) add_comment(code, comment);
  }
}

static void collect_callee(OuterLocals *locals, const Function *callee) {
  for (int f = 0; f < locals->callees.count; f++)
    if (locals->callees.items[f] == callee) return;
  if (callee->is_static && !callee->is_from_system) PUSH(locals->arena, locals->callees, callee);
}

static bool collect_outer_local(const Node *node, void *context) {
  OuterLocals *locals = context;
  if (node->kind == NODE_CALL) collect_callee(locals, node->function);
  if (node->kind != NODE_VAR || !span_exists(node->var->where) ||
      span_contains(locals->region, node->var->where) || node->var->storage == STORAGE_GLOBAL ||
      node->var->storage == STORAGE_THREAD)
    return true;
  for (int v = 0; v < locals->variables.count; v++)
    if (locals->variables.items[v] == node->var) return true;
  PUSH(locals->arena, locals->variables, node->var);
  return true;
}

/* Whether the fast path may have a variable of its own under this name. */
static bool may_be_shadowed(const Region *region, const Var *variable) {
  for (int l = 0; l < region->loop_count; l++)
    if (region->loops[l]->counter == variable) return true;
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].is_temporary && region->arrays[a].variable == variable) return true;
  for (int s = 0; s < region->statement_count; s++)
    for (int b = 0; b < region->statements[s].binding_count; b++)
      if (region->statements[s].bindings[b].variable == variable) return true;
  return false;
}

static bool is_still_used(const Region *region, const Var *variable, const char *fast_path, bool shadows) {
  if (may_be_shadowed(region, variable)) return !shadows && words_in_text(fast_path, variable->name);
  bool is_mentioned = false;
  for (int s = 0; s < region->statement_count; s++) {
    const Node *body = region->statements[s].body;
    if (flow_passage(body, variable).is_read) return true;
    is_mentioned |= node_mentions(body, variable);
  }
  /* Statements that only set it do not use it. */
  return !is_mentioned && words_in_text(fast_path, variable->name);
}

/* Whether a line at the top level starts like `T name` or `T *name`. */
static bool may_declare(const char *fast_path) {
  for (const char *line = fast_path; *line; line += strcspn(line, "\n") + 1) {
    const char *at = line;
    while (is_word_byte(*at)) at++;
    if (at == line) continue;
    if (!strncmp(line, "__typeof", 8) || !strncmp(line, "typeof", 6)) return true;
    if (*at == ' ' && (is_word_byte(at[1]) || (at[1] == '*' && at[2] != '=') || !strncmp(at, " (*", 3)))
      return true;
  }
  return false;
}

void plain_add(Code *code, const Region *region, const char *fast_path, bool in_block, bool shadows) {
  add_lost_comments(code, region, fast_path);
  if (!in_block) code_open_block(code);
  OuterLocals locals = {code->arena, region->span};
  for (int r = 0; r < region->root_count; r++) {
    const Node *root = region->roots[r];
    node_visit(root->original ? root->original : root, collect_outer_local, &locals);
  }
  for (int f = 0; f < locals.callees.count; f++)
    if (!words_in_text(fast_path, locals.callees.items[f]->name))
      code_line(code, "(void)%s;", locals.callees.items[f]->name);
  for (int v = 0; v < locals.variables.count; v++)
    if (!is_still_used(region, locals.variables.items[v], fast_path, shadows))
      code_line(code, "(void)%s;", locals.variables.items[v]->name);
  bool needs_scope = may_declare(fast_path);
  if (needs_scope) code_open_block(code);
  code_add(code, fast_path);
  if (needs_scope) code_close(code);
  if (!in_block) code_close(code);
}

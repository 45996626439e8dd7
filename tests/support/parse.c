#include "tests/support/parse.h"

#include "ast/node.h"
#include "base/process.h"
#include "parser/flags.h"
#include "tests/support/unit.h"

#include <string.h>

const Unit *parse_text(Arena *arena, const char *c_source) {
  return parse_text_with_flags(arena, c_source, "");
}

const Unit *parse_text_with_flags(Arena *arena, const char *c_source, const char *flags) {
  Diagnostics diagnostics = {arena};
  Words split = {0};
  assert_true(words_split(arena, flags, &split));
  const Unit *unit = parse_unit(arena, source_new(arena, "test.c", c_source, strlen(c_source)),
                                (CompileFlags){split.items, split.count}, &diagnostics);
  if (!unit) fail_msg("line %d: %s", diagnostics.list.items[0].position.line, diagnostics.list.items[0].text);
  return unit;
}

const Function *function_named(const Unit *unit, const char *name) {
  for (int f = 0; f < unit->function_count; f++)
    if (!strcmp(unit->functions[f]->name, name)) return unit->functions[f];
  fail_msg("there is no function %s", name);
  return NULL;
}

typedef struct {
  NodeKind kind;
  int skipped;
  const Node *found;
} Search;

static bool look_at(const Node *node, void *context) {
  Search *search = context;
  if (!search->found && node->kind == search->kind && !search->skipped--) search->found = node;
  return !search->found;
}

const Node *node_of_kind(const Node *root, NodeKind kind, int skipped) {
  Search search = {kind, skipped};
  node_visit(root, look_at, &search);
  assert_non_null(search.found);
  return search.found;
}

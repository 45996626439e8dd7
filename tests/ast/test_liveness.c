#include "ast/flow/liveness.h"
#include "ast/node.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <string.h>

typedef struct {
  const Node *loop;
  const Var *x;
} Found;

static bool find(const Node *node, void *context) {
  Found *found = context;
  if (node->kind == NODE_WHILE && node_without_conversions(node->kids[0])->kind == NODE_CALL)
    found->loop = node;
  if (node->var && !strcmp(node->var->name, "x")) found->x = node->var;
  return true;
}

/* Whether x is live after the statement HERE, which assigns it. */
static bool is_live(Arena *arena, const char *body) {
  const char *here = strstr(body, "HERE");
  const char *text = arena_format(
      arena,
      "#define TRACE_IF_ASKED(value)\n#include <assert.h>\nint more(void); void use(int); void keep(int *);\n"
      "int f(int n, int *a) {\n int x = 0, i;\n%.*swhile (more()) x = n;%s\n return 0;\n}\n",
      (int)(here - body), body, here + 4);
  const Unit *unit = parse_text(arena, text);
  Found found = {0};
  node_visit(unit->functions[0]->body, find, &found);
  return flow_is_live_after(unit, unit->functions[0], found.loop, found.x);
}

static void finds_values_that_may_be_read(void **state) {
  static const char *const BODIES[] = {
      "HERE return x;",
      "HERE x++;",
      "HERE if (n) x = 1; use(x);",
      "HERE for (i = 0; i < n; i++) x = i; use(x);",
      "HERE i = n && (x = 1); use(x);",
      "for (i = 0; i < n; i++) { use(x); HERE }",
      "for (i = 0; i < x; i++) { x = 1; HERE }",
      "for (i = 0; i < n; i++) { HERE if (a[i]) continue; x = 0; } use(x);",
      "for (;;) { HERE if (n) break; x = 0; } use(x);",
      "HERE switch (n) { case 0: x = 1; break; case 1: x = 2; } use(x);",
      "HERE switch (n) { case 0: x = 1; default: use(x); }",
      "again: use(x); x = 0; HERE if (n) goto again;",
      "HERE if (n) goto out; x = 1; out: use(x);",
      "keep(&x); HERE",
      "HERE { int row[x]; keep(row); }",
      "HERE\n#ifdef TRACE\n use(x);\n#endif\n",
      "HERE assert(x > 0);",
      "HERE TRACE_IF_ASKED(x);",
  };
  for (int b = 0; b < COUNT_OF(BODIES); b++)
    if (!is_live(*state, BODIES[b])) fail_msg("taken as dead: %s", BODIES[b]);
}

static void finds_values_that_are_never_read(void **state) {
  static const char *const BODIES[] = {
      "use(x); HERE",
      "HERE for (x = 0; x < n; x++) use(x);",
      "HERE for (i = 0; i < n; i++) { x = a[i]; use(x); }",
      "HERE if (n) x = 1; else x = 2; use(x);",
      "HERE do x = 1; while (--n); use(x);",
      "HERE switch (n) { case 0: x = 1; break; default: x = 2; } use(x);",
      "for (i = 0; i < n; i++) { x = i; use(x); HERE }",
      "HERE if (n) goto out; x = 1; use(x); out: use(n);",
      "if (n) { HERE return 1; } use(x);",
      "HERE\n#ifdef TRACE\n use(n);\n#endif\n x = 1; use(x);",
  };
  for (int b = 0; b < COUNT_OF(BODIES); b++)
    if (is_live(*state, BODIES[b])) fail_msg("taken as live: %s", BODIES[b]);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(finds_values_that_may_be_read),
                                     ARENA_TEST(finds_values_that_are_never_read)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

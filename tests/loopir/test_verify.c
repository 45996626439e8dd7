#include "ast/node.h"
#include "loopir/analysis/body.h"
#include "loopir/analysis/verify.h"
#include "tests/support/lift.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#include <string.h>

static const char SOURCE[] = "void f(int n, int m, double *a, const double *b, const double *x) {\n"
                             "  for (int i = 0; i < n; i++)\n"
                             "    for (int j = 0; j < m; j++) {\n"
                             "      double t = b[j > 0 ? j - 1 : 0] * (x[i] + 2);\n"
                             "      a[i * m + j] = t * t;\n"
                             "    }\n"
                             "}\n";

/* A copy of the lifted region whose parts a test may change. */
typedef struct {
  Region region;
  const SourceLoop **loops;
  Array *arrays;
  Statement *last;
  Access *access; /* the store to `a` */
} Copy;

static Copy copy(Arena *arena) {
  Copy c = {*lift_text(arena, SOURCE)};
  Region *r = &c.region;
  Statement *statements = COPY_ARRAY(arena, Statement, r->statements, r->statement_count);
  r->statements = statements;
  r->loops = c.loops = COPY_ARRAY(arena, const SourceLoop *, r->loops, r->loop_count);
  r->arrays = c.arrays = COPY_ARRAY(arena, Array, r->arrays, r->array_count);
  c.last = &statements[r->statement_count - 1];
  c.last->accesses = c.access = COPY_ARRAY(arena, Access, c.last->accesses, c.last->access_count);
  while (!c.access->writes) c.access++;
  assert_null(region_verify(r));
  return c;
}

static void assert_breaks(const Copy *c, const char *words) {
  const char *broken = region_verify(&c->region);
  if (!broken || !strstr(broken, words)) fail_msg("expected \"%s\", got \"%s\"", words, broken ? broken : "");
}

static void regions_are_sound_after_body_steps(void **state) {
  const char *const programs[] = {"L2 Motion", "L2 Split", "L2 Distribute"};
  for (int p = 0; p < COUNT_OF(programs); p++)
    assert_null(region_verify(nest_region(nest_after(*state, SOURCE, programs[p]))));
}

/* The `else` has two pieces. The second is empty, and so leaves no last value. */
static void a_temporary_does_not_hide_the_target_of_a_last_value(void **state) {
  const Region *region = lift_text(*state, "double f(long n, long m, double *restrict a) {\n"
                                           "  double t = 1;\n"
                                           "  for (long k = 0; k < n; k++)\n"
                                           "    for (long i = 0; i <= m + 1; i++)\n"
                                           "      if (k <= m || i == n + 1) a[i] = 0;\n"
                                           "      else { t = a[i]; a[i] = 1; }\n"
                                           "  return t;\n"
                                           "}\n");
  assert_null(region_verify(region));
}

static void broken_accesses_are_found(void **state) {
  Copy c = copy(*state);
  c.access->array = c.region.array_count;
  assert_breaks(&c, "one of the arrays");

  c = copy(*state);
  c.access->node = COPY(*state, Node, c.access->node);
  assert_breaks(&c, "node is in its statement");

  c = copy(*state);
  c.access->subscripts[0].high.counter[2] = 1;
  assert_breaks(&c, "counters around it");

  c = copy(*state);
  c.access->subscripts[0].low.parameter[c.region.parameter_count] = 1;
  assert_breaks(&c, "earlier parameters");

  c = copy(*state);
  c.arrays[c.access->array].is_temporary = true;
  c.arrays[c.access->array].private_depth = 3;
  assert_breaks(&c, "inside its loops");
}

static void broken_statements_are_found(void **state) {
  Copy c = copy(*state);
  c.last->domain.depth = 1;
  assert_breaks(&c, "one counter for each loop");

  c = copy(*state);
  const Node *parts[] = {c.last->body, node_new(*state, NODE_CONTINUE, NULL, NULL, 0)};
  c.last->body = node_new(*state, NODE_BLOCK, NULL, parts, 2);
  assert_breaks(&c, "no jump leaves");

  c = copy(*state);
  Statement interior = *c.last;
  interior.domain.constraint_count--;
  c.last->interior = &interior;
  assert_breaks(&c, "interior's constraints");
}

static void broken_loops_and_parameters_are_found(void **state) {
  Copy c = copy(*state);
  const SourceLoop *outer = c.loops[0];
  c.loops[0] = c.loops[1];
  c.loops[1] = outer;
  assert_breaks(&c, "preorder");

  c = copy(*state);
  Parameter *parameters = COPY_ARRAY(*state, Parameter, c.region.parameters, c.region.parameter_count);
  parameters[0].value.evaluated_in = &c.last->domain;
  c.region.parameters = parameters;
  assert_breaks(&c, "earlier parameters");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(regions_are_sound_after_body_steps),
      ARENA_TEST(a_temporary_does_not_hide_the_target_of_a_last_value), ARENA_TEST(broken_accesses_are_found),
      ARENA_TEST(broken_statements_are_found), ARENA_TEST(broken_loops_and_parameters_are_found)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

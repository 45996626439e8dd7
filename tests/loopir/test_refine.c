#include "ast/print.h"
#include "base/text.h"
#include "loopir/lift/lift.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <string.h>

/* The first region of the function named f. */
static const Region *lift_with(Arena *arena, const char *text, LiftOptions options) {
  const Unit *unit = parse_text(arena, text);
  Lifted lifted = lift_function(arena, unit, function_named(unit, "f"), COPY(arena, LiftOptions, &options));
  if (!lifted.regions.count) fail_msg("%s: %s", lifted.kept.items[0].why.text, text);
  return lifted.regions.items[0];
}

static const Region *lift(Arena *arena, const char *text) { return lift_with(arena, text, (LiftOptions){0}); }

static void expect_size(Arena *arena, const Region *region, const char *name, int estimate, bool is_guess) {
  for (const Parameter *p = region->parameters; p < region->parameters + region->parameter_count; p++) {
    if (strcmp(node_describe(arena, region->unit, p->value.expression), name) != 0) continue;
    if (p->estimate != estimate || p->is_guess != is_guess)
      fail_msg("%s is %g, guessed: %d", name, p->estimate, p->is_guess);
    return;
  }
  fail_msg("no parameter %s", name);
}

#define GRID                                                                                                 \
  "void f(int n, int m, double *a) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i*m+j] = 0; " \
  "}\n"

static void takes_sizes_from_the_file(void **state) {
  const Region *region =
      lift(*state, "#define W 70\n" GRID "void g(int k, double *a) { f(k / 2, W, a); f(3, 3, a); }\n"
                   "void h(double *a) { int size; size = 90; g(size, a); }");
  expect_size(*state, region, "n", 45, false);
  expect_size(*state, region, "m", 70, false);

  region =
      lift(*state, "struct t { int rows, cols; }; struct t make(int c) { struct t r = {.cols = c, .rows = "
                   "8}; return r; }\n"
                   "void f(const struct t *t, double *a) { for (int i = 0; i < t->cols; i++) a[i] = 0; }\n"
                   "void g(double *a) { struct t t = make(33); f(&t, a); }");
  expect_size(*state, region, "t->cols", 33, false);

  region =
      lift(*state,
           "double a[50][60];\n"
           "void f(int n, int m) { for (int i = 0; i < n; i++) for (int j = 0; j <= m; j++) a[i][j] = 0; }");
  expect_size(*state, region, "n", 50, false);
  expect_size(*state, region, "m", 59, false);
}

static void prefers_the_option(void **state) {
  NamedSize size = {"n", 12};
  const Region *region = lift_with(*state, GRID "void g(double *a) { f(5, 6, a); }",
                                   (LiftOptions){.sizes = &size, .size_count = 1});
  expect_size(*state, region, "n", 12, false);
  expect_size(*state, region, "m", 6, false);
}

static void guesses_by_role(void **state) {
  const Region *region =
      lift(*state, "void f(int from, int to, double *a) { for (int i = from; i < to; i++) a[i] = 0; }");
  expect_size(*state, region, "from", 0, true);
  expect_size(*state, region, "to", 4000000, true);

  region = lift(*state, "void f(int n, int ld, double *a) {\n"
                        "  for (int i = 0; i < n; i++) for (int j = 0; j < 300; j++) a[i * ld + j] = 0; }");
  expect_size(*state, region, "n", 1000, true);
  expect_size(*state, region, "ld", 300, true);
}

/* The private depth of each temporary, in order, and a "+" for each statement more than `statement_count`. */
static void expect_temporaries(Arena *arena, const char *body, int statement_count, const char *expected) {
  const Region *region = lift(
      arena,
      arena_format(
          arena, "double a[90][90], b[90][90], g; double f(int n, double *s) { double t = 0; int i, j;\n%s }",
          body));
  Text found = text_new(arena);
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].is_temporary) text_format(&found, "%d", region->arrays[a].private_depth);
  for (int s = statement_count; s < region->statement_count; s++) text_add(&found, "+");
  if (strcmp(found.bytes, expected) != 0) fail_msg("\"%s\", not \"%s\": %s", found.bytes, expected, body);
}

#define I "for (i = 0; i < n; i++) "
#define J "for (j = 0; j < n; j++) "

static void privatizes_each_web(void **state) {
  expect_temporaries(*state, I J "{ t = a[i][j]; b[i][j] = t; } return 0;", 2, "2");
  expect_temporaries(*state, I J "{ t = a[i][j]; b[i][j] = t; } return t;", 2, "2+");
  expect_temporaries(*state, I J "{ g = a[i][j]; b[i][j] = g; } return 0;", 2, "2+");
  expect_temporaries(
      *state, I "{ t = 0; " J "t += a[i][j]; b[i][0] = t; " J "{ t = a[j][i]; b[i][j] *= t; } } return 0;", 5,
      "12");
  expect_temporaries(*state, I "if (a[i][0] > 0) { t = a[i][1]; b[i][0] = t * t; } return 0;", 1, "1");
}

static void leaves_carried_values(void **state) {
  expect_temporaries(*state, I "{ b[i][0] = t; t = a[i][0]; } return 0;", 2, "");
  expect_temporaries(*state, I "{ if (a[i][0] > 0) t = a[i][1]; b[i][0] = t; } return 0;", 2, "");
  expect_temporaries(*state, I "if (a[i][0] > 0) t = a[i][1]; return t;", 1, "");
  expect_temporaries(*state, I "{ for (j = 0; j < i; j++) t = a[i][j]; b[i][0] = t; } return 0;", 2, "");
}

static void privatizes_scratch_where_it_frees_a_loop(void **state) {
  expect_temporaries(*state, I "{ " J "s[j] = a[i][j]; " J "b[i][j] = s[n - 1 - j]; } return t;", 2, "1+");
  expect_temporaries(*state, I "{ " J "s[j] = a[i][j]; " J "b[i][j] = s[j + 1]; } return t;", 2, "");
  expect_temporaries(*state, I "{ " J "s[j] = b[i][j]; " J "b[i + 1][j] = s[j]; } return t;", 2, "");
}

static const Region *lift_update(Arena *arena, const char *type, const char *statement, bool reassociate) {
  const char *text = arena_format(arena,
                                  "static int larger(int p, int q) { return p > q ? p : q; }\n"
                                  "%s f(int n, %s m, const int *x, const double *d, int *h, unsigned *u) {\n"
                                  "  for (int i = 0; i < n; i++) { %s } return m; }",
                                  type, type, statement);
  return lift_with(arena, text, (LiftOptions){.reassociate = reassociate});
}

static const Access *last_write_in_loop(const Region *region) {
  const Access *found = NULL;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int a = 0; s->loop && a < s->access_count; a++)
      if (s->accesses[a].writes) found = &s->accesses[a];
  assert_non_null(found);
  return found;
}

static void marks_updates_that_commute(void **state) {
  static const struct {
    const char *type, *statement;
    Update update;
  } CASES[] = {
      {"unsigned", "m += x[i];", UPDATE_ADD},
      {"unsigned", "m = x[i] + m - 3;", UPDATE_ADD},
      {"long", "if (d[i] > 0) m -= x[i];", UPDATE_ADD},
      {"int", "m *= x[i];", UPDATE_MULTIPLY},
      {"int", "m ^= x[i];", UPDATE_XOR},
      {"int", "if (x[i] > m) m = x[i];", UPDATE_MAX},
      {"long", "if (m >= x[i]) { m = x[i]; }", UPDATE_MIN},
      {"int", "m = m < x[i] ? m : x[i];", UPDATE_MIN},
      {"int", "m = m < x[i] ? x[i] : m;", UPDATE_MAX},
      {"int", "m = larger(x[i], m);", UPDATE_MAX},
      {"int", "h[x[i] & 7]++;", UPDATE_ADD},
      {"int", "u[x[i] & 7] += x[i];", UPDATE_ADD},
      {"int", "h[x[i] & 7] += x[i];", UPDATE_NONE},
      {"int", "m += d[i];", UPDATE_NONE},
      {"_Bool", "m += x[i];", UPDATE_NONE},
      {"unsigned", "m = x[i] - m;", UPDATE_NONE},
      {"unsigned", "m = m * 3 + x[i];", UPDATE_NONE},
      {"unsigned", "u[i] = m += x[i];", UPDATE_NONE},
      {"short", "if (x[i] > m) m = x[i];", UPDATE_NONE},
      {"int", "if (u[i] > m) m = u[i];", UPDATE_NONE},
      {"int", "if (x[i] > m) m = x[i] + 1;", UPDATE_NONE},
      {"int", "if (x[i] > m) m = x[i]; else m = 0;", UPDATE_NONE},
      {"double", "m += d[i];", UPDATE_NONE},
  };
  for (int c = 0; c < COUNT_OF(CASES); c++) {
    const Access *write = last_write_in_loop(lift_update(*state, CASES[c].type, CASES[c].statement, false));
    if (write->update != CASES[c].update)
      fail_msg("%d for %s: %s", write->update, CASES[c].type, CASES[c].statement);
  }
}

static void sums_signed_values_unsigned(void **state) {
  assert_false(last_write_in_loop(lift_update(*state, "int", "m += x[i];", false))->type->is_signed);
}

static void reorders_floats_only_when_asked(void **state) {
  assert_true(last_write_in_loop(lift_update(*state, "double", "m += d[i];", false))->is_float_update);
  assert_int_equal(last_write_in_loop(lift_update(*state, "double", "m += d[i];", true))->update, UPDATE_ADD);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(takes_sizes_from_the_file),
                                     ARENA_TEST(prefers_the_option),
                                     ARENA_TEST(guesses_by_role),
                                     ARENA_TEST(privatizes_each_web),
                                     ARENA_TEST(leaves_carried_values),
                                     ARENA_TEST(privatizes_scratch_where_it_frees_a_loop),
                                     ARENA_TEST(marks_updates_that_commute),
                                     ARENA_TEST(sums_signed_values_unsigned),
                                     ARENA_TEST(reorders_floats_only_when_asked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "emit/text/emit.h"
#include "tests/support/lift.h"
#include "tests/support/parse.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#include <string.h>

/* The file with its first region written in its own order, on one thread. */
static const char *rewritten(Arena *arena, const char *source, EmitOptions options, Rewrite *rewrite) {
  const Region *region = lift_text(arena, source);
  Refusal why = {0};
  const Nest *nest = nest_from_region(arena, region, &why);
  assert_non_null(nest);
  assert_true(emit_rewrite(arena, nest, &(Plan){0}, "L1 */ ?\?/\nx", &options, rewrite, &why));
  const char *text =
      emit_apply(arena, region->unit->source, emit_edits(arena, region->unit, rewrite, 1, &options), NULL);
  parse_text(arena, text);
  return text;
}

static const char unguarded[] =
    "double a[9][9];\n"
    "void f(int flag) {\n"
    "  int i;\n"
    "  if (flag) for (i = 0; /* rows */ i < 9; i++) a[i][0] = 1; else a[0][0] = 2;\n"
    "}\n";

static void writes_only_the_fast_path_where_no_guard_is_needed(void **state) {
  Rewrite rewrite;
  const char *text = rewritten(*state, unguarded, (EmitOptions){.plain_if_unguarded = true}, &rewrite);
  assert_false(rewrite.is_guarded);
  assert_null(strstr(text, "loopgp"));
  assert_non_null(strstr(text, "/* rows */"));
  assert_non_null(strstr(text, "(void)i;"));
  assert_non_null(strstr(text, "} else a[0][0] = 2;"));
}

static void adds_no_braces_within_a_block(void **state) {
  const char *source = "double a[9];\n"
                       "void f(void) {\n"
                       "  for (int i = 0; i < 9; i++) {\n"
                       "    a[i] = 1;\n"
                       "  }\n"
                       "}\n";
  Rewrite rewrite;
  const char *text = rewritten(*state, source, (EmitOptions){.plain_if_unguarded = true}, &rewrite);
  assert_non_null(strstr(text, "void f(void) {\n  for (int i = 0; "));
  assert_non_null(strstr(text, "i++)\n    a[i] = 1;\n}\n"));
}

static void keeps_the_markers_where_a_guard_is_needed(void **state) {
  const char *source = "void f(double *a, double *b) { for (int i = 0; i < 9; i++) a[i] = b[i]; }";
  Rewrite rewrite;
  const char *text = rewritten(*state, source, (EmitOptions){.plain_if_unguarded = true}, &rewrite);
  assert_true(rewrite.is_guarded);
  assert_non_null(strstr(text, "// loopgp original"));
}

static void the_program_cannot_leave_its_comment(void **state) {
  Rewrite rewrite;
  const char *text = rewritten(*state, unguarded, (EmitOptions){.on_fast_path = "flag = 7;"}, &rewrite);
  assert_non_null(strstr(text, "// loopgp begin: L1  /   / x\n"));
  assert_non_null(strstr(text, "if (1) {\n      LOOPGP_QUIET_BEGIN\n      flag = 7;\n"));
}

static void comments_stay_by_their_statements_and_loops(void **state) {
  Arena *arena = *state;
  const char *source = "double a[9][9], b[9][9];\n"
                       "void f(void) {\n"
                       "  for (int i = 0; i < 9; i++) {\n"
                       "    /* each column */\n"
                       "    for (int j = 0; j < 9; j++) {\n"
                       "      // first\n"
                       "      a[i][j] = 1; /* one */\n"
                       "      b[i][j] = /* two */ 2;\n"
                       "    }\n"
                       "  }\n"
                       "}\n";
  const Nest *nest = nest_after(arena, source, "L1 Interchange");
  for (int keeps_headers = 0; keeps_headers < 2; keeps_headers++) {
    EmitOptions options = {.plain_if_unguarded = true, .keeps_headers = keeps_headers};
    Rewrite rewrite;
    assert_true(emit_rewrite(arena, nest, &(Plan){0}, "", &options, &rewrite, &(Refusal){0}));
    assert_string_equal(rewrite.text, "  /* each column */\n"
                                      "  for (int j = 0; j < 9; j++)\n"
                                      "    for (int i = 0; i < 9; i++) {\n"
                                      "      // first\n"
                                      "      a[i][j] = 1; /* one */\n"
                                      "      b[i][j] = /* two */ 2;\n"
                                      "    }");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(writes_only_the_fast_path_where_no_guard_is_needed),
                                     ARENA_TEST(adds_no_braces_within_a_block),
                                     ARENA_TEST(comments_stay_by_their_statements_and_loops),
                                     ARENA_TEST(keeps_the_markers_where_a_guard_is_needed),
                                     ARENA_TEST(the_program_cannot_leave_its_comment)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "ast/node.h"
#include "ast/print.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

static const Node *find(const Unit *unit, NodeKind kind, int skipped) {
  return node_of_kind(function_named(unit, "f")->body, kind, skipped);
}

static const char *text_of(Arena *arena, const Unit *unit, const Node *node) {
  return span_exists(node->span) ? source_text(arena, unit->source, node->span) : "no span";
}

static void spans_cover_whole_uses_and_arguments(void **state) {
  const Unit *unit = parse_text(*state, "#define ADD(t, a) t += a * 2\n"
                                        "#define EACH(i, n) for (int i = 0; i < n; i++)\n"
                                        "void f(int *v, int x) { EACH(j, 8) ADD(v[j], x + j) ; }");
  assert_string_equal(text_of(*state, unit, find(unit, NODE_FOR, 0)), "EACH(j, 8) ADD(v[j], x + j) ;");
  assert_string_equal(text_of(*state, unit, find(unit, NODE_FOR, 0)->kids[1]), "no span");
  const Node *assign = find(unit, NODE_ASSIGN, 0), *product = assign->kids[1]->kids[1];
  assert_string_equal(text_of(*state, unit, assign), "ADD(v[j], x + j)");
  assert_string_equal(text_of(*state, unit, assign->kids[0]), "v[j]");
  assert_string_equal(text_of(*state, unit, assign->kids[1]), "no span");
  assert_string_equal(text_of(*state, unit, product), "no span");
  assert_string_equal(source_text(*state, unit->source, product->where), "ADD(v[j], x + j)");
}

static void a_renamed_macro_keeps_the_spans_around_it(void **state) {
  const Unit *unit = parse_text(*state, "#define TWICE(a) ((a) + (a))\n#define twice TWICE\n"
                                        "int f(int x) { return 1 + twice(x); }");
  assert_string_equal(text_of(*state, unit, find(unit, NODE_RETURN, 0)), "return 1 + twice(x);");
  assert_true(find(unit, NODE_BINARY, 1)->is_macro_fragment);
}

static void absent_clauses_are_told_apart(void **state) {
  const Unit *unit =
      parse_text(*state, "#define STEP(i) for (;; i++)\n"
                         "void f(int i) { STEP(i) break; for (; i;); for (i = 0;;); do {} while (0); }");
  const int present[] = {2, 1, 0};
  for (int loop = 0; loop < COUNT_OF(present); loop++) {
    assert_int_equal(find(unit, NODE_FOR, loop)->loop_number, loop + 1);
    for (int k = 0; k < 3; k++)
      assert_int_equal(find(unit, NODE_FOR, loop)->kids[k] != NULL, k == present[loop]);
  }
  assert_int_equal(function_named(unit, "f")->loop_count, 3);
}

static void every_object_like_macro_is_noticed(void **state) {
  const Unit *unit =
      parse_text_with_flags(*state,
                            "#define WIDTH (2 * BAND + 1)\n#define AT(i) ((i) * WIDTH)\n"
                            "#define SECOND(a, b) b\n#define BOUND SECOND(BAND, n)\n#define SUM 2 + 1\n"
                            "void f(int n) { AT(n); BOUND; 3 * SUM; }",
                            "-DBAND=4");
  const Node *width = find(unit, NODE_BINARY, 0)->kids[1];
  assert_string_equal(width->macro, "WIDTH");
  assert_string_equal(node_of_kind(width, NODE_INTEGER, 1)->macro, "BAND");
  assert_false(node_of_kind(width, NODE_INTEGER, 0)->is_macro_fragment);
  assert_string_equal(find(unit, NODE_VAR, 1)->macro, "BOUND");
  const Node *sum = find(unit, NODE_EXPRESSION, 2)->kids[0];
  assert_true(sum->is_macro_fragment && sum->kids[1]->is_macro_fragment);
  assert_true(sum->kids[0]->kids[1]->is_macro_fragment);
  assert_false(sum->kids[0]->is_macro_fragment);
}

static void a_pasted_or_split_value_is_a_fragment(void **state) {
  const Unit *unit =
      parse_text(*state, "#define K 1\n#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\n"
                         "#define PAIR 1, 2\n#define SUB(a, b) a - b\n#define ON(p) SUB(p)\n"
                         "void f(void) { JOIN(K, 0); ON(PAIR); GLUE(7, 0); }");
  assert_int_equal(find(unit, NODE_INTEGER, 0)->value, 10);
  for (int k = 0; k < 4; k++) assert_int_equal(find(unit, NODE_INTEGER, k)->is_macro_fragment, k < 3);
  assert_null(find(unit, NODE_BINARY, 0)->macro);
}

static void constants_keep_their_names(void **state) {
  const Unit *unit =
      parse_text(*state, "enum { SIZE = 6 };\nvoid f(short *p) { SIZE; sizeof *p; 'a'; 0x10; }");
  const int64_t values[] = {6, 2, 'a', 16};
  for (int k = 0; k < COUNT_OF(values); k++) {
    assert_int_equal(find(unit, NODE_INTEGER, k)->value, values[k]);
    assert_int_equal(find(unit, NODE_INTEGER, k)->is_symbolic, k < 2);
  }
  assert_string_equal(find(unit, NODE_INTEGER, 1)->name, "sizeof *p");
  assert_null(find(unit, NODE_INTEGER, 3)->name);
}

static void array_parameters_are_pointers(void **state) {
  const Unit *unit = parse_text(*state, "typedef double Row[4];\n"
                                        "void f(const Row a[restrict 3], const double (*b)[4]) { a + 1; }");
  const Var *a = function_named(unit, "f")->parameters[0], *b = function_named(unit, "f")->parameters[1];
  assert_string_equal(a->type->canonical, b->type->canonical);
  assert_true(type_equal(find(unit, NODE_BINARY, 0)->type, b->type));
  assert_true(a->type->is_restrict && a->type->element->element->is_const);
  assert_int_equal(a->declared_type->length, 3);
  assert_true(a->type_may_change && !b->type_may_change);
}

static void anonymous_members_are_steps_of_their_own(void **state) {
  const Unit *unit = parse_text(*state, "struct S { int a; union { int b; struct { short c, d; }; }; };\n"
                                        "int f(struct S *s) { return s->d; }");
  assert_int_equal(find(unit, NODE_MEMBER, 0)->field->offset, 2);
  assert_true(find(unit, NODE_MEMBER, 2)->type->is_union && find(unit, NODE_MEMBER, 2)->is_arrow);
}

static void taken_addresses_are_marked(void **state) {
  const Unit *unit =
      parse_text(*state, "int g, *p = &g;\nvoid use(void *);\n"
                         "void f(void) { int a[2][2], b[2][2], c, d; a[0][1] = c = g; use(b[1]);\n"
                         "__asm__(\"\" : \"=m\"(d)); }");
  for (int k = 0; k < 4; k++) assert_int_equal(find(unit, NODE_DECLARE, k)->var->is_address_taken, k % 2);
  assert_true(find(unit, NODE_VAR, 2)->var->is_address_taken);
}

static void hidden_effects_are_unknown(void **state) {
  static const char *const BODIES[] = {"double t[n];",
                                       "typedef int T[n++];",
                                       "n = sizeof(int[n]);",
                                       "n = ({ n; });",
                                       "n = n ?: 1;",
                                       "n = _Generic(n, int: 1);",
                                       "l: goto *(n ? &&l : &&l);",
                                       "(void)(int(*)[n])0;",
                                       "int x __attribute__((cleanup(end))) = n;"};
  for (int b = 0; b < COUNT_OF(BODIES); b++) {
    const Unit *unit = parse_text(
        *state, arena_format(*state, "void end(int *);\nvoid f(int n) { %s for (;;); }", BODIES[b]));
    assert_true(node_mentions(find(unit, NODE_UNKNOWN, 0), function_named(unit, "f")->parameters[0]));
    assert_string_equal(text_of(*state, unit, find(unit, NODE_FOR, 0)), "for (;;);");
  }
}

static void library_macros_come_out_plainly(void **state) {
  const char *code =
      "#include <assert.h>\n#include <tgmath.h>\nvoid f(float x) { assert(x > 0); x = sqrt(x); }";
  const Unit *unit = parse_text(*state, code);
  assert_string_equal(node_print(*state, unit, find(unit, NODE_ASSERT, 0)->kids[0]), "x > 0");
  assert_string_equal(find(unit, NODE_CALL, 0)->function->name, "sqrtf");
  assert_true(find(unit, NODE_CALL, 0)->function->is_from_system);
  assert_int_equal(find(parse_text_with_flags(*state, code, "-std=c99"), NODE_ASSERT, 0)->kids[0]->op, OP_GT);
  assert_null(find(parse_text_with_flags(*state, code, "-DNDEBUG"), NODE_ASSERT, 0)->kids[0]);
}

static void callees_that_may_differ_are_replaceable(void **state) {
  const Unit *unit = parse_text(
      *state, "#define K 1\nint stale(void) { return K; }\n#undef K\n#define K 2\n"
              "int fresh(void) { return K; }\n"
              "__attribute__((weak)) int weak(void) { return 0; }\n"
              "int inner(int i) {\n#ifdef X\ni++;\n#endif\nreturn i; }\n"
              "#ifdef X\n#else\nint outer(void) { return 0; }\n#endif\n"
              "#ifndef Y\nint same(void) { return 0; }\n"
              "int f(void) { return stale() + fresh() + weak() + inner(1) + outer() + same(); }\n#endif");
  /* What an #if selects is left to the conditions of a region. */
  const bool expected[] = {true, false, true, false, false, false};
  for (int k = 0; k < COUNT_OF(expected); k++)
    assert_int_equal(find(unit, NODE_CALL, k)->function->is_replaceable, expected[k]);
}

static void globals_show_values_and_linkage(void **state) {
  const Unit *unit = parse_text(*state, "const int a = 3;\n#ifndef X\nconst int b = 4;\n#endif\n"
                                        "int c;\n#pragma omp threadprivate(c)\n"
                                        "extern int d __attribute__((alias(\"c\")));\n"
                                        "int f(void) { return a + b + c + d; }");
  assert_int_equal(find(unit, NODE_VAR, 0)->var->initializer->value, 3);
  assert_int_equal(find(unit, NODE_VAR, 1)->var->initializer->value, 4);
  assert_int_equal(find(unit, NODE_VAR, 2)->var->storage, STORAGE_THREAD);
  assert_true(find(unit, NODE_VAR, 2)->var->may_be_alias && find(unit, NODE_VAR, 3)->var->may_be_alias);
}

static void openmp_is_seen_in_any_spelling(void **state) {
  const Unit *unit =
      parse_text(*state, "#define OMP(x)\n#define SIMD _Pragma(\"omp simd\")\nvoid f(int i) {\n"
                         "#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n"
                         "for (;;) for (;;);\nOMP(for) for (;;);\nSIMD for (;;);\n"
                         "#pragma GCC unroll 2\nfor (;;);\n}");
  for (int k = 0; k < 5; k++) {
    assert_int_equal(find(unit, NODE_FOR, k)->has_user_omp, k == 0 || k == 2);
    assert_int_equal(find(unit, NODE_FOR, k)->directive != NULL, k != 1 && k != 4);
  }
}

static void trivia_and_names_include_skipped_text(void **state) {
  const Unit *unit = parse_text(*state, "#if 0\nit's hidden\n#endif\n/* loopgp off */ int a; // loopgp on\n"
                                        "#pragma scop\n#define M\n// loopgp begin: x\n");
  const TriviaKind kinds[] = {TRIVIA_CONDITIONAL, TRIVIA_CONDITIONAL, TRIVIA_OFF,
                              TRIVIA_COMMENT,     TRIVIA_COMMENT,     TRIVIA_HINT_PRAGMA,
                              TRIVIA_DIRECTIVE,   TRIVIA_GENERATED,   TRIVIA_COMMENT};
  assert_int_equal(unit->trivia_count, COUNT_OF(kinds));
  for (int t = 0; t < COUNT_OF(kinds); t++) assert_int_equal(unit->trivia[t].kind, kinds[t]);
  assert_string_equal(source_text(*state, unit->source, unit->trivia[2].span),
                      "/* loopgp off */ int a; // loopgp on");
  assert_non_null(table_get(&unit->names, hash_string("it")));
  assert_non_null(table_get(&unit->names, hash_string("while")));
  assert_non_null(table_get(&unit->macros, hash_string("M")));
  assert_null(table_get(&unit->macros, hash_string("a")));
}

static void errno_and_fenv_count_only_in_user_code(void **state) {
  const char *headers = "#include <errno.h>\n#include <fenv.h>\n";
  const Unit *unit = parse_text(*state, headers);
  assert_false(unit->reads_errno || unit->touches_fenv);
  unit = parse_text(*state, arena_format(*state, "%sint f(void) { return errno + fegetround(); }", headers));
  assert_true(unit->reads_errno && unit->touches_fenv);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(spans_cover_whole_uses_and_arguments),
      ARENA_TEST(a_renamed_macro_keeps_the_spans_around_it),
      ARENA_TEST(absent_clauses_are_told_apart),
      ARENA_TEST(every_object_like_macro_is_noticed),
      ARENA_TEST(a_pasted_or_split_value_is_a_fragment),
      ARENA_TEST(constants_keep_their_names),
      ARENA_TEST(array_parameters_are_pointers),
      ARENA_TEST(anonymous_members_are_steps_of_their_own),
      ARENA_TEST(taken_addresses_are_marked),
      ARENA_TEST(hidden_effects_are_unknown),
      ARENA_TEST(library_macros_come_out_plainly),
      ARENA_TEST(callees_that_may_differ_are_replaceable),
      ARENA_TEST(globals_show_values_and_linkage),
      ARENA_TEST(openmp_is_seen_in_any_spelling),
      ARENA_TEST(trivia_and_names_include_skipped_text),
      ARENA_TEST(errno_and_fenv_count_only_in_user_code),

  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The conditions and pins that tie a region to the builds in which its proof holds. */
#include "ast/print.h"
#include "base/text.h"
#include "loopir/lift/lift.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <string.h>

typedef struct {
  const char *source;
  const char *expected; /* the conditions, then the pins after a semicolon; or the reason */
  const char *flags;
} Case;

#define ARRAYS "double a[99], b[99];\n"
#define LOOP(body) "for (int i = 1; i < 99; i++) " body "\n"
#define NEST(body) ARRAYS "void f(void) {\n" LOOP(body) "}\n"

static const char *outcome_of(Arena *arena, const Case *test) {
  const Unit *unit = parse_text_with_flags(arena, test->source, test->flags ? test->flags : "");
  Lifted lifted = lift_function(arena, unit, function_named(unit, "f"), NEW(arena, LiftOptions));
  if (!lifted.regions.count) return reason_name(lifted.kept.items[0].why.reason);
  const Region *region = lifted.regions.items[0];
  Text text = text_new(arena);
  for (int c = 0; c < region->condition_count; c++)
    text_format(&text, "%s%s", c ? " && " : "", region->conditions[c]);
  for (int p = 0; p < region->pin_count; p++)
    text_format(&text, "; %s", node_print(arena, unit, region->pins[p]));
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].is_restrict) text_format(&text, "; restrict %s", region->arrays[a].name);
  return text.bytes;
}

static void check(const Case *cases, int count) {
  int failures = 0;
  for (int c = 0; c < count; c++) {
    Arena *arena = arena_new();
    const char *outcome = outcome_of(arena, &cases[c]);
    if (strcmp(outcome, cases[c].expected) != 0) {
      print_error("%s\ngives `%s`, not `%s`\n\n", cases[c].source, outcome, cases[c].expected);
      failures++;
    }
    arena_free(arena);
  }
  assert_int_equal(failures, 0);
}

static void what_the_proof_does_not_use_needs_nothing(void **state) {
  (void)state;
  static const Case CASES[] = {
      {"#include <stdio.h>\n#include <math.h>\n#define N 2\ntypedef double real;\n" NEST("a[i] = (real)N;"),
       ""},
      {"#ifdef _OPENMP\n#include <omp.h>\n#endif\n#ifdef __AVX2__\n#include <immintrin.h>\n#endif\n" NEST(
           "a[i] = 1;"),
       ""},
      {"#ifdef DEBUG\n#define LOG(x) puts(x)\nvoid g(int i) { a[i] = 0; }\n#endif\n" NEST("a[i] = 1;"), ""},
      {"#define FAST 1\n#if FAST\n#define K 2\n#else\n#define K b[i]\n#endif\n" NEST("a[i] = K;"), ""},
      {"#ifndef N\n#define N 99\n#endif\ndouble a[N];\nvoid f(void) {" LOOP("a[i] = 1;") "}", ""},
      {ARRAYS "void f(void) {\n#ifdef TALK\nputs(\"go\");\n#endif\n" LOOP("a[i] = 1;") "}", ""},
      {ARRAYS "#ifndef __clang__\n__attribute__((noinline))\n#endif\nvoid f(void) {" LOOP("a[i] = 1;") "}",
       ""},
      {ARRAYS "void f(void) {\n#ifdef __clang__\nprintf(\"%d\", __clang_major__);\n#else\nprintf(\"%d\", "
              "__GNUC__);\n"
              "#endif\n" LOOP("a[i] = 1;") "}",
       ""},
      {"#ifndef NO_F\n" NEST("a[i] = 1;") "#endif\n", ""},
      {"#ifdef __cplusplus\nextern \"C\" {\n#endif\n" NEST("a[i] = 1;") "#ifdef __cplusplus\n}\n#endif\n",
       ""},
      {"#ifdef __clang__\n#define SMALL static inline\n#else\n"
       "#define SMALL static __inline__ __attribute__((always_inline))\n#endif\n"
       "SMALL double g(int i) { return i; }\n" NEST("a[i] = g(i);"),
       ""},
  };
  check(CASES, COUNT_OF(CASES));
}

static void what_an_if_selects_gives_a_condition(void **state) {
  (void)state;
  static const Case CASES[] = {
      {"#ifdef DEBUG\n#define LOG(...) printf(__VA_ARGS__)\n#else\n#define LOG(...)\n#endif\n" NEST(
           "{ LOG(\"%d\", i); a[i] = 1; }"),
       "!defined DEBUG"},
      {"#if BITS == 32\ntypedef float real;\n#elif defined(LONG)\ntypedef long double real;\n#else\n"
       "typedef double real;\n#endif\n" NEST("a[i] = (real)i;"),
       "!(BITS == 32) && !defined LONG"},
      {"struct s {\n#ifdef LOCKED\nint lock;\n#endif\ndouble x; } p[99];\n" NEST("p[i].x = 1;"),
       "!defined LOCKED; (sizeof(p[0]) == 8)"},
      {"#ifdef THREADS\n_Thread_local\n#endif\ndouble gain;\n" NEST("a[i] = gain;"), "!defined THREADS"},
      {ARRAYS "void f(void) { int k = 0;\n#ifdef SHIFT\nk = 1;\n#endif\n" LOOP("a[i] = a[i - k];") "}",
       "!defined SHIFT; k == 0"},
      {"#ifdef DEBUG\n#define SHOW() show(t)\n#else\n#define SHOW()\n#endif\n" ARRAYS
       "void f(void) { double t;" LOOP("{ t = b[i]; a[i] = t; }") "SHOW(); }",
       "!defined DEBUG"},
      {"int n;\nstatic double h(int i) {\n#ifdef COUNT\nn++;\n#endif\nreturn i; }\n"
       "static double g(int i) { return h(i); }\n" NEST("a[i] = g(i);"),
       "!defined COUNT"},
      {"#ifdef TUNED\n#include \"tuned.h\"\n#endif\n" NEST("a[i] = 1;"), "!defined TUNED"},
      {"#ifdef X\n#define T1 a[i - 1]\n#else\n#define T1 b[i]\n#endif\n#define JOIN(x, y) x##y\n" NEST(
           "a[i] = JOIN(T, 1);"),
       "!defined X"},
      {"#ifdef X\nextern double c[99] __attribute__((alias(\"a\")));\n#endif\n" NEST("a[i] = 1;"),
       "!defined X"},
      {NEST("{\n#ifdef SUM\na[i] += a[i - 1];\n#endif\nb[i] = 1; }"), "!defined SUM"},
      {ARRAYS "void f(void) {\n#ifdef BLAS\nscale();\n#else\n" LOOP("a[i] = 1;") "#endif\n}",
       "!defined BLAS"},
      {ARRAYS
       "void f(void) {\n#ifdef ALL\nfor (int i = 0; i < 99; i++)\n#else\n" LOOP("") "#endif\na[i] = 1; }",
       "!defined ALL"},
      {ARRAYS "void f(void) {\n#ifndef ONE\n" LOOP("") "#else\nint i = 0;\n#endif\na[i] = 1; }", "directive"},
      {ARRAYS "void f(void) { if (a[0])\n#ifndef ONE\n" LOOP("") "#else\n" LOOP(
           "if (i)") "#endif\n"
                     "a[i] = 1; else a[0] = 2; }",
       "directive"},
      {ARRAYS "void f(void) { int i = 0;\n#ifndef ONE\n" LOOP("") "#endif\na[i] = 1; }", "directive"},
      {ARRAYS "void f(void) {\n#ifndef TWO\n" LOOP("{") "#else\n" LOOP("{")
           LOOP("{") "#endif\na[i] = 1; }\n"
                     "#ifdef TWO\n}\n#endif\n}",
       "directive"},
  };
  check(CASES, COUNT_OF(CASES));
}

static void macros_that_change_on_the_way_are_followed(void **state) {
  (void)state;
  static const Case CASES[] = {
      {"#ifndef LEVEL\n#define LEVEL 0\n#endif\n#if LEVEL > 1\ntypedef int t;\n#else\ntypedef long "
       "t;\n#endif\n" NEST("a[i] = (t)b[i];"),
       "!(LEVEL > 1)"},
      {"#ifdef BIG\n#define W 8\n#else\n#define W 4\n#endif\n#if W == 8\ntypedef long t;\n#else\ntypedef int "
       "t;\n"
       "#endif\n#undef W\n" NEST("a[i] = (t)b[i];"),
       "!defined BIG"},
      {"#ifdef W\ntypedef long t;\n#else\ntypedef int t;\n#endif\n#undef W\n" NEST("a[i] = (t)b[i];"),
       "configuration"},
      {"#ifdef W\ntypedef long t;\n#else\ntypedef int t;\n#endif\n#ifdef Y\n#undef W\n#endif\n" NEST(
           "a[i] = (t)b[i];"),
       "!defined Y && !defined W"},
      {"#ifndef T\n#define T double\n#endif\nT c[99];\n#undef T\n" NEST("c[i] = 1;"), "configuration"},
      {"#ifndef T_DEFINED\n#define T_DEFINED\ntypedef int t;\n#endif\n" NEST("a[i] = (t)b[i];"), ""},
      {"#ifndef T_DEFINED\ntypedef int t;\n#define T_DEFINED\n#endif\n" NEST("a[i] = (t)b[i];"), ""},
      {"#ifdef W\ntypedef long t;\n#else\ntypedef int t;\n#define W\n#endif\n" NEST("a[i] = (t)b[i];"),
       "configuration"},
      {NEST("a[i] = __COUNTER__;"), "configuration"},
  };
  check(CASES, COUNT_OF(CASES));
}

static void what_a_flag_can_replace_gets_a_pin(void **state) {
  (void)state;
  static const Case CASES[] = {
      {"#ifndef S\n#define S 1.5f\n#endif\n" NEST("a[i] = S * S;"), "; loopgp_is_like(S, 1.5f)"},
      {"#ifdef BIG\n#define S 9\n#else\n#define S 3\n#endif\n" NEST("a[i] = S;"), "; loopgp_is_like(S, 3)"},
      {"#ifndef S\n#define S (1 << 4)\n#endif\n" NEST("a[i] = S;"),
       "; loopgp_is_like(S, 1) || loopgp_same_text((S), ((1 << 4)))"},
      {NEST("a[i] = (T)b[i];"), "; loopgp_same_text((T), (float))", "-DT=float"},
      {"#ifndef AT\n#define AT(k) b[(k) - 1]\n#endif\n" NEST("a[i] = AT(i);"),
       "; loopgp_same_text((AT(_1)), (b[(_1) - 1]))"},
      {"#ifndef LOG\n#define LOG(...)\n#endif\n" NEST("{ LOG(\"%d\", i); a[i] = 1; }"),
       "; loopgp_same_text((LOG(_1, _2)), ())"},
      {ARRAYS "void f(void) {" LOOP("a[i] = 1;") "b[0] = S; }", "; loopgp_is_literal(S)", "-DS=2"},
      {"static double g(int i) { double t[S]; t[0] = i; return t[0]; }\n" NEST("a[i] = g(i);"),
       "; loopgp_same_text((S), (2))", "-DS=2"},
  };
  check(CASES, COUNT_OF(CASES));
}

#define BY(test) "#if " test "\n#define AT(k) b[k]\n#else\n#define AT(k) a[k]\n#endif\n" NEST("a[i] = AT(i);")
#define RESTRICTED(body)                                                                                     \
  "#ifdef __GNUC__\n#define R __restrict__\n#else\n#define R\n#endif\n"                                      \
  "void f(double *R y, const int *R x) {" LOOP(body) "}"

static void the_file_is_read_as_it_will_be_built(void **state) {
  (void)state;
  static const Case CASES[] = {
      {"#if defined __clang__\n#define OFTEN(c) __builtin_expect(c, 1)\n#elif defined __GNUC__\n"
       "#define OFTEN(c) __builtin_expect(c, 1)\n#else\n#define OFTEN(c) (c)\n#endif\n" NEST(
           "if (OFTEN(b[i] > 0)) a[i] = 1;"),
       "; loopgp_same_text((OFTEN(_1)), (__builtin_expect(_1, 1)))"},
      {BY("defined _OPENMP"), "defined _OPENMP"},
      {BY("defined _OPENMP"), "!defined _OPENMP", "-U_OPENMP"},
      {BY("__GNUC__ >= 5 && !defined(__clang__)"), "(__GNUC__ >= 5 && !defined(__clang__))"},
      {BY("__GNUC__ >= 5"), "!(__GNUC__ >= 5)", "-fgnuc-version=4.2.1"},
      {BY("__GNUC__ * 100 + __GNUC_MINOR__ == 903"), "(__GNUC__ * 100 + __GNUC_MINOR__ == 903)",
       "-fgnuc-version=9.3.0"},
      {"#ifdef _OPENMP\n#include <no_such_header.h>\n#endif\n" NEST("a[i] = 1;"), "!defined _OPENMP"},
      {RESTRICTED("y[i] = x[i];"), ""},
      {RESTRICTED("y[x[i]] = 1;"), "defined __GNUC__; restrict x; restrict y"},
  };
  check(CASES, COUNT_OF(CASES));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_the_proof_does_not_use_needs_nothing),
      cmocka_unit_test(what_an_if_selects_gives_a_condition),
      cmocka_unit_test(macros_that_change_on_the_way_are_followed),
      cmocka_unit_test(what_a_flag_can_replace_gets_a_pin),
      cmocka_unit_test(the_file_is_read_as_it_will_be_built),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

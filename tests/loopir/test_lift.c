/* Each case is a function, and lines that the description of its regions and kept loops must or must not
 * have. */
#include "base/text.h"
#include "tests/support/lift.h"
#include "tests/support/parse.h"
#include "tests/support/region_describe.h"
#include "tests/support/unit.h"

#include <string.h>

typedef struct {
  const char *source;
  const char *expected[6]; /* after a `!`, what must be absent */
} Case;

static const char *describe_lifted(Arena *arena, Lifted lifted) {
  Text text = text_new(arena);
  for (int r = 0; r < lifted.regions.count; r++)
    text_format(&text, "region %d\n%s", r + 1, region_describe(arena, lifted.regions.items[r]));
  for (const KeptLoop *kept = lifted.kept.items; kept && kept < lifted.kept.items + lifted.kept.count; kept++)
    text_format(&text, "kept L%d %s: %s\n", kept->loop->loop_number, reason_name(kept->why.reason),
                kept->why.text);
  return text.bytes;
}

static int times_accounted_for(Lifted lifted, int number) {
  int times = 0;
  for (int k = 0; k < lifted.kept.count; k++) times += lifted.kept.items[k].loop->loop_number == number;
  for (int r = 0; r < lifted.regions.count; r++)
    for (int k = 0; k < lifted.regions.items[r]->loop_count; k++)
      times += lifted.regions.items[r]->loops[k]->number == number;
  return times;
}

/* All cases share one parse, so each names its function `f`, and a macro numbers them. */
static void check_cases(Arena *arena, const char *preamble, const Case *cases, int count) {
  Text source = text_new(arena);
  text_format(&source, "typedef __SIZE_TYPE__ size_t;\n%s\n", preamble);
  for (int c = 0; c < count; c++) {
    const char *name = strstr(cases[c].source, "f(");
    text_format(&source, "%.*sf%d%s\n", (int)(name - cases[c].source), cases[c].source, c, name + 1);
  }
  const Unit *unit = parse_text(arena, source.bytes);
  int failures = 0;
  for (int c = 0; c < count; c++) {
    const Function *function = function_named(unit, arena_format(arena, "f%d", c));
    Lifted lifted = lift_function(arena, unit, function, NEW(arena, LiftOptions));
    for (int number = 1; number <= function->loop_count; number++)
      assert_int_equal(times_accounted_for(lifted, number), 1);
    const char *found = describe_lifted(arena, lifted);
    for (int e = 0; e < COUNT_OF(cases[c].expected) && cases[c].expected[e]; e++) {
      const char *line = cases[c].expected[e];
      if ((strstr(found, line + (*line == '!')) != NULL) != (*line == '!')) continue;
      print_error("%s\nexpected: %s\n", cases[c].source, line);
      for (const char *at = found; *at; at = strchr(at, '\n') + 1)
        print_error("  %.*s\n", (int)strcspn(at, "\n"), at);
      failures++;
    }
  }
  assert_int_equal(failures, 0);
}

static void counts_every_form_of_loop(void **state) {
  static const Case CASES[] = {
      {"void f(int n, float *a) { for (int i = n; i > 2; i--) a[i] = 0; }",
       {"i downward {-i + n >= 0, i - 3 >= 0}", "!fact"}},
      {"void f(int n, float *a) { for (int i = 1; i <= n; i += 4) a[i] = 0; }",
       {"-4*i_step + n - 1 >= 0", "let i = 1 + 4 * i_step", "write a[4*i_step + 1]"}},
      {"void f(size_t n, float *a) { for (size_t i = 0; i < n; i++) a[i] = 0; }", {"write a[i]", "!fact"}},
      {"void f(size_t n, float *a) { for (size_t i = n; i-- > 0;) a[i] = 0; }",
       {"write a[-i_step + n - 1]", "!fact"}},
      {"void f(unsigned n, float *a) { for (unsigned i = 0; i < n - 2; i++) a[i] = 0; }",
       {"fact 0 <= n - 2 {}"}},
      {"void f(unsigned n, float *a) { for (unsigned i = 0; i <= n; i++) a[i] = 0; }",
       {"fact #0 + 1 <= 4294967295"}},
      {"void f(int n, float *a) { for (unsigned char i = 0; i < n; i++) a[i] = 0; }", {"fact #0 + 1 <= 255"}},
      {"void f(int s, int e, float *a) { for (int i = s; i != e; i++) a[i] = 0; }",
       {"fact -1 <= -s + e - 1 {}"}},
      {"void f(int n, float *a) { do *a++ = 1; while (--n); }", {"fact 0 <= n - 1 {}", "write a[n_step]"}},
      {"void f(int n, int m, float *a) { for (int i = 0; i < n && i < m; i++) a[i] = 0; }",
       {"-i + n - 1 >= 0, -i + m - 1 >= 0"}},
      {"void f(float *p, float *e) { for (; p != e; p++) *p = 0; }",
       {"parameter (e - p)", "write p[p_step]"}},
      {"void f(int n, int s, float *a) { for (int i = 0; i < n; i += s) a[i] = 0; }",
       {"fact 1 <= s", "write a[i_step][0]"}},
      {"void f(int n, int m, float *a) { for (int r = 0; r < n; r++) for (int k = r * m; k < r * m + m; k++) "
       "a[k] = 0; }",
       {"write a[r][k_step]"}},
      {"void f(int n, float *a) { for (int b = 0; b < n; b += BLOCK) for (int i = b; i < LEAST(b + BLOCK, "
       "n); i++) a[i] = 0; }",
       {"32*b_step - i + 31 >= 0, -i + n - 1 >= 0", "== 32"}},
      {"void f(float *a) { for (int i = 0; i < BLOCK; i++) a[i + BLOCK] = a[i]; }",
       {"write a[i + BLOCK]", "loopgp_is_like(BLOCK, 32)", "!=="}},
      {"void f(place n, float *a) { for (place i = 0; i < n; i++) a[i] = 0; }",
       {"loopgp_same_text((PLACE), (int))"}},
  };
  check_cases(*state,
              "#ifndef BLOCK\n#define BLOCK 32\n#define PLACE int\n#endif\n"
              "#define LEAST(a, b) ((a) < (b) ? (a) : (b))\ntypedef PLACE place;",
              CASES, COUNT_OF(CASES));
}

static void follows_variables(void **state) {
  static const Case CASES[] = {
      {"int f(int n, float *a) { int i; for (i = 3; i < n; i++) a[i] = 0; return i; }",
       {"after i = n;", "fact 0 <= n - 3"}},
      {"void f(int n, float *a) { int i; for (i = 0; i < n; i++) a[i] = 0; }", {"!after"}},
      {"void f(int n, int m, float *p) { for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) *p++ = 0; "
       "p += 2; } }",
       {"memory p[4*m + 8][4]?", "write p[i][j]", "fact 0 <= m"}},
      {"long f(int n, long k, float *a) { while (n-- > 0) a[k++] = 0; return k + n; }",
       {"k_last", "n = -1;"}},
      {"void f(int n, int k, float *a) { for (int i = 0; i < n; i++) if (a[i] > 0) a[k++] = 0; }",
       {"may update k", "may write a[..]"}},
      {"void f(int n, float *a) { for (int i = 0; i < n; i++) { float *row = a + i * n; for (int j = 0; j < "
       "n; j++) row[j] = 0; } }",
       {"let row = a + i * n", "write a[i][j]"}},
      {"void f(int n, float *a) { int i = 0; while (i < n) { a[i] = 0; i++; a[i] += 1; } }",
       {"update a[i_step + i + 1]"}},
      {"void f(int n, float t, float *a) { for (int i = 0; i < n; i++) { a[i] += t; { float t = a[i]; a[i] = "
       "t * t; } } }",
       {"variable t2 unaliased private to 1", "a[i] = t2 * t2;", "a[i] += t;"}},
      {"void f(int n, float *a) { for (int i = 0; i < n; i++) { float t[2]; float *p = t; p[0] = 1; a[i] = "
       "t[0]; } }",
       {"!private"}},
      {"void f(int n, int *s, float *a) { int k; for (int i = 0; i < n; i++) for (k = s[i]; k < 9; k++) a[i] "
       "+= k; }",
       {"let k = 0", "!write k"}},
  };
  check_cases(*state, "", CASES, COUNT_OF(CASES));
}

#define PLANE "for (int y = 1; y < h; y++) for (int x = 1; x < w; x++) "

static void recovers_dimensions(void **state) {
  static const Case CASES[] = {
      {"void f(int h, int w, float *a) { " PLANE "a[y * w + x] = a[y * w + w - 1 - x]; }",
       {"read a[y][-x + w - 1]"}},
      {"void f(int h, int w, float *a) { " PLANE "a[y * (w + 2) + x] = a[(y - 1) * (w + 2) + x]; }",
       {"a[4*w + 8][4]?", "read a[y - 1][x]"}},
      {"void f(int h, int w, float *a) { " PLANE "a[y + x * h] = a[y * h + y]; }",
       {"write a[x][y]", "read a[y][y]"}},
      {"void f(int h, int w, float *a) { " PLANE "a[y * 64 + x] = a[y * 64 + x - 1]; }",
       {"a[256][4]?", "read a[y][x - 1]"}},
      {"void f(int h, int w, float *a) { " PLANE "a[2 * y + x] += 1; }", {"update a[2*y + x]"}},
      {"void f(int h, int w, char *a) { " PLANE "for (int c = 0; c < 3; c++) a[(y * w + x) * 3 + c] = 0; }",
       {"write a[y][x][c]"}},
      {"void f(int h, int w, float a[h][w]) { " PLANE "a[y][x] = 0; }", {"a[sizeof(*a)][4]\n"}},
      {"void f(int h, int w, float a[h][w]) { " PLANE "{ float *row = a[y]; row[x] = 0; } }",
       {"a[sizeof(*a)][4]?"}},
      {"void f(int h, int w, float **a) { " PLANE "a[y][x] = 0; }",
       {"rows a[8][4]", "read a[y]\n", "write a[y][x]"}},
      {"void f(int h, int w, float *a) { " PLANE "a[y * x] = 0; }", {"may write a[..]"}},
      {"void f(int n, struct pair *p) { for (int i = 0; i < n; i++) p[i].b = p[i].a; }",
       {"read p[i][0..3]", "write p[i][4..7]", "sizeof(p[0]) == 8"}},
      {"void f(int n, struct bits *p) { for (int i = 0; i < n; i++) p[i].a = 1; }", {"may update p[i]"}},
      {"void f(int n, float *a, char *k) { for (int i = 0; i < n; i++) a[i] = a[(unsigned char)k[i]]; }",
       {"may read a["}},
      {"void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = b[(i + n - 1) % n] + b[i / "
       "2]; }",
       {"may read b[0..n - 1]", "may read b[0..(((long)n - 1L) / 2L)]", "interior", "  read b[i - 1]"}},
      {"void f(int n, float *a, float *b) { for (int i = -n; i < n; i++) a[i] = b[i % 3] + b[i / 2]; }",
       {"may read b[-2..2]", "may read b[-n..n]"}},
      {"void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = b[limit(i - 2, n - 1)]; }",
       {"may read b[0..n - 1]", "  read b[i - 2]"}},
      {"void f(int n, int *k, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = b[k[i + 1]]; }",
       {"may read b[least_index..greatest_index]", "for at in 1..n"}},
      {"void f(int n, int *k, float *a, float *b) { for (int i = 0; i < n; i++) if (a[i] > 0) a[i] = "
       "b[k[i]]; }",
       {"!inspect"}},
      {"void f(int n, int *s, int *k, float *a, float *b) { for (int i = 0; i < n; i++) for (int e = s[i]; e "
       "< s[i + 1]; e++) a[i] += b[k[e]]; }",
       {"greatest s[at] for at in 0..n", "in least_index..greatest_index - 1", "first_start <= 0"}},
      {"void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = b[i > 0 ? i - 1 : 0]; }",
       {"may read b[0..i]"}},
      {"void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = i + 1 < n ? b[i + 1] : 0; }",
       {"may read b[i + 1..n - 1]"}},
      {"void f(int n, float *restrict a, float *b) { for (int i = 0; i < n; i++) a[i] = b[i]; }",
       {"a[4] restrict"}},
      {"void f(int n, float *restrict a) { float *b = a + n; for (int i = 0; i < n; i++) a[i] = b[i]; }",
       {"!restrict", "!pin"}},
      {"void f(int n, float *a) { float *b = a + 1; for (int i = 0; i < n; i++) a[i] = b[i]; }",
       {"read a[i + 1]", "pin b == a + 1"}},
  };
  check_cases(*state,
              "struct pair { float a, b; }; struct bits { unsigned a : 3, b : 5; };\n"
              "static int limit(int v, int top) { if (v < 0) return 0; if (v > top) return top; return v; }",
              CASES, COUNT_OF(CASES));
}

static void loads_only_what_the_original_does(void **state) {
  static const Case CASES[] = {
      {"void f(int *n, int *a) { for (int i = 0; i < *n; i++) a[i] = 0; }",
       {"parameter *n evaluated in {}", "may read n[0]"}},
      {"void f(int *a) { for (int i = 1; i < a[0]; i++) a[i] = 0; }", {"kept L1 unknown-trip-count"}},
      {"void f(int n, int d, int *a) { for (int i = 0; i < n; i++) a[i + n / d] = 0; }",
       {"(n / d) evaluated in {#0 >= 0"}},
      {"void f(int n, int *d, int *a) { for (int i = 0; i < n; i++) if (a[i]) a[i + *d] = 0; }",
       {"!parameter *d", "may write a[..]"}},
      {"void f(struct view v) { for (int i = 0; i < v.n; i++) put(v, i); }", {"write v.data[i]"}},
      {"void f(int n, struct view *v) { for (int i = 0; i < n; i++) { v->data[0] = 1; v->data++; } }",
       {"kept L1 may-alias"}},
  };
  check_cases(*state,
              "struct view { int n; float *data; }; static void put(struct view v, int i) { v.data[i] = 0; }",
              CASES, COUNT_OF(CASES));
}

#define LINE "void f(int n, float *a) { for (int i = 0; i < n; i++) "

static void splits_bodies_as_far_as_is_sound(void **state) {
  static const Case CASES[] = {
      {LINE "if (i > 4) a[i] = 1; else a[i] = 2; }",
       {"a[i] = 1; {i >= 0, -i + n - 1 >= 0, i - 5 >= 0}", "-i + 4 >= 0}"}},
      {LINE "{ if (i == 4) continue; a[i] = 1; } }", {"-i + 3 >= 0}", "i - 5 >= 0}", "!may"}},
      {LINE "{ a[i] += 1; if (a[i] > 4) continue; a[i] = 1; } }",
       {"statement do {", "may write a[i]", "  update a[i]"}},
      {LINE "if (i % 3) a[i] = 1; }", {"may write a[i]"}},
      {LINE "for (int j = 0; j < 8; j++) { if (a[j] < 0) break; a[i + j] = 1; } }",
       {"may write a[i..i + 7]", "kept L2 early-exit"}},
      {LINE "__builtin_memset(a + i * n, 0, n * sizeof(float)); }", {"  write a[i][0..n - 1]"}},
      {LINE "__builtin_modff(2.5f, &a[i]); }", {"  write a[i]"}},
      {LINE "clear(a + i * n, n); }", {"  write a[i][0..n - 1]"}},
      {LINE "a[i] = depth(i); }", {"  write a[i]"}},
      {LINE "a[i] = next(); }", {"kept L1 unknown-call: `next` keeps state in `state`"}},
      {LINE "a[i] = __builtin_lgammaf(a[i]); }", {"kept L1 unknown-call"}},
      {LINE "a[i] = own; }", {"stays on its thread"}},
      {LINE "a[i] = port; }", {"kept L1 volatile"}},
      {LINE "{ if (a[i] < 0) return; a[i] = 1; } }", {"kept L1 early-exit"}},
      {LINE "{ a[i] = 1; if (a[0] < 0) i++; } }",
       {"kept L1 unknown-trip-count: `i` does not change by a fixed step"}},
      {LINE "{ TEN(a[i] += 1;) TEN(a[i] *= 2;) } }", {"statement { a[i] += 1; a[i] += 1; }"}},
  };
  check_cases(*state,
              "static int depth(int k) { return k > 0 ? depth(k / 2) + 1 : 0; }\n"
              "static void clear(float *p, int n) { __builtin_memset(p, 0, n * sizeof *p); }\n"
              "static int next(void) { static int state; return state++; }\n"
              "_Thread_local float own; volatile float port;\n#define TEN(s) s s s s s s s s s s",
              CASES, COUNT_OF(CASES));
}

#define FILL "for (int i = 0; i < n; i++) a[i] = 0;"

static void cuts_regions_where_it_must(void **state) {
  static const Case CASES[] = {
      {"void f(int n, float *a) { " FILL " a[0] = 1; " FILL " a[1] = 1; }",
       {"!region 2", "a[0] = 1", "!a[1] = 1"}},
      {"void f(int n, float *a) { " FILL " again: " FILL " }", {"region 2"}},
      {"void f(int n, float *a) { " FILL " n = a[0]; " FILL " }", {"region 2"}},
      {"void f(int n, float *a) { while (a[0]) { " FILL " if (n > 3) continue; " FILL " a[0]--; } }",
       {"region 2"}},
      {"void f(int n, float *a) { " FILL
       " for (int y = 0; y < 9; y++) for (int x = 0; x < n; x++) a[y * n + x]++; }",
       {"region 2"}},
      {"void f(int n, float *a) { " FILL "\n#if 1\n" FILL "\n#endif\n}", {"region 2"}},
      {"void f(int n, float *a) {\n#pragma omp parallel\n{ " FILL " } }", {"kept L1 user-openmp"}},
      {"void f(int n, float *a) {\n#pragma vendor speed\n" FILL " }", {"kept L1 directive"}},
      {"void f(int n, float *a) {\n// loopgp off\n" FILL "\n// loopgp on\n" FILL " }",
       {"kept L1 switched-off", "loop L2"}},
  };
  check_cases(*state, "", CASES, COUNT_OF(CASES));
}

static void offers_smaller_parts(void **state) {
  const Region *both =
      lift_text(*state, "void f(int n, float *a) { for (int t = 0; t < 9; t++) { " FILL FILL " } " FILL " }");
  assert_int_equal(both->loop_count, 4);
  Lifted nests = lift_parts(*state, both);
  assert_int_equal(nests.regions.count, 2);
  Lifted inner = lift_parts(*state, nests.regions.items[0]);
  assert_int_equal(inner.regions.count, 1);
  assert_int_equal(inner.kept.count, 0);
  assert_int_equal(inner.regions.items[0]->loops[0]->number, 2);
  assert_int_equal(inner.regions.items[0]->loops[1]->number, 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(counts_every_form_of_loop),
                                     ARENA_TEST(follows_variables),
                                     ARENA_TEST(recovers_dimensions),
                                     ARENA_TEST(loads_only_what_the_original_does),
                                     ARENA_TEST(splits_bodies_as_far_as_is_sound),
                                     ARENA_TEST(cuts_regions_where_it_must),
                                     ARENA_TEST(offers_smaller_parts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/text.h"
#include "emit/text/frame.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <string.h>

#define F(body) "void use(void *); void f(int n) { " body " }"

/* The locals that may be fields. Each case also has `ok`, to show that the function is not refused whole. */
static const struct {
  const char *source, *names;
} CASES[] = {
    {F("int ok, a[4], b = n; use(a); use(&b); /* a */ use(\"a b\"); n = sizeof a / sizeof(a[0]);"), "ok a b"},
    {"struct s { int a; } g, *p; " F("int ok, a; a = g.a + p->a;"), "ok a"},
    {"#define TWICE(x) ((x) + (x))\n" F("int ok, a = 1; n = TWICE(a);"), "ok a"},
    {F("int ok; static int a; register int b; const int c = 1; int d[2] = {0}, e = {1};"), "ok"},
    {F("int ok; _Alignas(64) char a[4]; char b[4] __attribute__((aligned(32))); _Atomic int c;"), "ok"},
    {F("int ok, a; { int a = 1; use(&a); }"), "ok"},
    {F("int ok, a; __typeof__(a) b;"), "ok"},
    {F("int ok; char a[3]; char b[sizeof a];"), "ok"},
    {F("int ok; char a[n]; int b;"), "ok"},
    {F("int ok; typedef long T; T a;"), "ok"},
    {F("int ok, a; a: goto a;"), "ok"},
    {F("int ok, a; __asm__(\"\" : \"=r\"(a));"), "ok"},
    {F("int ok, ab; a\\\nb = 1;"), "ok"},
    {"#define BUMP() a++\n" F("int ok, a = 0; BUMP();"), "ok"},
    {"char a[9];\n#define LENGTH sizeof a\n" F("int ok; char a[3]; n = LENGTH;"), "ok"},
    {"#define SHOW(x) (use(#x), use(&x))\n" F("int ok, a; SHOW(a);"), "ok"},
    {"struct { int a; } g;\n#define SET(x) g.x = x\n" F("int ok, a = 1; SET(a);"), "ok"},
    {"#define DECLARE(x) int x\n" F("int ok; DECLARE(a); use(&a);"), "ok"},
    {"#define ALIGNED\n#define N 3\n" F("int ok[N], a = N; char b[4] ALIGNED;"), "ok a"},
    {F("int ok[2]; char a[8], b[8]; n = *(char *)ok + *(int *)(a + 4); long *p = (void *)b;"), "ok p"},
    {"void _mm_store_ps(float *, int);\n" F("int ok[2]; float a[4]; _mm_store_ps(a, ok[0]);"), "ok"},
    {F("int a, b;\n#ifdef DEBUG\nuse(&a);\n#endif\n"), ""},
    {"#pragma pack(1)\n" F("char a; int b;"), ""},
    {F("int a, b;\n// loopgp off\na = 1;\n// loopgp on\n"), ""},
};

static void only_locals_whose_every_use_is_seen_become_fields(void **state) {
  for (int c = 0; c < COUNT_OF(CASES); c++) {
    const Unit *unit = parse_text(*state, CASES[c].source);
    Locals locals = locals_for_frame(*state, unit, function_named(unit, "f"), true);
    Text names = text_new(*state);
    for (int l = 0; l < locals.count; l++)
      text_format(&names, "%s%s", l ? " " : "", locals.items[l].declaration->var->name);
    if (strcmp(names.bytes, CASES[c].names) != 0) fail_msg("'%s' in %s", names.bytes, CASES[c].source);
  }
}

static const char *laid_out(Arena *arena, bool keeps_lines) {
  const Unit *unit =
      parse_text(arena, "int frame;\nint f(int n) {\n  char a[8],\n    *p = a;\n  short b[2];\n"
                        "  volatile int c = n, d = c + 1;\n  return *p + sizeof b + d;\n}\n");
  const Function *function = function_named(unit, "f");
  Frame frame = {unit, function, locals_for_frame(arena, unit, function, false), keeps_lines};
  return emit_apply(arena, unit->source, frame_edits(arena, &frame, (int[]){2, 0, 3, 1}), NULL);
}

static void initializers_stay_in_place_and_in_order(void **state) {
  assert_string_equal(laid_out(*state, false),
                      "int frame;\nint f(int n) {\n  struct {\n    volatile int c;\n    char a[8];\n"
                      "    volatile int d;\n    short b[2];\n  } frame2;\n  char *p = frame2.a;\n"
                      "  frame2.c = n;\n  frame2.d = frame2.c + 1;\n"
                      "  return *p + sizeof frame2.b + frame2.d;\n}\n");
}

static void lines_can_keep_their_numbers(void **state) {
  const char *text = laid_out(*state, true);
  const Source *source = source_new(*state, "", text, strlen(text));
  assert_int_equal(source_position(source, (uint32_t)(strstr(text, "return") - text)).line, 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(only_locals_whose_every_use_is_seen_become_fields),
                                     ARENA_TEST(initializers_stay_in_place_and_in_order),
                                     ARENA_TEST(lines_can_keep_their_numbers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

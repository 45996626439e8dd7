/* The two machines on hand-written functions, whose directives may be wrong. */
#include "target/simulate/distance.h"
#include "target/simulate/run.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <string.h>

typedef struct {
  World *world;
  const Function *function;
  const Executable *executable;
} Subject;

static Subject lower_text(Arena *arena, const char *source, bool uses_openmp) {
  const Unit *unit = parse_text(arena, source);
  Subject subject = {world_new(arena, 1, NULL), function_named(unit, "f")};
  Refusal why = {0};
  subject.executable =
      lower_excerpt(arena, &(Excerpt){unit, subject.function, &subject.function->body, 1, uses_openmp},
                    subject.world, &why);
  if (!subject.executable) fail_msg("%s", why.text);
  return subject;
}

static Execution run(Arena *arena, Subject subject, const char *target, int cores) {
  Machine machine;
  assert_true(machine_load(arena, target, &machine, &(Diagnostics){arena}));
  machine.cores = cores;
  Launch launch = {subject.executable, subject.world, &machine, 10000000};
  return (machine_is_straight(&machine) ? run_on_straight : run_on_multicore)(arena, &launch);
}

static Execution run_threaded(Arena *arena, const char *clauses, const char *body, int cores) {
  const char *source = arena_format(arena,
                                    "void f(double *a, double *b, long s) {\n#pragma omp parallel for %s\n"
                                    "for (int i = 0; i < 64; i++) { %s }\n}\n",
                                    clauses, body);
  Execution execution = run(arena, lower_text(arena, source, true), "avx2", cores);
  assert_null(execution.why.text);
  return execution;
}

static void wrongly_threaded_loops_race(void **state) {
  Execution recurrence = run_threaded(*state, "", "a[i + 1] = a[i] * 2;", 4);
  assert_int_equal(recurrence.counts.races, 3);
  assert_non_null(strstr(recurrence.race, "a[16]"));
  assert_non_null(run_threaded(*state, "", "a[i] = a[i + 1];", 2).race);
  assert_non_null(run_threaded(*state, "schedule(dynamic)", "b[0] = a[i];", 2).race);
  assert_non_null(strstr(run_threaded(*state, "", "s += i;", 2).race, " s in"));
  assert_non_null(run_threaded(*state, "", "s = i; b[i] = s;", 2).race);
}

static void rightly_threaded_loops_do_not(void **state) {
  assert_null(run_threaded(*state, "", "a[i + 1] = a[i] * 2;", 1).race);
  assert_null(run_threaded(*state, "", "double t[2] = {a[0], a[i]}; b[i] = t[i % 2];", 4).race);
  assert_null(run_threaded(*state, "reduction(+ : s)", "s += i;", 4).race);
  assert_null(run_threaded(*state, "", "\n#pragma omp atomic\nb[0] += 1;", 4).race);
  assert_null(run_threaded(*state, "schedule(dynamic)", "((char *)b)[i] = 1;", 4).race);
}

static void iterations_are_dealt_by_the_schedule(void **state) {
  const char *triangle = "for (int j = 0; j < 10 * i; j++) b[8 * i] /= 3;";
  Counts blocks = run_threaded(*state, "schedule(static)", triangle, 2).counts;
  Counts dynamic = run_threaded(*state, "schedule(dynamic)", triangle, 2).counts;
  assert_int_equal(blocks.statements, 10 * 63 * 64 / 2);
  assert_int_equal(blocks.parallel_steps, 10 * (32 + 63) * 32 / 2);
  assert_int_equal(dynamic.statements, blocks.statements);
  assert_in_range(dynamic.parallel_steps, blocks.statements / 2, blocks.statements / 2 + 630);
  assert_true(blocks.balance < 0.7 && dynamic.balance > 0.95 && dynamic.cycles < blocks.cycles);
  assert_int_equal(run_threaded(*state, "", "b[i] = 0;", 5).counts.parallel_steps, 13);
  assert_int_equal(run_threaded(*state, "", "b[i] = 0;", 100).counts.parallel_steps, 1);
}

static Counts sweep_twice(Arena *arena, int lines, int stride) {
  const char *source = arena_format(
      arena, "void f(char *a) { for (int t = 0; t < 2; t++) for (int i = 0; i < %d; i++) a[i * %d] = 1; }",
      lines, stride);
  return run(arena, lower_text(arena, source, false), "avx2", 1).counts;
}

/* One miss loads the pointer. */
static void caches_have_capacities_and_ways(void **state) {
  assert_int_equal(sweep_twice(*state, 512, 64).misses[0], 1 + 512);
  assert_int_equal(sweep_twice(*state, 1024, 64).misses[0], 1 + 2048);
  assert_int_equal(sweep_twice(*state, 1024, 64).misses[1], 1 + 1024);
  assert_int_equal(sweep_twice(*state, 8, 4096).misses[0], 1 + 8);
  assert_int_equal(sweep_twice(*state, 9, 4096).misses[0], 1 + 18);
}

static void a_line_that_cores_share_keeps_missing(void **state) {
  const char *body = "for (int j = 0; j < 100; j++) b[i / 32 * %d] /= 3;";
  Counts together = run_threaded(*state, "", arena_format(*state, body, 1), 2).counts;
  Counts apart = run_threaded(*state, "", arena_format(*state, body, 16), 2).counts;
  assert_int_equal(apart.misses[0], 3);
  assert_true(together.misses[0] > 100);
}

static void assert_machines_agree(Arena *arena, Subject subject) {
  Execution multicore = run(arena, subject, "avx2", 1), straight = run(arena, subject, "straight", 1);
  assert_null(straight.why.text);
  assert_int_equal(memory_first_difference(multicore.memory, straight.memory), 0);
  assert_int_not_equal(memory_first_difference(memory_new(arena, subject.world), straight.memory), 0);
}

static void recursion_and_jumps_run(void **state) {
  const char *source =
      "static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
      "void f(long s) { int i = 0; s = 0; again: s += fib(i); if (++i > 10) goto done; goto again; done:; }";
  Subject subject = lower_text(*state, source, false);
  const Object *sum = world_variable(subject.world, subject.function, subject.function->parameters[0]);
  assert_int_equal(memory_load(run(*state, subject, "straight", 1).memory, sum->address, SCALAR_I64), 143);
  assert_machines_agree(*state, subject);
}

static void values_are_kept_within_reach(void **state) {
  const char *source =
      "#define TEN(x) x x x x x x x x x x\n"
      "void f(long *a) { long first = a[0], s = 1; TEN(TEN(s = s * 3 + a[1];)) a[2] = s + first; }";
  Subject subject = lower_text(*state, source, false);
  const Executable *code = translate_to_distances(*state, subject.executable, &(Refusal){0});
  int farthest = 0;
  for (int k = 0; k < code->instructions.count; k++) {
    const Instruction *instruction = &code->instructions.items[k];
    if (instruction->a > farthest) farthest = instruction->a;
    if (instruction->b > farthest) farthest = instruction->b;
  }
  assert_int_equal(farthest, MAX_DISTANCE);
  assert_int_equal(run(*state, subject, "straight", 1).counts.rmovs, 4);
  assert_machines_agree(*state, subject);
}

/* `a` and `i` are live in the loop. */
static void merges_take_rmovs_and_calls_take_spills(void **state) {
  const char *source =
      "static int g(int x) { return x + 1; } void f(int *a) { for (int i = 0; i < 1000; i++) a[i] = %s; }";
  Counts plain =
      run(*state, lower_text(*state, arena_format(*state, source, "i + 1"), false), "straight", 1).counts;
  Subject calling = lower_text(*state, arena_format(*state, source, "g(i)"), false);
  assert_in_range(plain.rmovs, 2000, 2004);
  assert_int_equal(plain.stores, 1000);
  assert_true(2 * plain.cycles >= (double)plain.instructions);
  assert_int_equal(run(*state, calling, "straight", 1).counts.stores, 3000);
  assert_machines_agree(*state, calling);
}

static void values_that_do_not_fit_live_in_the_frame(void **state) {
  const char *declarations = "", *updates = "", *sum = "0";
  for (int k = 0; k < 150; k++) {
    declarations = arena_format(*state, "%s long v%d = a[%d];", declarations, k, k);
    updates = arena_format(*state,
                           k % 3    ? "%s v%d += v%d ^ i;"
                           : k % 30 ? "%s if (i & 1) v%d = v%d;"
                                    : "%s v%d = g(v%d, i);",
                           updates, k, (k * 7 + 1) % 150);
    sum = arena_format(*state, "%s + v%d", sum, k);
  }
  const char *source = arena_format(*state,
                                    "static long g(long x, int i) { return x - i; }\n"
                                    "void f(long *a) { %s for (int i = 0; i < 5; i++) { %s } a[0] = %s; }",
                                    declarations, updates, sum);
  assert_machines_agree(*state, lower_text(*state, source, false));
}

static void too_many_arguments_are_refused(void **state) {
  const char *parameters = "int p", *arguments = "0";
  for (int k = 0; k < 70; k++) {
    parameters = arena_format(*state, "%s, int p%d", parameters, k);
    arguments = arena_format(*state, "%s, %d", arguments, k);
  }
  const char *source =
      arena_format(*state, "int g(%s) { return p; } void f(int *a) { *a = g(%s); }", parameters, arguments);
  assert_non_null(
      strstr(run(*state, lower_text(*state, source, false), "straight", 1).why.text, "over 62 arguments"));
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(wrongly_threaded_loops_race),
                                     ARENA_TEST(rightly_threaded_loops_do_not),
                                     ARENA_TEST(iterations_are_dealt_by_the_schedule),
                                     ARENA_TEST(caches_have_capacities_and_ways),
                                     ARENA_TEST(a_line_that_cores_share_keeps_missing),
                                     ARENA_TEST(recursion_and_jumps_run),
                                     ARENA_TEST(values_are_kept_within_reach),
                                     ARENA_TEST(merges_take_rmovs_and_calls_take_spills),
                                     ARENA_TEST(values_that_do_not_fit_live_in_the_frame),
                                     ARENA_TEST(too_many_arguments_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "costmodel/fitness.h"
#include "costmodel/shapes.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#define FOR(i, n) "for (int " #i " = 0; " #i " < " #n "; " #i "++) "

static Downstream read_flags(Arena *arena, const char *command, const char *flags) {
  Words words = {0};
  words_split(arena, flags, &words);
  return downstream_read(compiler_family_of(command), words, false);
}

static Machine machine_under(Arena *arena, const char *command, const char *flags) {
  Machine machine;
  assert_true(machine_load(arena, "avx512", &machine, &(Diagnostics){arena}));
  machine_set_compiler(&machine, read_flags(arena, command, flags));
  return machine;
}

static double written_cycles(Arena *arena, const char *command, const char *flags, const char *source) {
  Machine machine = machine_under(arena, command, flags);
  const Fitness *model = machine_fitness(arena, &machine);
  return model->serial_cost(model, arena, nest_after(arena, source, ""));
}

static Plan plan_of(Arena *arena, const char *source, const char *program) {
  Machine machine = machine_under(arena, "gcc", "");
  const Fitness *model = machine_fitness(arena, &machine);
  Plan plan;
  model->cost(model, arena, nest_after(arena, source, program), &plan);
  return plan;
}

static void a_command_names_its_family(void **state) {
  (void)state;
  assert_int_equal(compiler_family_of("ccache /usr/bin/clang-19 -g"), COMPILER_CLANG);
  assert_int_equal(compiler_family_of("/opt/clang/bin/gcc -I/clang"), COMPILER_GCC);
  assert_int_equal(compiler_family_of(NULL), COMPILER_GCC);
}

static void flags_limit_the_vectors(void **state) {
  static const struct {
    const char *flags;
    int bytes, registers;
  } CASES[] = {{"-DN=3", 64, 32},
               {"-O2", 16, 16},
               {"-O2 -mavx2", 32, 16},
               {"-O3 -march=native", 64, 32},
               {"-O3 -march=native -march=znver3", 32, 16},
               {"-mno-avx512f -O3 -march=native", 32, 16},
               {"-O3 -march=skylake-avx512", 64, 32}};
  for (int c = 0; c < COUNT_OF(CASES); c++) {
    Machine machine = machine_under(*state, "gcc", CASES[c].flags);
    assert_int_equal(machine.vector_bytes, CASES[c].bytes);
    assert_int_equal(machine.vector_registers, CASES[c].registers);
  }
}

static void the_last_flag_counts(void **state) {
  assert_int_equal(read_flags(*state, "gcc", "-O3 -Os").level, 1);
  assert_true(read_flags(*state, "gcc", "-O2 -Ofast").reorders_sums);
  assert_false(read_flags(*state, "gcc", "-Ofast -O2").reorders_sums);
  assert_false(read_flags(*state, "gcc", "-O3 -ffast-math -fno-fast-math").ignores_errno);
  assert_false(read_flags(*state, "gcc", "-O3 -fno-tree-vectorize").vectorizes);
}

static void only_clang_vectorizes_the_original_at_o2(void **state) {
  const char *source = "void f(float *y, float *x) {" FOR(r, 900) FOR(i, 1000) "y[i] += x[i] * x[i]; }";
  assert_true(written_cycles(*state, "gcc", "-O2", source) >
              2 * written_cycles(*state, "clang", "-O2", source));
}

static void fast_math_vectorizes_the_originals_sums(void **state) {
  const char *source = "void f(float *y, float *x) {" FOR(r, 900) "{ float s = 0;" FOR(
      i, 1000) "s += x[i] * x[i + r]; y[r] = s; } }";
  assert_true(written_cycles(*state, "gcc", "-O3 -march=native", source) >
              3 * written_cycles(*state, "gcc", "-Ofast -march=native", source));
}

static void gcc_interchanges_only_arrays_that_it_sees_apart(void **state) {
  const char *named =
      "float a[2048][2048], b[2048][2048]; void f(void) {" FOR(j, 2048) FOR(i, 2048) "a[i][j] += b[i][j]; }";
  const char *passed =
      "void f(float a[][2048], float b[][2048]) {" FOR(j, 2048) FOR(i, 2048) "a[i][j] += b[i][j]; }";
  double interchanged = written_cycles(*state, "gcc", "", named);
  assert_true(written_cycles(*state, "clang", "", named) > 4 * interchanged);
  assert_true(written_cycles(*state, "gcc", "", passed) > 4 * interchanged);
}

#define FILTER(taps)                                                                                         \
  "void f(int n, float *y, float *x, float *w) {" FOR(i, 100000) taps "y[i] += w[t] * x[i + t]; }"

static void lanes_go_around_short_loops_only_with_fixed_bounds(void **state) {
  assert_true(plan_of(*state, FILTER(FOR(t, 3)), "").loops[0].is_flat);
  assert_false(plan_of(*state, FILTER(FOR(t, 3) "if (t < n)"), "").loops[0].is_flat);
}

static void five_fields_stay_inside(void **state) {
  const char *source = "double a[300][300][5], b[300][300][5]; void f(void) {" FOR(i, 300) FOR(j, 300)
      FOR(k, 5) "a[i][j][k] += 2 * b[i][j][k]; }";
  Machine machine = machine_under(*state, "gcc", "");
  const Fitness *model = machine_fitness(*state, &machine);
  assert_true(model->cost(model, *state, nest_after(*state, source, ""), NULL) <
              model->cost(model, *state, nest_after(*state, source, "L2 Interchange"), NULL));
  /* No compiler has shuffles for groups of five. */
  assert_false(plan_of(*state, source, "").loops[1].is_simd);
}

static void cheap_work_on_cached_data_stays_on_its_core(void **state) {
  const char *cheap = "void f(double *y, double *x) {" FOR(i, 30000) "y[i] += x[i]; }";
  const char *dear = "void f(double *y, double *x) {" FOR(
      i, 30000) "y[i] = 1 / (1 + x[i] / (2 + x[i] / (3 + x[i] / (4 + x[i] / 5)))); }";
  assert_int_equal(plan_of(*state, cheap, "").loops[0].threads, THREADS_NONE);
  assert_int_equal(plan_of(*state, dear, "").loops[0].threads, THREADS_BLOCKS);
}

#define DOTS(n)                                                                                              \
  "void f(double *d, double *x, double *y) {" FOR(r, 50) "{ double s = d[r];" FOR(                           \
      i, n) "s += x[i] * y[i]; d[r + 1] = s; } }"

static double gain_of_deferring(Arena *arena, const char *source) {
  Machine machine = machine_under(arena, "gcc", "");
  machine.cores = 1;
  const Fitness *model = machine_fitness(arena, &machine);
  return model->cost(model, arena, nest_after(arena, source, ""), NULL) /
         model->cost(model, arena, nest_after(arena, source, "L2 Defer(1) Distribute"), NULL);
}

static void only_long_sums_are_added_up_with_vectors(void **state) {
  assert_true(gain_of_deferring(*state, DOTS(1500)) < 1);
  assert_true(gain_of_deferring(*state, DOTS(30000)) > 1.3);
}

static void a_skew_gains_nothing_without_dependences(void **state) {
  const char *source = "void f(float **y, float **x) {" FOR(i, 8000) FOR(j, 80) "y[i][j] += x[i][j]; }";
  Machine machine = machine_under(*state, "gcc", "-O2");
  machine.cores = 2;
  const Fitness *model = machine_fitness(*state, &machine);
  assert_true(model->cost(model, *state, nest_after(*state, source, ""), NULL) <
              model->cost(model, *state, nest_after(*state, source, "L1 Skew(2) Interchange Jam(24)"), NULL));
}

#define PRODUCT(n, m, p)                                                                                     \
  "void f(int n, int m, int p, double *c, double *a, double *b) {" FOR(i, n) FOR(k, p)                       \
      FOR(j, m) "c[i * m + j] += a[i * p + k] * b[k * m + j]; }"

/* What the thin shapes multiply a program's cost by. */
static double thin_price(Arena *arena, const char *source, const char *program) {
  Machine machine = machine_under(arena, "gcc", "");
  const Fitness *square = machine_fitness(arena, &machine),
                *all = machine_fitness_over_shapes(arena, &machine, nest_after(arena, source, ""));
  const Nest *nest = nest_after(arena, source, program);
  return all->cost(all, arena, nest, NULL) / square->cost(square, arena, nest, NULL);
}

static void only_guessed_sizes_answer_for_thin_shapes(void **state) {
  assert_int_equal(
      thin_shapes_of(*state, cost_weights(COMPILER_GCC), nest_after(*state, PRODUCT(n, m, p), "")).count, 3);
  assert_true(thin_price(*state, PRODUCT(n, m, p), "L1 Jam(8)") > thin_price(*state, PRODUCT(n, m, p), ""));
  assert_true(thin_price(*state, PRODUCT(1000, 1000, 1000), "L1 Jam(8)") == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(a_command_names_its_family),
                                     ARENA_TEST(flags_limit_the_vectors),
                                     ARENA_TEST(the_last_flag_counts),
                                     ARENA_TEST(only_clang_vectorizes_the_original_at_o2),
                                     ARENA_TEST(fast_math_vectorizes_the_originals_sums),
                                     ARENA_TEST(gcc_interchanges_only_arrays_that_it_sees_apart),
                                     ARENA_TEST(lanes_go_around_short_loops_only_with_fixed_bounds),
                                     ARENA_TEST(five_fields_stay_inside),
                                     ARENA_TEST(cheap_work_on_cached_data_stays_on_its_core),
                                     ARENA_TEST(a_skew_gains_nothing_without_dependences),
                                     ARENA_TEST(only_long_sums_are_added_up_with_vectors),
                                     ARENA_TEST(only_guessed_sizes_answer_for_thin_shapes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "costmodel/fitness.h"
#include "loopir/analysis/body.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#define KERNEL(body) "double a[2000][2000], b[2000][2000], c[2000][2000], x[2000];\nvoid f(void) {" body "}"
#define FOR(i, n) "for (int " #i " = 1; " #i " < " #n "; " #i "++) "

static const char PRODUCT[] = KERNEL(FOR(i, 2000) FOR(j, 2000) FOR(k, 2000) "c[i][j] += a[i][k] * b[k][j];");

static const Fitness *model_for(Arena *arena, const char *target) {
  Machine machine;
  assert_true(machine_load(arena, target, &machine, &(Diagnostics){arena}));
  return machine_fitness(arena, &machine);
}

static double cycles(Arena *arena, const char *source, const char *program) {
  const Fitness *model = model_for(arena, "avx2");
  return model->cost(model, arena, nest_after(arena, source, program), NULL);
}

static Plan plan_for(Arena *arena, const char *target, const char *source, const char *program) {
  const Fitness *model = model_for(arena, target);
  Plan plan;
  model->cost(model, arena, nest_after(arena, source, program), &plan);
  return plan;
}

static void steps_multiply_serial_loops_and_add_overhead_to_parallel_ones(void **state) {
  const char *source = KERNEL(FOR(i, 9) "{ x[i] = x[i - 1];" FOR(j, 9) "{ a[i][j] = 1; b[i][j] = 2; } }");
  const Fitness *model = steps_fitness(*state, 100, 10);
  assert_int_equal(model->cost(model, *state, nest_after(*state, source, ""), NULL), 100 * (1 + 2 + 10));
  assert_int_equal(model->cost(model, *state, nest_after(*state, source, "L1 Distribute(1)"), NULL),
                   100 + 2 + 10 + 10);
}

static void each_step_toward_a_register_tile_pays(void **state) {
  double written = cycles(*state, PRODUCT, ""), interchanged = cycles(*state, PRODUCT, "L2 Interchange");
  double tiled = cycles(*state, PRODUCT, "L2 Interchange L1 Tile(64,64,256)");
  double jammed = cycles(*state, PRODUCT, "L1 Interchange Jam(8) Down Jam(4) Pack Up Tile(256,96,256)");
  assert_true(written > 2 * interchanged && interchanged > 1.2 * tiled && tiled > 1.2 * jammed);
}

/* Each step down a column is on a page of its own, however well the tile fits the caches. */
static void packing_a_column_pays_within_a_tile(void **state) {
  const char *blocked = "L1 Jam(4) Interchange Jam(8) Tile(512,256,192)";
  const char *packed = "L1 Jam(4) Pack Interchange Jam(8) Tile(512,256,192)";
  assert_true(cycles(*state, PRODUCT, blocked) > 1.1 * cycles(*state, PRODUCT, packed));
}

static void lines_raise_the_required_gain_most_at_guessed_sizes(void **state) {
  const char *unknown = "void f(int n, double *a, double *b, double *c) {" FOR(i, n) FOR(j, n)
      FOR(k, n) "c[i * n + j] += a[i * n + k] * b[k * n + j]; }";
  const char *sources[] = {PRODUCT, unknown};
  double required[COUNT_OF(sources)];
  for (int s = 0; s < COUNT_OF(sources); s++) {
    const Fitness *model = model_for(*state, "avx2"), *steps = steps_fitness(*state, 100, 10);
    const Nest *plain = nest_after(*state, sources[s], ""),
               *jammed = nest_after(*state, sources[s], "L1 Jam(8)");
    assert_true(fitness_required_gain(model, *state, plain, plain) == model->required_gain);
    assert_true(fitness_required_gain(steps, *state, plain, jammed) == 1);
    required[s] = fitness_required_gain(model, *state, plain, jammed);
    assert_true(required[s] > model->required_gain);
  }
  assert_true(required[1] > required[0]);
}

static void a_vector_that_slides_over_its_own_stores_gets_no_lanes(void **state) {
  const char *source = KERNEL(FOR(i, 2000) FOR(j, 2000) "{ x[j] += a[i][j]; b[0][i] += a[i][j]; }");
  assert_int_equal(
      plan_for(*state, "avx2", source, "L1 Tile(24,256) L2 Down Jam(4) Skew(1)").lanes[0].statements, 0);
}

static void too_many_accumulators_cost_more(void **state) {
  assert_true(cycles(*state, PRODUCT, "L1 Jam(16) Down Jam(16) Up Tile(96,96,128)") >
              1.3 * cycles(*state, PRODUCT, "L1 Jam(4) Down Jam(8) Up Tile(96,96,128)"));
}

static void blocks_that_straddle_tiles_cost_more(void **state) {
  assert_true(cycles(*state, PRODUCT, "L1 Tile(64,32) Down Down Down Reverse Jam(8) Up Jam(4)") >
              1.2 * cycles(*state, PRODUCT, "L1 Tile(64,32) Down Reverse Down Down Jam(8) Up Jam(4)"));
}

static void a_short_last_tile_unbalances_threads(void **state) {
  const char *source = KERNEL(FOR(i, 1100) FOR(j, 2000) "x[i] = x[i] / 3 + a[0][j];");
  assert_true(cycles(*state, source, "L1 Tile(1024) Down Interchange") >
              1.3 * cycles(*state, source, "L1 Tile(550) Down Interchange"));
}

static void motion_pays_for_a_call(void **state) {
  const char *source = "#include <math.h>\n" KERNEL(FOR(i, 2000) FOR(j, 2000) "a[i][j] *= exp(x[i]);");
  assert_true(cycles(*state, source, "") > 2 * cycles(*state, source, "L2 Motion"));
}

static void cutting_a_chain_into_tiles_gains_nothing(void **state) {
  const char *source = KERNEL(FOR(i, 2000) FOR(j, 2000) "x[0] += a[i][j];");
  assert_true(cycles(*state, source, "L2 Tile(8)") >= cycles(*state, source, ""));
}

static void threads_follow_the_shape_and_size_of_the_work(void **state) {
  assert_int_equal(plan_for(*state, "avx2", PRODUCT, "").loops[0].threads, THREADS_BLOCKS);
  const char *triangle = KERNEL(FOR(i, 2000) FOR(j, i) "a[i][j] /= b[i][j];");
  assert_int_equal(plan_for(*state, "avx2", triangle, "").loops[0].threads, THREADS_DYNAMIC);
  const char *tiny = KERNEL(FOR(i, 20) FOR(j, 20) "a[i][j] /= b[i][j];");
  assert_int_equal(plan_for(*state, "avx2", tiny, "").loops[0].threads, THREADS_NONE);
  const char *sweeps = KERNEL(FOR(t, 50) FOR(i, 2000) FOR(j, 2000) "a[i][j] /= b[i][j];");
  assert_true(plan_for(*state, "avx2", sweeps, "").work.instances > 1000);
}

static void buffers_and_skewed_tiles_wait_for_more_work(void **state) {
  Plan plain = plan_for(*state, "avx2", PRODUCT, "L1 Interchange Jam(8) Down Jam(4)");
  Plan packed = plan_for(*state, "avx2", PRODUCT, "L1 Interchange Jam(8) Down Jam(4) Pack");
  assert_true(plain.work.instances < 80 * 80 * 80 && packed.work.instances > 80 * 80 * 80);
  assert_true(packed.team_work.instances > packed.work.instances);
  const char *sweeps =
      KERNEL(FOR(t, 500) FOR(i, 1000) FOR(j, 1000) "a[i][j] = a[i + 1][j] + a[i + 1][j + 1];");
  assert_true(plan_for(*state, "avx2", sweeps, "L1 Tile(16,16,256)").work.instances > 1e6);
}

static void many_cores_share_out_two_loops_together(void **state) {
  assert_true(plan_for(*state, "server64", PRODUCT, "L1 Tile(128,128,128)").loops[0].collapses);
}

static double instances(Arena *arena, const char *source, const char *program, int statement) {
  return nest_after(arena, source, program)->body->shapes[statement].instances;
}

static void rows_behind_pointers_are_taken_as_long(void **state) {
  const char *source = "void f(int n, int m, double **a) {" FOR(i, n) FOR(j, m) "a[i][j] /= 3; }";
  assert_int_equal(instances(*state, source, "", 0), 999 * 999);
}

static void a_thin_domain_is_counted(void **state) {
  const char *source = KERNEL(FOR(i, 2000) FOR(j, 6) "if (i < j) a[i][j] = 1;");
  assert_int_equal(instances(*state, source, "", 0), 4 + 3 + 2 + 1);
}

static void a_call_in_a_subscript_picks_one_element(void **state) {
  const char *source = "static int clamp(int v) { return v < 0 ? 0 : v > 1999 ? 1999 : v; }\n" KERNEL(
      FOR(i, 2000) FOR(j, 2000) "a[i][j] = b[clamp(i + 3)][clamp(j + 3)];");
  assert_true(cycles(*state, source, "") < 100 * 2000.0 * 2000);
}

static void tiles_that_cut_nothing_gain_nothing(void **state) {
  const char *source = KERNEL(FOR(t, 100) FOR(i, 1000) FOR(j, 1000) "a[i][j] += b[i][j];");
  assert_true(cycles(*state, source, "L1 Tile(4096) Down Tile(2048)") >= 0.999 * cycles(*state, source, ""));
}

static void a_skew_does_not_shrink_what_a_filter_reads(void **state) {
  const char *source = KERNEL(FOR(i, 1900) FOR(k, 25) FOR(j, 2000) "a[i][j] += x[k] * b[i + k][j];");
  assert_true(cycles(*state, source, "L1 Skew(1)") >= 0.98 * cycles(*state, source, ""));
}

static void a_base_in_a_struct_costs_no_vectors(void **state) {
  const char *source = "typedef struct { float *pixels; } Image;\nvoid f(Image *to, const Image *from) {" FOR(
      i, 999) "to->pixels[i] = 2 * from->pixels[i]; }";
  assert_int_equal(plan_for(*state, "avx2", source, "").lanes[0].statements, 1);
}

static void a_loop_pays_for_the_gap_between_its_pieces(void **state) {
  const char *source =
      "void f(int n, unsigned t[n][n]) { for (int i = n - 1; i >= 0; i--)"
      "for (int j = i + 1; j < n; j++) for (int k = i + 1; k < j; k++) t[i][j] += t[i][k] * t[k + 1][j]; }";
  assert_true(cycles(*state, source, "L1 Bulk(4,8) Down Down Post Down Interchange") >
              1.5 * cycles(*state, source, "L1 Bulk(4,8)"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(steps_multiply_serial_loops_and_add_overhead_to_parallel_ones),
      ARENA_TEST(each_step_toward_a_register_tile_pays),
      ARENA_TEST(packing_a_column_pays_within_a_tile),
      ARENA_TEST(lines_raise_the_required_gain_most_at_guessed_sizes),
      ARENA_TEST(a_vector_that_slides_over_its_own_stores_gets_no_lanes),
      ARENA_TEST(too_many_accumulators_cost_more),
      ARENA_TEST(blocks_that_straddle_tiles_cost_more),
      ARENA_TEST(buffers_and_skewed_tiles_wait_for_more_work),
      ARENA_TEST(a_short_last_tile_unbalances_threads),
      ARENA_TEST(motion_pays_for_a_call),
      ARENA_TEST(rows_behind_pointers_are_taken_as_long),
      ARENA_TEST(a_thin_domain_is_counted),
      ARENA_TEST(tiles_that_cut_nothing_gain_nothing),
      ARENA_TEST(a_skew_does_not_shrink_what_a_filter_reads),
      ARENA_TEST(a_base_in_a_struct_costs_no_vectors),
      ARENA_TEST(a_loop_pays_for_the_gap_between_its_pieces),
      ARENA_TEST(a_call_in_a_subscript_picks_one_element),
      ARENA_TEST(cutting_a_chain_into_tiles_gains_nothing),
      ARENA_TEST(threads_follow_the_shape_and_size_of_the_work),
      ARENA_TEST(many_cores_share_out_two_loops_together)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

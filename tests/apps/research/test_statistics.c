#include "apps/research/statistics.h"
#include "tests/support/unit.h"

#include <math.h>

#define SAMPLE(...) ((Sample){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})
#define assert_close(value, expected) assert_true(fabs((value) - (expected)) < 1e-6)

static void centres(void **state) {
  (void)state;
  assert_close(sample_median(SAMPLE(9, 1, 4)), 4);
  assert_close(sample_median(SAMPLE(9, 1, 4, 2)), 3);
  assert_close(sample_quantile(SAMPLE(9, 1, 4, 2), 1), 9);
  assert_close(sample_mean(SAMPLE(9, 1, 4, 2)), 4);
  assert_close(sample_geometric_mean(SAMPLE(2, 8)), 4);
  assert_true(isnan(sample_median((Sample){0})));
}

static void median_intervals(void **state) {
  (void)state;
  ConfidenceInterval of_ten = sample_median_interval(SAMPLE(10, 9, 8, 7, 6, 5, 4, 3, 2, 1));
  assert_true(of_ten.low == 2 && of_ten.high == 9);
  ConfidenceInterval of_six = sample_median_interval(SAMPLE(6, 5, 4, 3, 2, 1));
  assert_true(of_six.low == 1 && of_six.high == 6);
  assert_true(isnan(sample_median_interval(SAMPLE(5, 4, 3, 2, 1)).low));
  assert_true(isnan(sample_median_interval((Sample){0}).low));
}

static void correlations(void **state) {
  (void)state;
  assert_close(rank_correlation(SAMPLE(1, 2, 3, 4), SAMPLE(1000, 100, 10, 1)), -1);
  assert_close(rank_correlation(SAMPLE(1, 2, 3, 4), SAMPLE(1, 3, 2, 4)), 0.8);
  assert_close(rank_correlation(SAMPLE(1, 2, 3), SAMPLE(5, 5, 7)), sqrt(0.75));
}

static void exact_rank_tests(void **state) {
  (void)state;
  RankTest apart = rank_test(SAMPLE(1, 2, 3, 4), SAMPLE(5, 6, 7, 8));
  assert_close(apart.p, 2 / 70.0);
  assert_close(apart.chance_lower, 1);
  /* Of the ten pairs from 1 2 2 2 3, six hold the 1 or the 3, but not both. */
  RankTest tied = rank_test(SAMPLE(2, 3), SAMPLE(1, 2, 2));
  assert_close(tied.p, 0.6);
  assert_close(tied.chance_lower, 1 / 6.0);
  assert_close(rank_test(SAMPLE(7, 7), SAMPLE(7, 7)).p, 1);
}

static void large_rank_test(void **state) {
  (void)state;
  double values[50], equal[50] = {0};
  for (int k = 0; k < 50; k++) values[k] = k;
  /* U is 450 against a mean of 800, and 30 pairs of ties lower its variance. */
  double deviation = sqrt(1600 / 12.0 * (81 - 30 * 6 / (80 * 79.0)));
  assert_close(rank_test((Sample){values, 40}, (Sample){values + 10, 40}).p,
               erfc(349.5 / deviation / sqrt(2)));
  assert_close(rank_test((Sample){equal, 50}, (Sample){equal, 50}).p, 1);
}

static void holm(void **state) {
  (void)state;
  double adjusted[4];
  adjust_p_values((double[]){0.04, NAN, 0.01, 0.03}, 4, adjusted);
  assert_close(adjusted[0], 0.06);
  assert_true(isnan(adjusted[1]));
  assert_close(adjusted[2], 0.03);
  assert_close(adjusted[3], 0.06);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(centres),         cmocka_unit_test(median_intervals),
                                     cmocka_unit_test(correlations),    cmocka_unit_test(exact_rank_tests),
                                     cmocka_unit_test(large_rank_test), cmocka_unit_test(holm)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

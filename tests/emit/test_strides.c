#include "emit/guard/array_extent.h"
#include "tests/support/unit.h"

enum { M, N };

static void check_ratio(Polynomial dividend, Polynomial divisor, int64_t m, int64_t constant, int64_t unit) {
  Linear steps;
  int64_t found = 0;
  assert_true(polynomial_ratio(&dividend, &divisor, &steps, &found));
  assert_int_equal(found, unit);
  assert_int_equal(steps.parameter[M], m);
  assert_int_equal(steps.parameter[N], 0);
  assert_int_equal(steps.constant, constant);
}

static void divides_strides(void **state) {
  (void)state;
  Polynomial row = {{{8, 1, {M}}}, 1}, padded_row = {{{8, 1, {N}}, {16}}, 2};
  Polynomial padded_plane = {{{8, 2, {M, N}}, {16, 1, {M}}, {24, 1, {N}}, {48}}, 4};
  check_ratio(row, (Polynomial){{{8}}, 1}, 1, 0, 1);
  check_ratio(row, (Polynomial){{{12}}, 1}, 2, 0, 3);
  check_ratio(padded_plane, padded_row, 1, 3, 1);
}

static void refuses_strides_without_an_affine_ratio(void **state) {
  (void)state;
  Polynomial eight = {{{8}}, 1}, m = {{{8, 1, {M}}}, 1}, n = {{{8, 1, {N}}}, 1};
  Polynomial plane = {{{8, 2, {M, N}}}, 1}, uneven = {{{8, 2, {M, N}}, {8}}, 2};
  Linear steps;
  int64_t unit = 0;
  assert_false(polynomial_ratio(&m, &n, &steps, &unit));
  assert_false(polynomial_ratio(&plane, &eight, &steps, &unit));
  assert_false(polynomial_ratio(&uneven, &n, &steps, &unit));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(divides_strides),
                                     cmocka_unit_test(refuses_strides_without_an_affine_ratio)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

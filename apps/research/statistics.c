#include "apps/research/statistics.h"

#include "base/arena.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_VALUES_FOR_EXACT_TEST = 60 };
static const double EACH_TAIL = 0.025;

static double *sorted_copy(Arena *arena, Sample sample) {
  double *values = COPY_ARRAY(arena, double, sample.values, sample.count);
  gsl_sort(values, 1, (size_t)sample.count);
  return values;
}

double sample_mean(Sample sample) {
  return sample.count ? gsl_stats_mean(sample.values, 1, (size_t)sample.count) : NAN;
}

double sample_geometric_mean(Sample sample) {
  double sum = 0;
  for (int k = 0; k < sample.count; k++) sum += log(sample.values[k]);
  return sample.count ? exp(sum / sample.count) : NAN;
}

double sample_quantile(Sample sample, double fraction) {
  if (!sample.count) return NAN;
  Arena *arena = arena_new();
  double value =
      gsl_stats_quantile_from_sorted_data(sorted_copy(arena, sample), 1, (size_t)sample.count, fraction);
  arena_free(arena);
  return value;
}

double sample_median(Sample sample) { return sample_quantile(sample, 0.5); }

/* The number of values below the true median is binomial. */
ConfidenceInterval sample_median_interval(Sample sample) {
  int rank = 0;
  while (gsl_cdf_binomial_P((unsigned)rank, 0.5, (unsigned)sample.count) <= EACH_TAIL) rank++;
  if (!rank) return (ConfidenceInterval){NAN, NAN};
  Arena *arena = arena_new();
  const double *values = sorted_copy(arena, sample);
  ConfidenceInterval interval = {values[rank - 1], values[sample.count - rank]};
  arena_free(arena);
  return interval;
}

double rank_correlation(Sample a, Sample b) {
  if (a.count < 2 || a.count != b.count) return NAN;
  Arena *arena = arena_new();
  double correlation =
      gsl_stats_spearman(a.values, 1, b.values, 1, (size_t)a.count, NEW_ARRAY(arena, double, 2 * a.count));
  arena_free(arena);
  return correlation;
}

/* Twice the ranks of a's values and then of b's, so that shared ranks are whole numbers too. */
static int *doubled_ranks(Arena *arena, Sample a, Sample b) {
  int count = a.count + b.count, *ranks = NEW_ARRAY(arena, int, count);
  double *values = NEW_ARRAY(arena, double, count);
  size_t *order = NEW_ARRAY(arena, size_t, count);
  for (int k = 0; k < count; k++) values[k] = k < a.count ? a.values[k] : b.values[k - a.count];
  gsl_sort_index(order, values, 1, (size_t)count);
  for (int first = 0, end = 1; first < count; first = end++) {
    while (end < count && values[order[end]] == values[order[first]]) end++;
    for (int k = first; k < end; k++) ranks[order[k]] = first + 1 + end;
  }
  return ranks;
}

/* The share of all ways to choose `chosen` ranks whose sum lies at least `distance` from its mean. */
static double exact_tails(Arena *arena, const int *ranks, int count, int chosen, double distance) {
  int width = count * (count + 1) + 1;
  double *ways = NEW_ARRAY(arena, double, (chosen + 1) * width);
  ways[0] = 1;
  for (int k = 0; k < count; k++)
    for (int size = chosen; size > 0; size--)
      for (int sum = ranks[k]; sum < width; sum++)
        ways[size * width + sum] += ways[(size - 1) * width + sum - ranks[k]];
  double all = 0, extreme = 0;
  for (int sum = 0; sum < width; sum++) {
    all += ways[chosen * width + sum];
    if (fabs(sum - chosen * (count + 1.0)) >= distance) extreme += ways[chosen * width + sum];
  }
  return extreme / all;
}

static double normal_tails(const int *ranks, int count, int chosen, double distance) {
  double squares = 0;
  for (int k = 0; k < count; k++) squares += (ranks[k] - count - 1.0) * (ranks[k] - count - 1.0);
  double variance = squares * chosen * (count - chosen) / count / (count - 1);
  return distance <= 1 ? 1 : 2 * gsl_cdf_ugaussian_Q((distance - 1) / sqrt(variance));
}

RankTest rank_test(Sample a, Sample b) {
  if (!a.count || !b.count) return (RankTest){NAN, NAN};
  Arena *arena = arena_new();
  int count = a.count + b.count;
  const int *ranks = doubled_ranks(arena, a, b);
  double excess = -a.count * (count + 1.0);
  for (int k = 0; k < a.count; k++) excess += ranks[k];
  double p = count <= MOST_VALUES_FOR_EXACT_TEST ? exact_tails(arena, ranks, count, a.count, fabs(excess))
                                                 : normal_tails(ranks, count, a.count, fabs(excess));
  arena_free(arena);
  return (RankTest){p, 0.5 - excess / (2.0 * a.count * b.count)};
}

/* At best the samples do not overlap, which two of all the ways to choose one of them do. */
int rank_test_least_size(int tests) {
  int size = 1;
  while (tests * 2 / gsl_sf_choose(2 * (unsigned)size, (unsigned)size) >= SIGNIFICANCE_LEVEL) size++;
  return size;
}

void adjust_p_values(const double *p, int count, double *adjusted) {
  for (int k = 0; k < count; k++) adjusted[k] = p[k];
  for (int k = 0; k < count; k++) {
    int tests_left = 0;
    for (int other = 0; other < count; other++) tests_left += p[other] >= p[k];
    for (int other = 0; other < count; other++)
      if (p[other] >= p[k]) adjusted[other] = fmax(adjusted[other], fmin(1, tests_left * p[k]));
  }
}

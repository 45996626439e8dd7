/* Statistics of small samples. Nothing here changes its input, and what is undefined is NAN. */
#ifndef LOOPGP_APPS_RESEARCH_STATISTICS_H
#define LOOPGP_APPS_RESEARCH_STATISTICS_H

typedef struct {
  const double *values; /* none is NAN */
  int count;
} Sample;

double sample_mean(Sample sample);
double sample_geometric_mean(Sample sample);
/* Interpolates between neighbours: 0 gives the least value and 1 the greatest. */
double sample_quantile(Sample sample, double fraction);
double sample_median(Sample sample);

typedef struct {
  double low, high;
} ConfidenceInterval;

/* At least 95%, from order statistics, for any distribution. It takes six values. */
ConfidenceInterval sample_median_interval(Sample sample);

/* Spearman's correlation of two samples of one length. Ties share their ranks. */
double rank_correlation(Sample a, Sample b);

typedef struct {
  double p;            /* two-sided */
  double chance_lower; /* that a value of `a` is below one of `b`; a tie counts half */
} RankTest;

#define SIGNIFICANCE_LEVEL 0.05

/* The Mann-Whitney test of two independent samples: exact, also with ties, for up to 60 values in all. */
RankTest rank_test(Sample a, Sample b);
/* The fewest values in each of two samples with which one of so many such tests can be significant. */
int rank_test_least_size(int tests);
/* Holm's correction for `count` tests at once. A NAN is no test, and stays. */
void adjust_p_values(const double *p, int count, double *adjusted);

#endif

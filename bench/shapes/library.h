#ifndef LOOPGP_BENCH_SHAPES_LIBRARY_H
#define LOOPGP_BENCH_SHAPES_LIBRARY_H

void product(int n, int m, int depth, const double *a, const double *b, double *c);
void product_by_rows(int n, int m, int depth, float scale, const float *a, const float *b, float *c);
void product_skipping_zeros(int n, int m, int depth, const double *a, const double *b, double *c);
void dense_layer(int batch, int outputs, int inputs, const float *x, const float *weights, float *y);
void distances(int points, int centres, int dimensions, const float *p, const float *c, float *out);
void shortest_detours(int n, int m, int stops, const int *there, const int *back, int *best);
void filter_channels(int channels, int length, int taps, const float *in, const float *weights, float *out);
void planes_to_pixels(int height, int width, int channels, const float *planes, float *pixels);
void add_bias(int batch, int channels, int size, const float *bias, float *y);
void diffuse(int steps, int height, int width, double *now, double *next);
void matrix_times_vector(int n, int m, const double *a, const double *x, double *y);
void column_means(int rows, int columns, const double *table, double *means);
void outer_update(int n, int m, const double *x, const double *y, double *a);
void transpose(int rows, int columns, const float *in, float *out);
void box_blur(int height, int width, const unsigned char *in, unsigned char *out);
void to_grey(int height, int width, const unsigned char *rgb, unsigned char *grey);
void running_sums(int rows, int columns, const double *in, double *out);
void normalize_rows(int rows, int columns, const float *in, float *out);
void polynomial_values(int points, int terms, const double *coefficients, const double *x, double *y);
void potentials(int targets, int sources, const double *at, const double *from, double *potential);
void forward_substitute(int n, int sides, const double *lower, const double *b, double *x);
void add_tables(int rows, int columns, float **sum, float **term);
void sparse_times_vector(int rows, const int *starts, const int *columns, const double *values,
                         const double *x, double *y);
void count_levels(int height, int width, const unsigned char *image, unsigned *counts);

#endif

/* Functions as libraries write them. Nothing in this file tells the sizes at which they are called. */
#include "library.h"

#include <math.h>

void product(int n, int m, int depth, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

void product_by_rows(int n, int m, int depth, float scale, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < depth; k++) {
      float factor = scale * a[i * depth + k];
      for (int j = 0; j < m; j++) c[i * m + j] += factor * b[k * m + j];
    }
}

void product_skipping_zeros(int n, int m, int depth, const double *a, const double *b, double *c) {
  for (int k = 0; k < depth; k++)
    for (int i = 0; i < n; i++) {
      const double factor = a[k * n + i];
      if (factor != 0)
        for (int j = 0; j < m; j++) c[i * m + j] += factor * b[k * m + j];
    }
}

void dense_layer(int batch, int outputs, int inputs, const float *x, const float *weights, float *y) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float sum = 0;
      for (int i = 0; i < inputs; i++) sum += x[b * inputs + i] * weights[o * inputs + i];
      y[b * outputs + o] = sum > 0 ? sum : 0;
    }
}

void distances(int points, int centres, int dimensions, const float *p, const float *c, float *out) {
  for (int i = 0; i < points; i++)
    for (int j = 0; j < centres; j++) {
      float sum = 0;
      for (int d = 0; d < dimensions; d++) {
        float step = p[i * dimensions + d] - c[j * dimensions + d];
        sum += step * step;
      }
      out[i * centres + j] = sum;
    }
}

void shortest_detours(int n, int m, int stops, const int *there, const int *back, int *best) {
  for (int k = 0; k < stops; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) {
        int way = there[i * stops + k] + back[k * m + j];
        best[i * m + j] = way < best[i * m + j] ? way : best[i * m + j];
      }
}

void filter_channels(int channels, int length, int taps, const float *in, const float *weights, float *out) {
  for (int c = 0; c < channels; c++)
    for (int t = 0; t < length; t++) {
      float sum = 0;
      for (int k = 0; k < taps; k++) sum += weights[k] * in[c * (length + taps) + t + k];
      out[c * length + t] = sum;
    }
}

void planes_to_pixels(int height, int width, int channels, const float *planes, float *pixels) {
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        pixels[(y * width + x) * channels + c] = planes[(c * height + y) * width + x];
}

void add_bias(int batch, int channels, int size, const float *bias, float *y) {
  for (int b = 0; b < batch; b++)
    for (int c = 0; c < channels; c++)
      for (int i = 0; i < size; i++) y[(b * channels + c) * size + i] += bias[c];
}

void diffuse(int steps, int height, int width, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        next[y * width + x] = 0.25 * (now[(y - 1) * width + x] + now[(y + 1) * width + x] +
                                      now[y * width + x - 1] + now[y * width + x + 1]);
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++) now[y * width + x] = next[y * width + x];
  }
}

void matrix_times_vector(int n, int m, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < m; j++) y[i] += a[i * m + j] * x[j];
  }
}

void column_means(int rows, int columns, const double *table, double *means) {
  for (int j = 0; j < columns; j++) {
    double sum = 0;
    for (int i = 0; i < rows; i++) sum += table[i * columns + j];
    means[j] = sum / rows;
  }
}

void outer_update(int n, int m, const double *x, const double *y, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] += x[i] * y[j];
}

void transpose(int rows, int columns, const float *in, float *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) out[j * rows + i] = in[i * columns + j];
}

void box_blur(int height, int width, const unsigned char *in, unsigned char *out) {
  for (int x = 0; x < width; x++)
    for (int y = 0; y < height; y++) {
      int sum = 0;
      for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) sum += in[(y + dy) * (width + 2) + x + dx];
      out[y * width + x] = (unsigned char)(sum / 9);
    }
}

void to_grey(int height, int width, const unsigned char *rgb, unsigned char *grey) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      const unsigned char *pixel = rgb + 3 * (y * width + x);
      grey[y * width + x] = (unsigned char)((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8);
    }
}

void running_sums(int rows, int columns, const double *in, double *out) {
  for (int j = 0; j < columns; j++) {
    out[j] = in[j];
    for (int i = 1; i < rows; i++) out[i * columns + j] = out[(i - 1) * columns + j] + in[i * columns + j];
  }
}

void normalize_rows(int rows, int columns, const float *in, float *out) {
  for (int i = 0; i < rows; i++) {
    float sum = 1e-6f;
    for (int j = 0; j < columns; j++) sum += in[i * columns + j] * in[i * columns + j];
    for (int j = 0; j < columns; j++) out[i * columns + j] = in[i * columns + j] / sum;
  }
}

void polynomial_values(int points, int terms, const double *coefficients, const double *x, double *y) {
  for (int i = 0; i < points; i++) {
    double value = 0;
    for (int k = 0; k < terms; k++) value = value * x[i] + coefficients[k];
    y[i] = value;
  }
}

void potentials(int targets, int sources, const double *at, const double *from, double *potential) {
  for (int i = 0; i < targets; i++) {
    potential[i] = 0;
    for (int j = 0; j < sources; j++) {
      double dx = at[2 * i] - from[2 * j], dy = at[2 * i + 1] - from[2 * j + 1];
      potential[i] += 1 / sqrt(dx * dx + dy * dy + 0.01);
    }
  }
}

void forward_substitute(int n, int sides, const double *lower, const double *b, double *x) {
  for (int s = 0; s < sides; s++)
    for (int i = 0; i < n; i++) {
      x[i * sides + s] = b[i * sides + s];
      for (int k = 0; k < i; k++) x[i * sides + s] -= lower[i * n + k] * x[k * sides + s];
    }
}

void add_tables(int rows, int columns, float **sum, float **term) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum[i][j] += term[i][j];
}

void sparse_times_vector(int rows, const int *starts, const int *columns, const double *values,
                         const double *x, double *y) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

void count_levels(int height, int width, const unsigned char *image, unsigned *counts) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) counts[image[y * width + x]]++;
}

/* A convolution that walks an image column by column, with the image's sizes in a struct. */
#include "example.h"

#ifndef SIZE
#define SIZE 3000
#endif

enum { TAPS = 7 };

typedef struct {
  int width, height, stride;
  double *pixels;
} Image;

void convolve(Image *out, const Image *in, const double *weights) {
  for (int x = 0; x <= in->width - TAPS; x++)
    for (int y = 0; y <= in->height - TAPS; y++) {
      double sum = 0;
      for (int dy = 0; dy < TAPS; dy++)
        for (int dx = 0; dx < TAPS; dx++)
          sum += weights[dy * TAPS + dx] * in->pixels[(y + dy) * in->stride + x + dx];
      out->pixels[y * out->stride + x] = sum;
    }
}

int main(void) {
  size_t count = (size_t)SIZE * SIZE;
  Image in = {SIZE, SIZE, SIZE, random_doubles(count)}, out = {SIZE, SIZE, SIZE, random_doubles(count)};
  double *weights = random_doubles((size_t)TAPS * TAPS);
  double start = seconds_now();
  convolve(&out, &in, weights);
  report(start, out.pixels, count);
  free(in.pixels);
  free(out.pixels);
  free(weights);
  return 0;
}

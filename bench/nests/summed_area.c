/* A table of sums over rectangles. */
void work(int height, int width, double *sum, const double *pixel) {
  for (int y = 1; y < height; y++)
    for (int x = 1; x < width; x++)
      sum[y * width + x] = pixel[y * width + x] + sum[(y - 1) * width + x] + sum[y * width + x - 1] -
                           sum[(y - 1) * width + x - 1];
}

void call(void **a) { work(1000, 1100, a[0], a[1]); }

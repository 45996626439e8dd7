/* A branch in each element. */
void work(int rows, int width, float *y, const float *x, const float *slope) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < width; c++)
      if (x[r * width + c] < 0)
        y[r * width + c] = slope[c] * x[r * width + c];
      else
        y[r * width + c] = x[r * width + c];
}

void call(void **a) { work(700, 900, a[0], a[1], a[2]); }

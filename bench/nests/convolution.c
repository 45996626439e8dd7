/* A convolutional layer. */
void work(int filters, int planes, int side, float *out, const float *in, const float *w) {
  for (int f = 0; f < filters; f++)
    for (int p = 0; p < planes; p++)
      for (int y = 0; y < side - 2; y++)
        for (int x = 0; x < side - 2; x++)
          for (int v = 0; v < 3; v++)
            for (int u = 0; u < 3; u++)
              out[(f * side + y) * side + x] +=
                  w[(f * planes + p) * 9 + 3 * v + u] * in[(p * side + y + v) * side + x + u];
}

void call(void **a) { work(24, 16, 66, a[0], a[1], a[2]); }

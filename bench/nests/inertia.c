/* The lower half of a weighted table's cross products, column by column. */
void work(int samples, int axes, double *moment, const double *point, const double *mass) {
  for (int p = 0; p < axes; p++)
    for (int q = 0; q <= p; q++)
      for (int s = 0; s < samples; s++)
        moment[p * axes + q] += mass[s] * point[s * axes + p] * point[s * axes + q];
}
void call(void **a) { work(1100, 230, a[0], a[1], a[2]); }

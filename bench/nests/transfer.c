/* Many states through a transfer matrix, too large for the inner caches. */
void work(int states, int to, int from, double *next, const double *state, const double *matrix) {
  for (int s = 0; s < states; s++)
    for (int f = 0; f < from; f++)
      for (int t = 0; t < to; t++) next[s * to + t] += state[s * from + f] * matrix[f * to + t];
}

void call(void **a) { work(530, 770, 910, a[0], a[1], a[2]); }

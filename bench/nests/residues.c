/* A table of remainders. */
void work(int n, int m, unsigned *table, const unsigned *value, const unsigned *modulus) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) table[i * m + j] = value[j] % (modulus[i] | 1u);
}

void call(void **a) { work(800, 900, a[0], a[1], a[2]); }

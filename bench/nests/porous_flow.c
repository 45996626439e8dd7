/* Pressure in a block of rock, through a second array. */
void work(int steps, int n, double p[][90][90], double next[][90][90], const double k[][90][90]) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          next[z][y][x] = 0.01 * k[z][y][x] + 0.16 * (p[z - 1][y][x] + p[z + 1][y][x] + p[z][y - 1][x] +
                                                      p[z][y + 1][x] + p[z][y][x - 1] + p[z][y][x + 1]);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) p[z][y][x] = 0.3 * p[z][y][x] + 0.7 * next[z][y][x];
  }
}

void call(void **a) { work(16, 90, a[0], a[1], a[2]); }

/* Positions and velocities with three coordinates each. */
void work(int cells, int each, double x[][500][3], double v[][500][3], const double f[][500][3]) {
  for (int c = 0; c < cells; c++)
    for (int p = 0; p < each; p++)
      for (int d = 0; d < 3; d++) {
        v[c][p][d] += 0.01 * f[c][p][d];
        x[c][p][d] += 0.01 * v[c][p][d];
      }
}

void call(void **a) { work(120, 500, a[0], a[1], a[2]); }

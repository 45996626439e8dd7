/* options: --apply "L1 Skew Jam(4) Tile(4,48,256) Interchange(2)" */
enum { N = 1500 };
static double plate[N][N], next[N][N];

void diffuse(int steps) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < N - 1; y++)
      for (int x = 1; x < N - 1; x++)
        next[y][x] = 0.25 * (plate[y - 1][x] + plate[y + 1][x] + plate[y][x - 1] + plate[y][x + 1]);
    for (int y = 1; y < N - 1; y++)
      for (int x = 1; x < N - 1; x++) plate[y][x] = next[y][x];
  }
}

/* Heat spreading through a plate whose conductivity varies: a stencil inside a loop over time. */
#include "example.h"

#ifndef SIZE
#define SIZE 1200
#endif

void diffuse(int steps, int n, double heat[n][n], double flow[n][n], double conductivity[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        flow[y][x] = heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1] - 4 * heat[y][x];
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) heat[y][x] += 0.2 * conductivity[y][x] * flow[y][x];
  }
}

int main(void) {
  size_t count = (size_t)SIZE * SIZE;
  void *heat = random_doubles(count), *flow = random_doubles(count), *conductivity = random_doubles(count);
  double start = seconds_now();
  diffuse(200, SIZE, heat, flow, conductivity);
  report(start, heat, count);
  free(heat);
  free(flow);
  free(conductivity);
  return 0;
}

/* options: --apply "L1" */
#include <math.h>
enum { DEPTH = 64 };

void soften(int rows, const float (*in)[DEPTH], float (*out)[DEPTH]) {
  float weights[DEPTH];
  for (int r = 0; r < rows; r++) {
    float total = 0;
    for (int d = 0; d < DEPTH; d++) total += weights[d] = expf(in[r][d]);
    for (int d = 0; d < DEPTH; d++) out[r][d] = weights[d] / total;
  }
}

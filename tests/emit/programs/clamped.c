/* options: --apply "L2 Expand Interchange Split" */
#define WIDTH 2048
#define AT(image, y, x) image[(y) * WIDTH + (x)]

static inline int clamp(int value, int high) { return value < 0 ? 0 : value > high ? high : value; }

void smooth(int height, const float *in, float *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < WIDTH; x++) {
      float sum = 0;
      for (int d = -4; d <= 4; d++) sum += AT(in, y, clamp(x + d, WIDTH - 1));
      AT(out, y, x) = sum / 9;
    }
}

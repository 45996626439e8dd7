/* Three channels into one. */
void work(int height, int width, float *grey, const float *rgb) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      grey[y * width + x] = 0.3f * rgb[3 * (y * width + x)] + 0.6f * rgb[3 * (y * width + x) + 1] +
                            0.1f * rgb[3 * (y * width + x) + 2];
}

void call(void **a) { work(500, 800, a[0], a[1]); }

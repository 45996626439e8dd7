/* Four channels, side by side, blended over layers. */
void work(int layers, int pixels, float *canvas, const float *stack, const float *opacity) {
  for (int l = 0; l < layers; l++)
    for (int p = 0; p < pixels; p++) {
      canvas[4 * p] += opacity[l] * stack[4 * (l * pixels + p)];
      canvas[4 * p + 1] += opacity[l] * stack[4 * (l * pixels + p) + 1];
      canvas[4 * p + 2] += opacity[l] * stack[4 * (l * pixels + p) + 2];
      canvas[4 * p + 3] += opacity[l] * stack[4 * (l * pixels + p) + 3];
    }
}

void call(void **a) { work(60, 5000, a[0], a[1], a[2]); }

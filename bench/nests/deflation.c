/* Each vector loses its part along all earlier ones of a fixed set. */
void work(int count, int length, double *v, const double *axis, double *part) {
  for (int k = 0; k < count; k++)
    for (int j = k + 1; j < count; j++) {
      part[j] = 0;
      for (int i = 0; i < length; i++) part[j] += axis[i * count + k] * v[i * count + j];
      for (int i = 0; i < length; i++) v[i * count + j] -= 0.0001 * part[j] * axis[i * count + k];
    }
}

void call(void **a) { work(200, 700, a[0], a[1], a[2]); }

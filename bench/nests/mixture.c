/* A weighted sum of many spectra. */
void work(int spectra, int bins, double *mix, const double *library, const double *amount) {
  for (int s = 0; s < spectra; s++)
    for (int b = 0; b < bins; b++) mix[b] += amount[s] * library[s * bins + b];
}

void call(void **a) { work(1500, 2600, a[0], a[1], a[2]); }

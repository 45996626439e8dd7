/* options: --apply "L1" */
enum { BINS = 64 };
long counts[BINS];

long count(long n, const unsigned short *samples) {
  long total = 0;
  for (long i = 0; i < n; i++) {
    counts[samples[i] % BINS]++;
    total += samples[i] / 7;
  }
  return total;
}

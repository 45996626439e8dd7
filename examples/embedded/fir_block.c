/* Filters a block of samples, in several passes. */
#include "embedded.h"

void fir_block(void) {
  int8_t input[40];
  int8_t taps[8];
  int32_t sums[32];
  uint8_t output[32];

  bus_read(input, sizeof input);
  bus_read(taps, sizeof taps);
  for (int i = 0; i < 32; i++) sums[i] = 0;
  for (int i = 0; i < 32; i++)
    for (int t = 0; t < 8; t++) sums[i] += input[i + t] * taps[t];
  for (int i = 0; i < 32; i++) sums[i] /= 1024;
  for (int i = 0; i < 32; i++) output[i] = (uint8_t)(sums[i] + 128);
  bus_write(output, sizeof output);
}

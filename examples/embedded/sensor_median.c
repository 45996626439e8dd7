/* Sorts a burst of samples, and reports their calibrated median and spread. */
#include "embedded.h"

void sensor_median(void) {
  uint16_t offset, gain;
  uint16_t samples[63];
  uint16_t median, spread;
  uint8_t alarm;

  bus_read(&offset, sizeof offset);
  bus_read(&gain, sizeof gain);
  bus_read(samples, sizeof samples);
  for (uint8_t i = 1; i < 63; i++) {
    uint16_t sample = samples[i];
    uint8_t at = i;
    for (; at && samples[at - 1] > sample; at--) samples[at] = samples[at - 1];
    samples[at] = sample;
  }
  median = (uint32_t)samples[31] * gain >> 16;
  median += offset;
  spread = samples[47] - samples[15];
  alarm = spread > gain;
  bus_write(&median, sizeof median);
  if (median < offset) alarm |= 2;
  bus_write(&spread, sizeof spread);
  if (spread > median) alarm |= 4;
  bus_write(&alarm, sizeof alarm);
}

/* Plans the delays between the steps of a motor that speeds up and slows down. */
#include "embedded.h"

void motor_ramp(void) {
  uint16_t slowest;
  uint16_t delays[80];
  uint16_t fastest;
  volatile uint8_t port;
  uint32_t total = 0;

  bus_read(&slowest, sizeof slowest);
  bus_read(&fastest, sizeof fastest);
  port = 0;
  slowest |= 0x4000;
  fastest &= 0x0fff;
  for (uint8_t step = 0; step < 40; step++) {
    slowest -= slowest / (2 * step + 5);
    delays[step] = delays[79 - step] = slowest > fastest ? slowest : fastest;
    total += 2UL * delays[step];
    port ^= 1;
    if (slowest < fastest) port |= 2;
  }
  bus_write(delays, sizeof delays);
  total += port;
  bus_write(&total, sizeof total);
}

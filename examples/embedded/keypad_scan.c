/* Debounces a matrix of keys. Its frame is small. */
#include "embedded.h"

void keypad_scan(void) {
  uint8_t now[4], before[4], pressed[4];
  uint8_t any = 0;

  bus_read(now, sizeof now);
  bus_read(before, sizeof before);
  for (int row = 0; row < 4; row++) pressed[row] = now[row] & ~before[row];
  for (int row = 0; row < 4; row++) before[row] = now[row];
  for (int row = 0; row < 4; row++) any |= pressed[row];
  if (any) bus_write(pressed, sizeof pressed);
  bus_write(before, sizeof before);
}

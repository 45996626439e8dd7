/* Draws a number into one page of a 128-column display. */
#include "embedded.h"

void display_line(void) {
  uint8_t command[4];
  uint8_t page[128];
  uint8_t font[10][5];
  uint8_t digits[5];
  uint16_t value;

  bus_read(font, sizeof font);
  bus_read(&value, sizeof value);
  for (int column = 0; column < 128; column++) page[column] = 0;
  for (int d = 4; d >= 0; d--) {
    digits[d] = value % 10;
    value /= 10;
  }
  for (int d = 0; d < 5; d++)
    for (int x = 0; x < 5; x++) page[6 * d + x] = font[digits[d]][x];
  command[0] = 0xb0 | (digits[4] & 7);
  command[1] = digits[0] ? 0 : 6;
  command[2] = 0x10;
  command[3] = command[0] ^ command[1];
  bus_write(command, sizeof command);
  bus_write(page, sizeof page);
}

/* Puts a stamped record into a page of flash memory. */
#include "embedded.h"

typedef struct {
  uint32_t stamp;
  uint16_t sequence;
  uint8_t kind, check;
} Header;

void log_record(void) {
  Header header;
  uint8_t page[192];
  uint8_t payload[24];
  uint32_t address;
  uint8_t status;

  bus_read(&header, sizeof header);
  bus_read(page, sizeof page);
  bus_read(payload, sizeof payload);
  bus_read(&address, sizeof address);
  header.sequence++;
  header.stamp += address >> 20;
  header.check = header.kind;
  for (uint8_t i = 0; i < 24; i++) {
    header.check += payload[i];
    page[(address & 127) + i] = payload[i];
  }
  address &= 0xffff00;
  bus_write(&address, sizeof address);
  bus_write(&header, sizeof header);
  bus_write(page, sizeof page);
  bus_read(&status, sizeof status);
  if (status & 1) {
    address += 256;
    header.kind |= 0x80;
    header.stamp ^= address;
    bus_write(&address, sizeof address);
    bus_write(&header, sizeof header);
  }
}

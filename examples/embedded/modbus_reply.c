/* Answers a request for registers, with a checksum. */
#include "embedded.h"

void modbus_reply(void) {
  uint8_t reply[140];
  uint16_t registers[32];
  uint8_t request[8];
  uint16_t crc = 0xffff;
  uint8_t length = 3;

  bus_read(request, sizeof request);
  bus_read(registers, sizeof registers);
  reply[0] = request[0];
  reply[1] = request[1] & 0x7f;
  reply[2] = (request[5] & 15) * 2;
  for (uint8_t r = 0; r < (request[5] & 15); r++) {
    uint16_t value = registers[(request[3] + r) & 31];
    reply[length++] = value >> 8;
    reply[length++] = value & 0xff;
  }
  if (request[6] == request[7] || request[2] > request[4]) reply[1] |= 0x80;
  for (uint8_t i = 0; i < length; i++) {
    crc ^= reply[i];
    for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
  }
  bus_write(reply, length);
  bus_write(&crc, sizeof crc);
}

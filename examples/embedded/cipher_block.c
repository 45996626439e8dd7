/* Scrambles one block with an expanded key. It is a toy, not a secure cipher. */
#include "embedded.h"

void cipher_block(void) {
  uint32_t schedule[32];
  uint32_t key[4];
  uint32_t block[2], chain[2];

  bus_read(key, sizeof key);
  bus_read(block, sizeof block);
  bus_read(chain, sizeof chain);
  for (uint8_t r = 0; r < 32; r++) schedule[r] = key[r & 3] + r * 0x3779b9UL;
  block[0] ^= chain[0];
  block[1] ^= chain[1];
  for (uint8_t r = 0; r < 32; r += 2) {
    block[0] += (block[1] << 8 ^ block[1] >> 16) ^ schedule[r];
    block[1] += (block[0] << 16 ^ block[0] >> 8) ^ schedule[r + 1];
  }
  bus_write(block, sizeof block);
  chain[0] += block[1];
  chain[1] += block[0];
  bus_write(chain, sizeof chain);
}

/* Small sets of indices. */
#ifndef LOOPGP_BASE_BITS_H
#define LOOPGP_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Bits;

static inline Bits bit(int index) { return (Bits)1 << index; }
static inline Bits bits_below(int count) { return count >= 64 ? ~(Bits)0 : bit(count) - 1; }
static inline bool bits_has(Bits set, int index) { return (set >> index) & 1; }
/* Without a flag for the processor, the builtin is a library call. */
static inline int bits_count(Bits set) {
  set -= (set >> 1) & 0x5555555555555555U;
  set = (set & 0x3333333333333333U) + ((set >> 2) & 0x3333333333333333U);
  return (int)((((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}
/* Returns 64 for the empty set. */
static inline int bits_first(Bits set) { return set ? __builtin_ctzll(set) : 64; }
/* Returns -1 for the empty set. */
static inline int bits_last(Bits set) { return set ? 63 - __builtin_clzll(set) : -1; }
static inline int bits_next(Bits set, int after) { return bits_first(set & ~bits_below(after + 1)); }

#define FOR_EACH_BIT(index, set)                                                                             \
  for (int index = bits_first(set); (index) < 64; (index) = bits_next(set, index))

#endif

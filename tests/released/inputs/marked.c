// loopgp begin helpers
#ifndef loopgp_helper
#ifdef __GNUC__
#define loopgp_helper static __inline__ __attribute__((__unused__))
#else
#define loopgp_helper static
#endif
#endif
#ifndef loopgp_range
#ifdef __UINTPTR_TYPE__
typedef __UINTPTR_TYPE__ loopgp_address;
#else
#include <stddef.h>
typedef size_t loopgp_address;
#endif
typedef struct { loopgp_address begin, end; int is_written; } loopgp_range;
#define loopgp_range loopgp_range
#endif
#ifndef loopgp_note
/* An address moved by some bytes, but not past either end of memory. */
loopgp_helper loopgp_address loopgp_move(loopgp_address base, double bytes) {
  const loopgp_address top = (loopgp_address)-1;
  const double reach = sizeof top > 4 ? 1e15 : (double)top;
  if (bytes < 0) return -bytes < reach && (loopgp_address)-bytes < base ? base - (loopgp_address)-bytes : 0;
  return bytes < reach && (loopgp_address)bytes < top - base ? base + (loopgp_address)bytes : top;
}
loopgp_helper void loopgp_fill(loopgp_range *range, int is_written, loopgp_address base, double from, double to) {
  range->begin = loopgp_move(base, from);
  range->end = loopgp_move(base, to);
  range->is_written = is_written;
}
#define loopgp_note(range, is_written, base, from, to) loopgp_fill(range, is_written, (loopgp_address)(base), from, to)
#endif
#ifndef loopgp_apart
loopgp_helper int loopgp_avoids(const loopgp_range *ranges, int last) {
  int k;
  for (k = 0; k < last; k++)
    if (ranges[k].begin < ranges[last].end && ranges[last].begin < ranges[k].end) return 0;
  return 1;
}
/* Puts the bytes [from, to) of base in ranges[k], and tells whether they avoid all earlier ranges. */
#define loopgp_apart(ranges, k, base, from, to) (loopgp_note(ranges + k, 0, base, from, to), loopgp_avoids(ranges, k))
#endif
// loopgp end

void blend(int n, double *out, const double *in) {
  // loopgp begin: L1
  {
    loopgp_range ranges[2];
    if (n >= 24019 &&
        loopgp_apart(ranges, 0, out, 0, 8.0 * n) &&
        loopgp_apart(ranges, 1, in, 0, 8.0 * n)) {
      const int threads_pay = (double)n >= 1154725.0;
#pragma omp parallel for simd schedule(static) if (parallel : threads_pay)
      for (int i = 0; i < n; i++) {
        out[i] = (out[i] + in[i]) / 3;
      }
      (void)threads_pay;
    } else {
      // loopgp original
      for (int i = 0; i < n; i++)
        out[i] = (out[i] + in[i]) / 3;
    }
  }
  /* loopgp end */ /* in place */
}

// loopgp begin helpers
#ifdef __GNUC__
/* Emits nothing, but keeps the compiler from unrolling a register tile until it spills. */
#define loopgp_keep_loop() __asm__ __volatile__("")
#else
#define loopgp_keep_loop() ((void)0)
#endif
// loopgp end

void product(double a[restrict 96][96], double b[restrict 96][96], double c[restrict 96][96]) {
  // loopgp begin: L2 Jam(8) L1 Jam(6) Tile(24,16)
  if (1) {
#pragma omp parallel for schedule(static)
    for (int i_tile = 0; i_tile <= 3; i_tile++) {
      for (int j_tile = 0; j_tile <= 5; j_tile++) {
        for (int i_block = 4 * i_tile; i_block <= 4 * i_tile + 3; i_block++) {
          for (int j_block = 2 * j_tile; j_block <= 2 * j_tile + 1; j_block++) {
            if (1) {
              double c_0[8];
              double c_1[8];
              double c_2[8];
              double c_3[8];
              double c_4[8];
              double c_5[8];
              for (int j_lane = 0; j_lane < 8; j_lane++) {
                c_0[j_lane] = c[(6 * i_block)][(8 * j_block + j_lane)];
                c_1[j_lane] = c[(6 * i_block + 1)][(8 * j_block + j_lane)];
                c_2[j_lane] = c[(6 * i_block + 2)][(8 * j_block + j_lane)];
                c_3[j_lane] = c[(6 * i_block + 3)][(8 * j_block + j_lane)];
                c_4[j_lane] = c[(6 * i_block + 4)][(8 * j_block + j_lane)];
                c_5[j_lane] = c[(6 * i_block + 5)][(8 * j_block + j_lane)];
              }
              for (int k = 0; k < 96; k++) {
                const double a_0 = a[(6 * i_block)][k];
                const double a_1 = a[(6 * i_block + 1)][k];
                const double a_2 = a[(6 * i_block + 2)][k];
                const double a_3 = a[(6 * i_block + 3)][k];
                const double a_4 = a[(6 * i_block + 4)][k];
                const double a_5 = a[(6 * i_block + 5)][k];
                loopgp_keep_loop();
#pragma omp simd
                for (int j_lane = 0; j_lane < 8; j_lane++) {
                  const double b_0 = b[k][(8 * j_block + j_lane)];
                  c_0[j_lane] += a_0 * b_0;
                  c_1[j_lane] += a_1 * b_0;
                  c_2[j_lane] += a_2 * b_0;
                  c_3[j_lane] += a_3 * b_0;
                  c_4[j_lane] += a_4 * b_0;
                  c_5[j_lane] += a_5 * b_0;
                }
              }
              for (int j_lane = 0; j_lane < 8; j_lane++) {
                c[(6 * i_block)][(8 * j_block + j_lane)] = c_0[j_lane];
                c[(6 * i_block + 1)][(8 * j_block + j_lane)] = c_1[j_lane];
                c[(6 * i_block + 2)][(8 * j_block + j_lane)] = c_2[j_lane];
                c[(6 * i_block + 3)][(8 * j_block + j_lane)] = c_3[j_lane];
                c[(6 * i_block + 4)][(8 * j_block + j_lane)] = c_4[j_lane];
                c[(6 * i_block + 5)][(8 * j_block + j_lane)] = c_5[j_lane];
              }
            } else {
              for (int k = 0; k <= 95; k++) {
                for (int i = 6 * i_block; i <= 6 * i_block + 5; i++) {
#pragma omp simd
                  for (int j = 8 * j_block; j <= 8 * j_block + 7; j++) {
                    c[i][j] += a[i][k] * b[k][j];
                  }
                }
              }
            }
          }
        }
      }
    }
  } else {
    // loopgp original
    for (int i = 0; i < 96; i++)
      for (int j = 0; j < 96; j++)
        for (int k = 0; k < 96; k++) c[i][j] += a[i][k] * b[k][j];
  }
  // loopgp end
}

/* Linked into PolyBench programs in the place of fprintf, so that their dump of the arrays becomes one
   checksum of every bit rather than text with two decimals. */
#undef fprintf
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int hash_arguments(FILE *stream, const char *format, ...);

static uint64_t checksum;

int hash_arguments(FILE *stream, const char *format, ...) {
  (void)stream;
  const char *conversion = strchr(format, '%');
  if (!conversion || conversion[1] == 's') return 0;
  va_list arguments;
  va_start(arguments, format);
  double number = conversion[1] == 'd' ? va_arg(arguments, int) : va_arg(arguments, double);
  va_end(arguments);
  uint64_t bits = 0;
  if (!isnan(number)) memcpy(&bits, &number, sizeof bits);
  checksum = (checksum << 7 | checksum >> 57) * 6364136223846793005U + bits;
  return 0;
}

__attribute__((destructor)) static void print_checksum(void) {
  fprintf(stderr, "%016llx\n", (unsigned long long)checksum);
}

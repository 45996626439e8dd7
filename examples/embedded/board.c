/* Feeds every function seeded bytes, and prints a hash of all that it writes: on AVR, to the serial port. */
#include "embedded.h"

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

static void put(char c) {
  UCSR0B = 1 << TXEN0;
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = c;
}

static void halt(void) {
  cli();
  sleep_mode();
}
#else
#include <stdio.h>

static void put(char c) { putchar(c); }
static void halt(void) {}
#endif

static uint32_t noise = 1, hash;

void bus_read(void *into, uint8_t bytes) {
  for (uint8_t *at = into; bytes--; at++) {
    noise = noise * 1664525 + 1013904223;
    *at = (uint8_t)(noise >> 24);
  }
}

void bus_write(const void *from, uint8_t bytes) {
  for (const uint8_t *at = from; bytes--; at++) hash = (hash ^ *at) * 16777619 + 1;
}

int main(void) {
  static void (*const tasks[])(void) = {modbus_reply, sensor_median, pid_step,      display_line, log_record,
                                        cipher_block, keypad_scan,   calendar_tick, fir_block,    motor_ramp};
  for (unsigned t = 0; t < sizeof tasks / sizeof *tasks; t++) {
    hash = 0;
    for (int round = 0; round < 16; round++) tasks[t]();
    put('=');
    for (int shift = 28; shift >= 0; shift -= 4) put("0123456789abcdef"[hash >> shift & 15]);
    put('\n');
  }
  halt();
  return 0;
}

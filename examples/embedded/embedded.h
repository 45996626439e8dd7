/* A small firmware: each function stands in a file of its own, and board.c plays the hardware. */
#ifndef EMBEDDED_H
#define EMBEDDED_H

#include <stdint.h>

void bus_read(void *into, uint8_t bytes);
void bus_write(const void *from, uint8_t bytes);

void modbus_reply(void);
void sensor_median(void);
void pid_step(void);
void display_line(void);
void log_record(void);
void cipher_block(void);
void keypad_scan(void);
void calendar_tick(void);
void fir_block(void);
void motor_ramp(void);

#endif

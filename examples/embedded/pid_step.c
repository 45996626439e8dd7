/* One step of a fixed-point controller over a window of past errors. */
#include "embedded.h"

typedef struct {
  int16_t proportional, integral, derivative, limit;
} Gains;

void pid_step(void) {
  int16_t errors[72];
  Gains gains;
  int16_t target, measured;
  int32_t drive;
  int32_t sum = 0;

  bus_read(errors, sizeof errors);
  bus_read(&gains, sizeof gains);
  bus_read(&target, sizeof target);
  bus_read(&measured, sizeof measured);
  for (uint8_t i = 0; i < 72; i++) sum += errors[i];
  drive = ((int32_t)target - measured) / 4 * gains.proportional / 256;
  drive += sum / 128 * gains.integral / 256;
  drive += ((int32_t)errors[71] - errors[70]) / 4 * gains.derivative / 256;
  bus_write(&drive, sizeof drive);
  gains.limit &= 0x7fff;
  if (drive > gains.limit) drive = gains.limit;
  if (drive < -gains.limit) drive = -gains.limit;
  bus_write(&drive, sizeof drive);
}

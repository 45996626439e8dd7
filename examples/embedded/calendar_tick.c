/* Advances a clock by a second, and reports the alarms that are due. */
#include "embedded.h"

typedef struct {
  uint8_t second, minute, hour, weekday;
} Time;

void calendar_tick(void) {
  Time alarms[36];
  Time now;
  uint8_t due[36];
  uint8_t count = 0;

  bus_read(alarms, sizeof alarms);
  bus_read(&now, sizeof now);
  if (++now.second >= 60) {
    now.second = 0;
    if (++now.minute >= 60) {
      now.minute = 0;
      if (++now.hour >= 24) {
        now.hour = 0;
        now.weekday = (now.weekday + 1) % 7;
      }
    }
  }
  for (uint8_t a = 0; a < 36; a++)
    if ((alarms[a].weekday >> (now.weekday & 7) & 1) && alarms[a].hour % 24 >= now.hour) due[count++] = a;
  bus_write(&now, sizeof now);
  bus_write(&count, sizeof count);
  bus_write(due, count);
}

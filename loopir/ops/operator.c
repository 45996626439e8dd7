#include "loopir/ops/step.h"

#include <string.h>

static const Operator *const OPERATORS[] = {
#define OPERATOR(symbol) &(symbol),
#include "loopir/ops/operators.def"
#undef OPERATOR
};

int operator_count(void) { return COUNT_OF(OPERATORS); }

const Operator *operator_at(int index) { return OPERATORS[index]; }

int operator_find(const char *name, size_t length) {
  for (int i = 0; i < COUNT_OF(OPERATORS); i++)
    if (strlen(OPERATORS[i]->name) == length && !memcmp(OPERATORS[i]->name, name, length)) return i;
  return -1;
}

bool attempt_allows(const Attempt *attempt, const Operator *helper) {
  for (int i = 0; i < COUNT_OF(OPERATORS); i++)
    if (OPERATORS[i] == helper) return bits_has(attempt->allowed, i);
  return false;
}

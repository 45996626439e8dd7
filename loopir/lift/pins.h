#include "loopir/region.h"

#include "runtime/support/held.h"

_Atomic uint64_t held_bytes;

#include "runtime/held.h"

_Atomic uint64_t held_bytes;

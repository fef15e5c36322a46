/* Numbers taken from the environment. */
#ifndef CILGPU_RUNTIME_SUPPORT_SETTINGS_H
#define CILGPU_RUNTIME_SUPPORT_SETTINGS_H

#include "ir/support/diag.h"

/* Leaves `*value` alone if the variable is unset or empty; fails if it is no whole number. */
bool settings_number(const char *name, uint64_t *value, Diag *diag);

#endif

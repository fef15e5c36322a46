/* Mono with Embedded.cs loaded. Criterion gives each test a process of its own. */
#ifndef CILGPU_TESTS_UNIT_HOSTGLUE_EMBEDDED_H
#define CILGPU_TESTS_UNIT_HOSTGLUE_EMBEDDED_H

#include "hostglue/mono/api.h"

#include <cilgpu.h>
#include <criterion/criterion.h>

enum { LENGTH = 100, INDEX_SUM = LENGTH * (LENGTH - 1) / 2 };

void embedded_start(void);
MonoMethod *embedded_method(const char *name);
MonoObject *embedded_call(const char *name);

/* Of the array that the kernels add to. */
int embedded_total(void);

static inline void expect_success(CilgpuError *error)
{
    cr_assert_null(error, "%s", cilgpu_error_message(error));
}

#endif

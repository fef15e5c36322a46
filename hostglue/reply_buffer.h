/* Memory for what a CilHost hands out, which holds until the thread's next question. */
#ifndef CILGPU_HOSTGLUE_REPLY_BUFFER_H
#define CILGPU_HOSTGLUE_REPLY_BUFFER_H

#include "ir/support/diag.h"

#include <stddef.h>

/* Frees the thread's last reply. */
void reply_begin(void);

/* Not zeroed. NULL, with `diag` set, when memory runs out. */
void *reply_allocate(size_t size_bytes, Diag *diag);
char *reply_format(Diag *diag, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

/* The rows of one long jagged array, which the host pins and describes in a single call. */
#ifndef CILGPU_HOSTGLUE_MARSHAL_ROWS_H
#define CILGPU_HOSTGLUE_MARSHAL_ROWS_H

#include "hostglue/marshal/instances.h"

/* Fills in the source's `rows` where this way applies. False only on failure. */
bool marshal_try_rows(Marshal *marshal, uint32_t source);

/* For an input of a source that has `rows`. */
bool marshal_row_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument);

void marshal_free_rows(MarshalRows *list);

#endif

/* An undo log holds addresses, which the collector outdates unless their objects are pinned. So a
 * kernel that follows references saves each field that it overwrites with its object's position. */
#ifndef CILGPU_IR_UNDO_SAVE_FIELDS_H
#define CILGPU_IR_UNDO_SAVE_FIELDS_H

#include "ir/ir.h"

enum { IR_SAVED_FIELD_LIMIT = 16 };

typedef struct IrSavedField {
    uint32_t parameter, offset_bytes, size_bytes;
} IrSavedField;

/* One for each store to rows, in an order in which an iteration may run them. */
typedef struct IrSavedFields {
    uint32_t count;
    IrSavedField items[IR_SAVED_FIELD_LIMIT];
} IrSavedFields;

/* Sets `saving` to a copy with two more buffers for each field, indexed by the iteration: the
 * position plus one, as an i32, and the old value. It is NULL unless each write to rows is a store
 * to a field of the iteration's own object, outside any inner loop. */
bool ir_save_fields(const IrModule *module, IrSavedFields *fields, IrModule **saving, Diag *diag);

#endif

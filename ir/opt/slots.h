/* Pointers to known places in slots. */
#ifndef CILGPU_IR_OPT_SLOTS_H
#define CILGPU_IR_OPT_SLOTS_H

#include "ir/opt/passes.h"

typedef struct IrSlotAddress {
    IrRef slot; /* none for any other value */
    uint64_t offset_bytes;
} IrSlotAddress;

/* By value, in the scratch arena. */
IrSlotAddress *ir_slot_addresses(const IrFunction *function, const IrCfg *cfg);

bool ir_slot_holds(const IrFunction *function, IrSlotAddress address, IrType type);

#endif

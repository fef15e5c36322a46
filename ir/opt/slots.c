#include "ir/opt/slots.h"

IrSlotAddress *ir_slot_addresses(const IrFunction *function, const IrCfg *cfg)
{
    IrSlotAddress *addresses = IR_BY_VALUE(function, IrSlotAddress);
    IR_EACH_IN_ORDER (function, *cfg, ref) {
        const IrValue *value = ir_value(function, ref);
        if (value->op == IR_SLOT) {
            addresses[ref].slot = ref;
        } else if (value->op == IR_OFFSET) {
            addresses[ref] = addresses[ir_operand(function, ref, 0)];
            addresses[ref].offset_bytes += (uint64_t)value->immediate;
        }
    }
    return addresses;
}

bool ir_slot_holds(const IrFunction *function, IrSlotAddress address, IrType type)
{
    uint64_t slot_bytes = (uint64_t)ir_value(function, address.slot)->immediate;
    return address.offset_bytes <= slot_bytes &&
           ir_type_info[type].size_bytes <= slot_bytes - address.offset_bytes;
}

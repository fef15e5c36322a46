/* A variable slot holds arrays whose sizes only the running loop knows. Each RESERVE of one says
 * how many bytes it needs, and its immediate numbers the slot. Code is made for one capacity of
 * each, so that every later pass sees ordinary slots. */
#ifndef CILGPU_IR_LOWER_CAPACITIES_H
#define CILGPU_IR_LOWER_CAPACITIES_H

#include "ir/pass.h"

/* One more than the greatest number of a variable slot; 0 if there are none. */
uint32_t ir_variable_slot_count(const IrModule *module);

/* Gives each variable slot its bytes, a multiple of IR_SLOT_ALIGNMENT. Needing more is a fault that
 * is retried: its index is the bytes that were needed, and its origin the slot's entry in the
 * state, which is a uint64_t for each slot. Without one, each gets IR_USUAL_CAPACITY. */
IrCopyPass ir_set_capacities;

enum { IR_USUAL_CAPACITY = 4096 };

#endif

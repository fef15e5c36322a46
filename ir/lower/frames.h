/* Slots that are too large for a stack move to a frame: memory that the launch provides for each
 * thread that runs. PTX interleaves its frames, and so lowers them itself. */
#ifndef CILGPU_IR_LOWER_FRAMES_H
#define CILGPU_IR_LOWER_FRAMES_H

#include "ir/ir.h"

/* The most private memory that stays on a stack. */
enum { IR_STACK_LIMIT_BYTES = 64 << 10 };

/* The size of one frame; 0 if the slots stay where they are. */
uint64_t ir_frame_bytes(const IrModule *module);

/* Adds a buffer parameter, which is the frame of the calling thread. */
void ir_use_thread_frame(IrModule *module);

/* Adds a buffer parameter with a power of two of frames, and then an i64 that is one less than
 * their number. No more than that many consecutive iterations may run at once. */
void ir_use_iteration_frames(IrModule *module);

/* Gives the type POINTER to all that is PRIVATE, for a pass that then moves the slots. */
void ir_retype_private_pointers(IrFunction *function);

#endif

/* Memory that a kernel reaches through a pointer, which has no length.
 *
 * Its parameter is a buffer that starts some way before the pointer, and the scalar after it says
 * how far: the lead. Before a launch the guard is asked what the kernel might touch if the buffer
 * were all of memory, and the buffer is cut to that. From then on it is like an array, but that
 * some of its pages may be missing or read-only. */
#ifndef CILGPU_IR_NATIVE_MEMORY_H
#define CILGPU_IR_NATIVE_MEMORY_H

/* The unit in which a lead is counted. It keeps any alignment that a device rewards. */
enum { IR_LEAD_UNIT_BYTES = 128 };

#endif

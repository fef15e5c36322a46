/* The processors that this process may keep busy. */
#ifndef CILGPU_IR_OS_PROCESSORS_H
#define CILGPU_IR_OS_PROCESSORS_H

#include <stddef.h>
#include <stdint.h>

void processors_name(char *name, size_t size_bytes);

/* The lesser of its affinity and its CPU quota, when first asked. */
uint32_t processors_count(void);

/* Only on Linux: the tightest quota, rounded up, of the control groups that the file `membership`
 * lists and of their ancestors, under the mount point `root`; UINT32_MAX if there is none. */
uint32_t processors_quota(const char *membership, const char *root);

#endif

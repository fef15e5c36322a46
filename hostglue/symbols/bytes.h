/* Reading files that may be damaged: whatever lies outside a run of bytes is empty, or zero. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_BYTES_H
#define CILGPU_HOSTGLUE_SYMBOLS_BYTES_H

#include "ir/os/files.h"

#include <stdint.h>

Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size);
Bytes bytes_from(Bytes bytes, uint64_t offset);
bool bytes_equal(Bytes left, Bytes right);

/* Up to the first NUL, as a string; "" without one. */
const char *bytes_text(Bytes bytes);

/* Little-endian, of up to four bytes. */
uint32_t bytes_number(Bytes bytes, uint64_t offset, size_t width);

/* These consume what they return. */
Bytes bytes_take(Bytes *bytes, uint64_t size);
uint32_t bytes_take_number(Bytes *bytes, size_t width);
uint32_t bytes_take_compressed(Bytes *bytes); /* ECMA-335 II.23.2 */
int32_t bytes_take_compressed_signed(Bytes *bytes);
uint32_t bytes_take_leb128(Bytes *bytes);

#endif

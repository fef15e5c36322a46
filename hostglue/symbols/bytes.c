#include "hostglue/symbols/bytes.h"

#include <string.h>

Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size || size > bytes.size - offset)
        return (Bytes){0};
    return (Bytes){bytes.start + offset, size};
}

Bytes bytes_from(Bytes bytes, uint64_t offset)
{
    return bytes_slice(bytes, offset, bytes.size - offset);
}

bool bytes_equal(Bytes left, Bytes right)
{
    return left.size == right.size && (!left.size || !memcmp(left.start, right.start, left.size));
}

const char *bytes_text(Bytes bytes)
{
    return bytes.size && memchr(bytes.start, 0, bytes.size) ? (const char *)bytes.start : "";
}

uint32_t bytes_number(Bytes bytes, uint64_t offset, size_t width)
{
    Bytes digits = bytes_slice(bytes, offset, width);
    uint32_t number = 0;
    for (size_t i = digits.size; i-- > 0;)
        number = number << 8 | digits.start[i];
    return number;
}

Bytes bytes_take(Bytes *bytes, uint64_t size)
{
    Bytes taken = bytes_slice(*bytes, 0, size);
    *bytes = bytes_from(*bytes, size);
    return taken;
}

uint32_t bytes_take_number(Bytes *bytes, size_t width)
{
    return bytes_number(bytes_take(bytes, width), 0, width);
}

/* The bits of the compressed number that comes next. */
static uint32_t compressed_bits(Bytes bytes)
{
    uint32_t first = bytes_number(bytes, 0, 1);
    if (first < 0x80)
        return 7;
    return first < 0xC0 ? 14 : 29;
}

uint32_t bytes_take_compressed(Bytes *bytes)
{
    uint32_t bits = compressed_bits(*bytes);
    uint32_t number = 0;
    for (uint32_t taken = 0; taken < bits; taken += 8)
        number = number << 8 | bytes_take_number(bytes, 1);
    return number & ((1U << bits) - 1);
}

int32_t bytes_take_compressed_signed(Bytes *bytes)
{
    uint32_t bits = compressed_bits(*bytes);
    uint32_t rotated = bytes_take_compressed(bytes);
    return (int32_t)(rotated >> 1) - (int32_t)((rotated & 1) << (bits - 1));
}

uint32_t bytes_take_leb128(Bytes *bytes)
{
    uint32_t number = 0;
    for (uint32_t shift = 0; shift < 32; shift += 7) {
        uint32_t byte = bytes_take_number(bytes, 1);
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

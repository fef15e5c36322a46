/* Starting the driver, and what its devices say of themselves. They are all alike. */
#include "tests/ptxsim/driver/driver.h"

#include <stdio.h>

enum { DRIVER_VERSION = 13000 };

bool is_initialised;

static int device_count(void)
{
    return (int)lesser(ptxsim.devices, DEVICE_LIMIT);
}

Result check_device(int device)
{
    if (device < 0 || device >= device_count())
        return refuse(ERROR_INVALID_DEVICE, "there is no device %d", device);
    return SUCCESS;
}

/* From the table of compute capabilities in the CUDA programming guide. */
uint32_t threads_per_multiprocessor(void)
{
    if (ptxsim.sm == 75)
        return 1024;
    return (ptxsim.sm > 80 && ptxsim.sm < 90) || ptxsim.sm >= 110 ? 1536 : 2048;
}

/* What a kernel may ask for, from the same table. */
uint32_t block_shared_limit_bytes(void)
{
    if (ptxsim.sm < 70)
        return STATIC_SHARED_LIMIT_BYTES;
    if (ptxsim.sm == 90 || ptxsim.sm == 100)
        return SHARED_LIMIT_BYTES - RESERVED_SHARED_BYTES;
    return ptxsim.sm == 75 ? 64 << 10 : 96 << 10;
}

Result cuInit(unsigned flags)
{
    BEGIN_CALL(NEEDS_NOTHING);
    if (flags)
        return refuse(ERROR_INVALID_VALUE, "it takes no flags");
    if (!is_initialised)
        seed_random(ptxsim.seed);
    is_initialised = true;
    return SUCCESS;
}

Result cuDriverGetVersion(int *version)
{
    BEGIN_CALL(NEEDS_NOTHING);
    *version = DRIVER_VERSION;
    return SUCCESS;
}

Result cuDeviceGetCount(int *count)
{
    BEGIN_CALL(NEEDS_DRIVER);
    *count = device_count();
    return SUCCESS;
}

Result cuDeviceGet(int *device, int ordinal)
{
    BEGIN_CALL(NEEDS_DRIVER);
    *device = ordinal;
    return check_device(ordinal);
}

Result cuDeviceGetName(char *name, int size_bytes, int device)
{
    BEGIN_CALL(NEEDS_DRIVER);
    (void)snprintf(name, (size_t)size_bytes, "PTX simulator (sm_%lu)", ptxsim.sm);
    return check_device(device);
}

Result cuDeviceTotalMem_v2(size_t *size_bytes, int device)
{
    BEGIN_CALL(NEEDS_DRIVER);
    *size_bytes = ptxsim.memory_bytes;
    return check_device(device);
}

Result cuDeviceGetAttribute(int *value, int attribute, int device)
{
    BEGIN_CALL(NEEDS_DRIVER);
    const struct {
        int attribute;
        uint64_t value;
    } rows[] = {
        {1, BLOCK_THREAD_LIMIT},
        {2, BLOCK_THREAD_LIMIT}, /* a block's x, y and z */
        {3, BLOCK_THREAD_LIMIT},
        {4, BLOCK_Z_LIMIT},
        {5, INT32_MAX}, /* a grid's x, y and z */
        {6, UINT16_MAX},
        {7, UINT16_MAX},
        {8, STATIC_SHARED_LIMIT_BYTES},
        {9, CONSTANT_LIMIT_BYTES},
        {10, WARP_LANES},
        {12, 65536}, /* registers of a block */
        {15, true},  /* copies overlap kernels */
        {16, ptxsim.multiprocessors},
        {17, ptxsim.watchdog_steps != 0},
        {18, false},    /* integrated */
        {19, true},     /* maps host memory */
        {31, true},     /* concurrent kernels */
        {38, 50 << 20}, /* bytes of L2 cache */
        {39, threads_per_multiprocessor()},
        {40, 3},    /* copy engines */
        {41, true}, /* unified addresses */
        {75, ptxsim.sm / 10},
        {76, ptxsim.sm % 10},
        {81, SHARED_LIMIT_BYTES},
        {82, 65536}, /* registers of a multiprocessor */
        {97, block_shared_limit_bytes()},
        {106, MULTIPROCESSOR_BLOCK_LIMIT},
    };
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        if (rows[index].attribute == attribute) {
            *value = (int)rows[index].value;
            return check_device(device);
        }
    }
    return refuse(ERROR_INVALID_VALUE, "attribute %d is not simulated", attribute);
}

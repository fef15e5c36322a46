/* What NVIDIA's own compiler makes of compiled.cu gives the host's answers on the simulator. */
#include "tests/unit/ptxsim/card.h"
#include "tests/unit/ptxsim/operations.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The build puts the PTX beside the tests, if it finds nvcc. */
static void load(const char *name)
{
    Dl_info simulator;
    char path[PATH_MAX], *ptx = NULL;
    cr_assert(dladdr(&ptxsim, &simulator));
    (void)snprintf(path, sizeof path, "%.*s/../unit/compiled.ptx",
                   (int)(strrchr(simulator.dli_fname, '/') - simulator.dli_fname),
                   simulator.dli_fname);
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT)
        cr_skip_test("nvcc is not installed");
    cr_assert(file && getdelim(&ptx, &(size_t){0}, '\0', file) > 0, "cannot read %s", path);
    (void)fclose(file);
    ptxsim.races = true;
    card_open(90);
    require(cuModuleLoadData(&card.module, ptx));
    require(cuModuleGetFunction(&card.kernel, card.module, name));
    free(ptx);
}

static void *share(void *bytes, size_t size_bytes)
{
    require(cuMemHostRegister_v2(bytes, size_bytes, 0));
    return bytes;
}

static void run(unsigned blocks_x, unsigned blocks_y, unsigned threads_x, unsigned threads_y,
                void *first, void *second)
{
    require(cuLaunchKernel(card.kernel, blocks_x, blocks_y, 1, threads_x, threads_y, 1,
                           8 * sizeof(int), card.stream,
                           (void *[]){(void *)&first, (void *)&second}, NULL));
    require(cuStreamSynchronize(card.stream));
}

/* Integers of every magnitude and sign, and doubles that are near them. */
static uint64_t any_operand(unsigned *seed)
{
    uint64_t bits = (uint64_t)rand_r(seed) << 42 ^ (uint64_t)rand_r(seed) << 21 ^ rand_r(seed);
    int scale = rand_r(seed) % 64;
    if (rand_r(seed) % 3 == 0)
        return bits_of(ldexp((double)(int64_t)bits, -scale));
    return rand_r(seed) % 2 ? bits >> scale : ~(bits >> scale);
}

Test(compiled, arithmetic_gives_the_bits_of_the_host)
{
    enum { BLOCKS = 100, THREADS = 100, COUNT = BLOCKS * THREADS };
    static uint64_t operands[COUNT + 1], results[COUNT][RESULTS];
    unsigned seed = 1;
    for (size_t index = 0; index <= COUNT; index++)
        operands[index] = any_operand(&seed);
    load("operate");
    run(BLOCKS, 1, THREADS, 1, share(operands, sizeof operands), share(results, sizeof results));
    for (size_t index = 0; index < COUNT; index++) {
        uint64_t expected[RESULTS];
        all_operations(operands[index], operands[index + 1], expected);
        for (size_t operation = 0; operation < RESULTS; operation++)
            if (results[index][operation] != expected[operation])
                cr_assert_fail("operation %zu of 0x%lx and 0x%lx", operation, operands[index],
                               operands[index + 1]);
    }
}

Test(compiled, a_tiled_product_is_right)
{
    enum { TILE = 16, SIDE = 3 * TILE };
    static float matrix[SIDE][SIDE], product[SIDE][SIDE];
    unsigned seed = 1;
    for (int cell = 0; cell < SIDE * SIDE; cell++)
        matrix[cell / SIDE][cell % SIDE] = (float)(rand_r(&seed) % 99);
    load("square");
    run(SIDE / TILE, SIDE / TILE, TILE, TILE, share(matrix, sizeof matrix),
        share(product, sizeof product));
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        float sum = 0;
        for (int step = 0; step < SIDE; step++)
            sum += matrix[cell / SIDE][step] * matrix[step][cell % SIDE];
        cr_assert_eq(product[cell / SIDE][cell % SIDE], sum);
    }
}

Test(compiled, warp_operations_are_right)
{
    enum { BLOCKS = 10, THREADS = 128, COUNT = BLOCKS * THREADS };
    int values[COUNT], sums[COUNT], counts[8] = {0}, expected_counts[8] = {0};
    unsigned seed = 1;
    for (int index = 0; index < COUNT; index++) {
        values[index] = (rand_r(&seed) % 999) - 300;
        sums[index] = values[index] + (index % 32 ? sums[index - 1] : 0);
        expected_counts[values[index] & 7]++;
    }
    load("scan_and_count");
    run(BLOCKS, 1, THREADS, 1, share(values, sizeof values), share(counts, sizeof counts));
    cr_assert_arr_eq(values, sums, sizeof sums);
    cr_assert_arr_eq(counts, expected_counts, sizeof counts);
}

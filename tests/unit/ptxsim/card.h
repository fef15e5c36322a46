/* A simulated card with one stream, for tests of the simulator itself. */
#ifndef CILGPU_TESTS_UNIT_PTXSIM_CARD_H
#define CILGPU_TESTS_UNIT_PTXSIM_CARD_H

#include "tests/ptxsim/api.h"

#include <criterion/criterion.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { CELLS = 1024, CELL_BYTES = CELLS * sizeof(uint32_t) };

typedef struct Card {
    Context *context;
    Stream *stream;
    Module *module;
    Function *kernel;
    uint64_t cells; /* on the device; they start as zeros */
} Card;

extern Card card;

/* Starts afresh: a new context, no complaint, and nothing on stderr. */
void card_open(uint32_t sm);

/* Loads `ptx` after a header for the card. */
Result card_load(const char *ptx);

/* Loads a kernel whose body starts with the address of the cells in %cells, that of the thread's
 * own in %own, and %odd true in odd threads. It has the registers %p<4>, %h<4>, %r<8> and %d<4>, of
 * 1, 16, 32 and 64 bits, and 256 bytes each of `shared` and `local`. */
Result card_load_body(const char *body);

Result card_launch(uint32_t blocks, uint32_t threads);

/* Loads, launches one block and waits. Gives the first failure. */
Result card_run(const char *body, uint32_t threads);

uint32_t card_cell(size_t index);

void require(Result result);

/* That the call failed with that code, and that the first complaint since has the words. */
void expect_complaint(Result result, Result expected, const char *words);

#endif

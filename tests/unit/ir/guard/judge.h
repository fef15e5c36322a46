/* Guards of kernels written as text against one set of parameters. */
#ifndef CILGPU_TESTS_IR_GUARD_JUDGE_H
#define CILGPU_TESTS_IR_GUARD_JUDGE_H

#include "ir/guard/guard.h"

/* $a and $b hold $length elements of four bytes. The faults are !range and !other. */
enum { A, B, LENGTH, N, M, TABLE, ROWS, ROW_OFFSETS, X, Y, PARAMETER_COUNT };

typedef struct Launch {
    int64_t first, last;
    int64_t length, n, m;
    IrInterval table;
    int64_t x, y; /* the bits of floats */
} Launch;

typedef struct Judgement {
    bool holds, range, other;
    IrAccess accesses[PARAMETER_COUNT];
} Judgement;

#define CHECK(name, index, length)                         \
    "%" #name "_inside:bool = ult " index ", " length "\n" \
    "check[!range] %" #name "_inside, " index ", " length "\n"

#define ADDRESS(name, buffer, index) \
    CHECK(name, index, "$length") "%" #name "_at:ptr = element[4] " buffer ", " index "\n"

#define READ(name, index) ADDRESS(name, "$a", index) "%" #name ":i32 = load[4] %" #name "_at\n"
#define WRITE(name, index) ADDRESS(name, "$b", index) "store[4] %" #name "_at, 1:i32\n"

/* Starts `for (name = start; name test; name = step)` in the block `from`. Its body is the block
 * `name_body` and ends with NEXT, after which the block is `name_done`. */
#define FOR(name, from, start, test)                                             \
    "jump " #name "_head\n" #name "_head:\n"                                     \
    "%" #name ":i32 = phi " from " " start ", " #name "_latch %" #name "_next\n" \
    "%" #name "_more:bool = " test "\n"                                          \
    "branch %" #name "_more, " #name "_body, " #name "_done\n" #name "_body:\n"

#define NEXT(name, step)                                                                  \
    "jump " #name "_latch\n" #name "_latch:\n%" #name "_next:i32 = " step "\njump " #name \
    "_head\n" #name "_done:\n"

/* `body` starts in the block `entry` and lacks the last function's closing brace. */
IrModule *module_of(const char *body);
IrGuard *guard_of(const char *body);
IrVerdict evaluate(IrGuard *guard, Launch launch);
Judgement judge_with(IrGuard *guard, Launch launch);
Judgement judge(const char *body, Launch launch);

/* The guard holds for the launch, and fails if the arrays are one element shorter. */
void expect_tight(const char *body, Launch launch);

void expect_elements(IrByteRange range, uint64_t begin, uint64_t end);

#endif

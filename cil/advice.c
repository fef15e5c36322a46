#include "cil/advice.h"

#include "cil/import/body.h"
#include "cil/metadata/names.h"

#include <string.h>

typedef struct Advice {
    const char *type, *method; /* prefixes */
    DiagCode code;
    const char *reason; /* completes "A kernel cannot call X, which ..." */
    const char *remedy;
} Advice;

static const char use_atomics[] = "use Interlocked or GpuAtomic, or give each iteration its own "
                                  "element and combine them with Gpu.Reduce";
static const char store_numbers[] = "store the numbers, and make the text after the loop";
static const char use_elements[] =
    "write to an element of an array for each iteration, or gather values with Gpu.Collect";
static const char time_outside[] = "read the clock outside the loop; LastRun has the loop's times";

/* The first that matches is used. */
static const Advice advice[] = {
    {"System.Random", "", DIAG_RUNTIME_CALL, "keeps its state on the host",
     "give each iteration a generator of its own, with new GpuRandom(seed, i)"},
    {"System.Threading.Monitor", "", DIAG_EXCEPTION_HANDLER, "takes a lock", use_atomics},
    {"System.Threading.Lock", "", DIAG_EXCEPTION_HANDLER, "takes a lock", use_atomics},
    {"System.Threading.SpinLock", "", DIAG_RUNTIME_CALL, "takes a lock", use_atomics},
    {"System.Threading.ThreadLocal`1", "", DIAG_RUNTIME_CALL, "needs the host's threads",
     "use a local variable or a local array"},
    {"System.Threading.CancellationToken", "", DIAG_RUNTIME_CALL, "needs the host's threads",
     "pass the token to ForAsync or, under AutoParallel, test it outside any inner loop"},
    {"System.Threading.Tasks.Parallel", "", DIAG_RUNTIME_CALL, "needs the host's threads",
     "write the inner loop with for, or join the two with Gpu.For2D"},
    {"System.Threading.Thread", "", DIAG_RUNTIME_CALL, "needs the host's threads",
     "take it out of the loop"},
    {"System.Collections.Concurrent.", "", DIAG_RUNTIME_CALL, "needs the host's threads",
     use_elements},
    {"System.Console", "Write", DIAG_RUNTIME_CALL, "does I/O",
     "use Kernel.Print, or store the values and write them after the loop"},
    {"System.Diagnostics.Stopwatch", "", DIAG_RUNTIME_CALL, "reads a clock", time_outside},
    {"System.DateTime", "get_Now", DIAG_RUNTIME_CALL, "reads a clock", time_outside},
    {"System.DateTime", "get_UtcNow", DIAG_RUNTIME_CALL, "reads a clock", time_outside},
    {"System.Guid", "NewGuid", DIAG_RUNTIME_CALL, "needs the operating system",
     "fill an array with them before the loop"},
    {"System.Text.StringBuilder", "", DIAG_ALLOCATION, "makes text", store_numbers},
    {"System.String", "Substring", DIAG_ALLOCATION, "makes a string", "use AsSpan"},
    {"System.String", "Format", DIAG_ALLOCATION, "makes a string", store_numbers},
    {"System.String", "Concat", DIAG_ALLOCATION, "makes a string", store_numbers},
    {"System.Runtime.CompilerServices.DefaultInterpolated", "", DIAG_ALLOCATION, "makes a string",
     store_numbers},
    {"System.", "ToString", DIAG_ALLOCATION, "makes a string", store_numbers},
    {"Microsoft.FSharp.Core.PrintfModule", "", DIAG_ALLOCATION, "makes text", store_numbers},
    {"System.Char", "To", DIAG_RUNTIME_CALL, "depends on the host's culture",
     "use ToUpperInvariant or ToLowerInvariant"},
    {"System.Numerics.BigInteger", "", DIAG_ALLOCATION, "allocates on the heap",
     "use long, decimal or Int128"},
    {"System.Linq.Enumerable", "", DIAG_NONE, NULL, "write it as a loop over an array or a List"},
};

/* What the instruction at the site calls. A `lock` is refused a few instructions before that. */
static const Method *find_callee(Compiler *compiler, const Refusal *refusal)
{
    enum { LOCK_INSTRUCTIONS = 3 };
    Method *caller = cil_method(compiler, (CilMethodId)refusal->site->origin);
    const Body *body = cil_body(compiler, caller);
    uint32_t reach = refusal->code == DIAG_EXCEPTION_HANDLER ? LOCK_INSTRUCTIONS : 1;
    for (uint32_t k = 0; body && reach && k < body->instructions.count; k++) {
        const CilInstruction *instruction = &body->instructions.items[k];
        if (instruction->offset < refusal->site->il_offset)
            continue;
        if (instruction->action == CIL_DO_CALL || instruction->action == CIL_DO_CALL_VIRTUAL ||
            instruction->action == CIL_DO_NEW_OBJECT) {
            const Method *callee = cil_token_method(compiler, caller, instruction->operand);
            bool is_at_site = instruction->offset == refusal->site->il_offset;
            return is_at_site || !strcmp(callee->info.name, "Enter") ? callee : NULL;
        }
        reach--;
    }
    return NULL;
}

void cil_advise_on_query(Compiler *compiler, void *state)
{
    Refusal *refusal = state;
    if (!refusal->site || refusal->code != DIAG_CAPTURE_WRITE)
        return;
    const Method *method = cil_method(compiler, (CilMethodId)refusal->site->origin);
    if (!cil_is_framework(method->owner) ||
        !(strstr(method->info.name, "GetEnumerator") || strstr(method->info.name, "MoveNext")))
        return;
    refusal->text =
        "A kernel cannot advance a query or an enumerator that was made before the loop";
    refusal->remedy = "call ToArray on the query before the loop, or make it inside the loop";
}

void cil_advise(Compiler *compiler, void *state)
{
    Refusal *refusal = state;
    bool is_about_call =
        !refusal->remedy && refusal->code <= DIAG_SHAPE_CHANGE && refusal->code != DIAG_RECURSION;
    const Method *callee = refusal->site && is_about_call ? find_callee(compiler, refusal) : NULL;
    for (size_t k = 0; callee && k < sizeof advice / sizeof *advice; k++) {
        const Advice *row = &advice[k];
        if (!cil_is_library(callee->owner) ||
            !cil_starts_with(callee->owner->info.name, row->type) ||
            !cil_starts_with(callee->info.name, row->method))
            continue;
        refusal->remedy = row->remedy;
        if (!row->reason)
            return;
        refusal->code = row->code;
        refusal->text = row->code == DIAG_EXCEPTION_HANDLER
                            ? "A kernel cannot take a lock"
                            : arena_format(&compiler->arena, "A kernel cannot call %s, which %s",
                                           callee->display_name, row->reason);
        return;
    }
}

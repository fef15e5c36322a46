/* The state of one compilation, and how any part of it gives up on a path.
 *
 * Code that a device cannot run is no error while it is imported: it ends its block with a REFUSE,
 * which counts only if folding leaves it reachable. */
#ifndef CILGPU_CIL_COMPILER_H
#define CILGPU_CIL_COMPILER_H

#include "cil/cil.h"
#include "cil/metadata/metadata.h"
#include "cil/resolve/queries.h"
#include "ir/build.h"

#include <setjmp.h>

enum {
    CIL_CALL_DEPTH_LIMIT = 128,
    CIL_VALUE_LIMIT = 2000000,
    CIL_OPTIMISED_LIMIT = 1000000,
    CIL_LEAF_LIMIT = 16384,
    CIL_NESTING_LIMIT = 64,
    CIL_GENERIC_WEIGHT_LIMIT = 512,
    CIL_INITIALISER_LIMIT_BYTES = 65536,
    CIL_ARRAY_LIMIT_BYTES = 1 << 30
};

typedef struct Refusal {
    DiagCode code;
    const char *text;
    Site *site;
    const char *remedy; /* or NULL for the code's */
} Refusal;

/* What a kernel may do to a captured field. Each allows those before it. */
typedef enum Permission { MAY_READ, MAY_UPDATE_ATOMICALLY, MAY_WRITE } Permission;

/* A parameter that the kernel will have if anything still uses it at the end. */
typedef struct Input {
    CilInput route;
    IrParameter parameter;
    const char *subject; /* the variable that messages name */

    /* Only a BYTES input has these; see resolve/writes.h. */
    const void *holder;
    Permission permission;
} Input;

struct Compiler {
    const CilRequest *request;
    const CilHost *host;
    IrModule *module;
    CilPlan *plan;
    struct Writes *writes;
    struct Links *links;
    struct PooledSites *pooled;
    Arena arena;          /* what the kernel does not keep */
    Arena resolver_arena; /* freed after each iteration of the resolver */
    Diag *diag;
    IrBuilder builder;
    struct Frame *frame; /* the innermost method being imported, or NULL */
    jmp_buf *escape;
    uint32_t resumed_depth;   /* of the postponed call being imported, in calls from the kernel */
    uint32_t type_depth;      /* of the generic arguments being looked up */
    uint32_t loop_count;      /* imported from users' code so far */
    uint32_t finished_values; /* of the functions other than the builder's */

    ArenaMap interned;
    LIST(Refusal) refusals;
    LIST(Member) members;
    LIST(Creation) creations;
    LIST(Invocation) invocations;
    LIST(Input) inputs;
    LIST(struct StoredAccess *) stored_loads; /* of the builder's function */
    LIST(struct RowAccess *) row_marks;       /* the stores of new rows that have been resolved */
    IrRef unused_slot;                        /* of the function at hand; see resolve/origins.c */
    uint32_t variable_slot_count;
    LIST(struct Outline *) outlines; /* by function, from function 1 */
    ArenaMap outline_numbers;
    const struct Outline *outline; /* of the builder's function; NULL for the kernel */
    IrRef launch;                  /* the LAUNCH of a grouped kernel */
    uint32_t shared_array_count;
    Site *unobserved; /* the first place that needed an observer and had none */
};

typedef enum InternedKind {
    INTERNED_TYPE,
    INTERNED_TYPE_NUMBER,
    INTERNED_KIND,
    INTERNED_FIELD,
    INTERNED_METHOD,
    INTERNED_MEMBER,
    INTERNED_SOURCE,
    INTERNED_INPUT
} InternedKind;

enum { INTERNED_WORDS = 6 };

/* A map entry, 0 at first, whose key is up to INTERNED_WORDS numbers and addresses. */
#define CIL_INTERNED(compiler, ...)                           \
    arena_map_at(&(compiler)->arena, &(compiler)->interned,   \
                 (uint64_t[1 + INTERNED_WORDS]){__VA_ARGS__}, \
                 (1 + INTERNED_WORDS) * sizeof(uint64_t))

static inline uint64_t cil_hash(uint64_t hash, uint64_t first, uint64_t second)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    return (((hash ^ first) * multiplier) + second) * multiplier;
}

/* The same in each import of a kernel. */
static inline uint64_t cil_hash_site(const Site *site)
{
    uint64_t hash = 0;
    for (; site; site = site->inlined_at)
        hash = cil_hash(hash, (uintptr_t)site->origin, site->il_offset);
    return hash;
}

typedef void CompilerWork(Compiler *compiler, void *state);

/* Runs `work` until it returns (true) or its path ends (false). */
bool cil_attempt(Compiler *compiler, CompilerWork *work, void *state);

/* Leaves the innermost attempt; the builder's block already has its terminator. */
_Noreturn void cil_stop(Compiler *compiler);

/* Stops with a terminator, cutting off whatever followed the builder's place. */
_Noreturn void cil_end_block(Compiler *compiler, IrOp op, int64_t immediate, uint32_t operand_count,
                             const IrRef *operands);

/* The text completes "A kernel cannot ...". */
_Noreturn void cil_refuse(Compiler *compiler, DiagCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Refuses with what the host or the observer has just put in the Diag. */
_Noreturn void cil_refuse_as_reported(Compiler *compiler);

/* The refusal as users should read it: at their own code, with advice that fits. */
Refusal cil_explain(Compiler *compiler, Refusal refusal);

/* Fills in the Diag and returns false. */
bool cil_report(Compiler *compiler, Refusal refusal);

#endif

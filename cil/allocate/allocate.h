/* Arrays, objects and delegates that a kernel makes. They live in the iteration's private memory.
 *
 * As a rule each place in the code that makes one has a slot, which it uses again on every trip of
 * a loop. That is wrong if an earlier instance may still be in use: carried round the loop by a
 * variable, or kept in an array or another object. Such a place is pooled, and the kernel is
 * imported again. Its instances then take turns among a few slots or, if memory refers to them,
 * follow one another in one slot. */
#ifndef CILGPU_CIL_ALLOCATE_ALLOCATE_H
#define CILGPU_CIL_ALLOCATE_ALLOCATE_H

#include "cil/resolve/resolve.h"

/* The places that are pooled, by a hash of their sites. It outlives each import. */
typedef struct PooledSites {
    Arena arena;
    ArenaMap numbers; /* from 1, in the order of their discovery */
    uint32_t count;
    uint32_t settled_count; /* those that were known when this import began */
} PooledSites;

static inline bool cil_has_new_pools(const PooledSites *sites)
{
    return sites->count > sites->settled_count;
}

typedef struct Pool {
    IrRef place; /* the NEW that stands for the address of each instance, until the end */
    IrRef slot;
    uint32_t unit_bytes;   /* instances in one slot start at multiples of this */
    bool is_stored;        /* references to its instances are loaded from memory */
    IrRefList holders;     /* the slots that they are loaded from */
    uint32_t header_units; /* before each stored array, with its extents; or 0 */
} Pool;

/* The operands of a NEW that has memory. Those of a pool's place are its slot and its size. */
enum { CREATION_POINTER, CREATION_EXTENTS };

/* creations.c. Zeroed memory for an object or a delegate of `size_bytes`. */
IrRef cil_allocate(Compiler *compiler, Creation creation, uint32_t size_bytes);

/* The extents are integers of any width. */
IrRef cil_allocate_array(Compiler *compiler, Type *element, const IrRef *extents, uint32_t rank);

/* The framework's collections start with an empty array that they all share, which would mix
 * captured memory with the kernel's own. In the methods that do that, this gives a new one of that
 * type; elsewhere, none. */
IrRef cil_own_empty_array(Compiler *compiler, const Type *type);

/* Makes the slot hold `size`, an i64, zeroed bytes. `number` is that of a variable slot. */
void cil_provide(Compiler *compiler, IrRef slot, IrRef size, uint32_t number);

/* These work at the builder, and say whether they replaced `ref`: an UNSIZED, or a RESERVE. */
bool cil_resolve_creation(Resolver *resolver, IrRef ref);
bool cil_resolve_reservation(Compiler *compiler, IrRef ref);

/* A NEW for what the reference is where it holds that origin, which is a creation. */
IrRef cil_narrow_creation(Resolver *resolver, IrRef object, Origin origin);

/* The answer where the reference holds that origin. `index` is that of an ELEMENT. */
IrRef cil_ask_creation(Resolver *resolver, Member member, IrRef object, Origin origin, IrRef index);

/* What the importer knows an array of its own by. It has no id. */
Type *cil_type_of_creation(Compiler *compiler, const Creation *creation);

/* lifetimes.c. By slot: its CLEAR or RESERVE, or the place of its pool; else none. */
IrRef *cil_find_allocations(const Compiler *compiler, Arena *arena);

/* The slots that a pointer or a reference may lead into. `is_whole` is cleared if it may also lead
 * elsewhere. All its offsets from a slot's start are alike modulo `modulus`, unless that is 0. */
typedef struct Targets {
    struct Target {
        IrRef slot;
        int64_t offset_bytes;
    } *items;
    uint32_t count, capacity;
    uint64_t modulus;
    bool is_whole;
} Targets;

Targets cil_targets(const Compiler *compiler, IrRef pointer, Arena *arena);

bool cil_is_pooled(const Compiler *compiler, const Site *site);

/* Has the next import pool what the operation allocates. Refuses if that has not helped. */
void cil_ask_for_pool(Compiler *compiler, IrRef allocation);

/* Asks for a pool for whatever a variable carries round the loop that allocates it. */
void cil_check_lifetimes(Compiler *compiler);

/* stored_references.c. Resolves some loads of references from private memory; false if none. */
bool cil_resolve_stored_references(Resolver *resolver);

/* Splits a load of a reference whose holder may be a capture or a creation. */
bool cil_split_mixed_load(Resolver *resolver, IrRef load);

/* Once nothing more can be resolved: turns the references that are stored into numbers. */
bool cil_finish_stored_references(Compiler *compiler);

/* pools.c. After that: gives the instances of each pool their addresses. */
void cil_finish_pools(Compiler *compiler);

/* An i64 that tells the bytes of private memory apart: the slot, then CIL_SLOT_START plus the
 * offset in the low half. */
IrRef cil_private_address(Compiler *compiler, IrRef pointer);

#endif

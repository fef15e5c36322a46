/* What is known of each of a kernel's references before any launch. */
#ifndef CILGPU_IR_RACES_ACCESSES_H
#define CILGPU_IR_RACES_ACCESSES_H

#include "ir/build.h"
#include "ir/races/races.h"

/* A load and a store that one atomic operation can replace: `*p = *p op x`, or
 * `if (x > *p) *p = x`. Nothing else uses the old value. */
typedef struct RaceUpdate {
    IrRef load; /* none if there is no update */
    uint16_t store;
    IrAtomic kind;
} RaceUpdate;

typedef struct RaceAccess {
    const IrReference *reference;
    IrOp op;
    uint32_t parameter; /* or IR_NO_ROOT */
    RaceUpdate update;  /* that it is part of */
    /* The uniform value that it stores; or of a load, which only decides whether to store that. */
    IrRef flag;
    bool is_uniform;      /* its address */
    bool is_fixed;        /* it goes to the same elements in all parallel iterations */
    bool has_unlisted;    /* its parameter has accesses that are not among the references */
    bool is_beside_store; /* a store, or a load whose block stores to the same address */
} RaceAccess;

typedef LIST(IrRace) RaceList;

struct IrRaces {
    Arena arena;
    const IrModule *module;
    const IrGuard *guard;
    uint16_t access_count;
    RaceAccess *accesses; /* by reference */
    uint8_t *uses;        /* by parameter, as in IrProvenance */
    bool *is_unlisted;    /* by parameter: some access to it is not among the references */
    bool may_wait[2];     /* by whether the parameters are distinct */
    bool has_fences, is_irreducible;
    bool is_light;   /* an iteration costs less than an atomic operation that is not privatised */
    RaceList within; /* the pairs that might race through one parameter */
    RaceList chosen; /* likewise, where either is an alternative; see IrReferences */
};

/* Sets `access_count`, `accesses`, `uses`, `is_unlisted`, `is_irreducible` and `is_light`. */
void races_describe_accesses(IrRaces *races, Arena *scratch);

/* Raises IR_RACE_FAULT unless the condition holds. */
void races_check(IrBuilder *builder, IrRef is_safe, const IrRace *race);

#endif

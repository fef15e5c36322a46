/* What a program keeps about its races. */
#ifndef CILGPU_RUNTIME_RACES_REMEDY_H
#define CILGPU_RUNTIME_RACES_REMEDY_H

#include "runtime/races/races.h"

struct Remedy {
    IrRacePlan plan;
    RuntimeProgram *rewritten, *inspectors[IR_INSPECTION_LIMIT]; /* NULL until launched */
    const IrRace *uninspectable;                                 /* one of the plan's, or NULL */
};

/* Past this many, the remedies are all dropped. */
enum { REMEDY_LIMIT = 16 };

typedef struct Choice {
    uint64_t key; /* a hash of the launch; 0 for none */
    Remedy *remedy;
    IrPivots pivots;
} Choice;

typedef struct Races {
    IrRaces *analysis;
    Choice *choices;     /* a set-associative cache; NULL until a launch might race */
    uint64_t generation; /* of the verdict for which `latest` holds; 0 for none */
    const Choice *latest;
    Remedy sharing;            /* for a launch in which several routes lead to one object */
    uint32_t shared_parameter; /* the field that is then written */
    Remedy moved_pivot;        /* for a launch in which a pivot would change what others read */
    RuntimeProgram
        *pivot_inspectors[2]; /* by whether the parameters are distinct; NULL until launched */
    Remedy *remedies[REMEDY_LIMIT];
    uint32_t remedy_count;
    RuntimeProgram *in_order; /* NULL until it is needed */
    IrRace explained;         /* by `reason`, unless that is empty */
    char reason[DIAG_PATH_BYTES];
    /* By parameter, with those that a plan adds: */
    IrPlace *places;
    RuntimeArgument *arguments;
} Races;

/* Finds a field that the launch stores to, and may also reach by another index or another route.
 * `parameter` is IR_NO_ROOT if there is none. */
bool races_find_shared_field(const Launch *launch, uint32_t *parameter, Diag *diag);

/* Sets `remedy` to one that runs in order, if a pivot would change what other iterations read. */
bool races_inspect_pivots(const Launch *launch, const IrPivots *pivots, Remedy **remedy,
                          Diag *diag);

/* Gives the device's `order_reason` the words for a race of the program, or for its `sharing`. */
void races_explain(const RuntimeProgram *program, const IrRace *found);

#endif

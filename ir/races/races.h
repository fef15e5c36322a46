/* Races that can be seen: parallel iterations that touch the same bytes, where one writes. The
 * dependence test finds them for each launch, and a plan says how the loop can still give the
 * result of running in order. Every plan is right for a loop that does not race, so a false alarm
 * costs only speed. docs/races.md lists what goes unseen. */
#ifndef CILGPU_IR_RACES_RACES_H
#define CILGPU_IR_RACES_RACES_H

#include "ir/guard/guard.h"

typedef struct IrRaces IrRaces;

/* For a kernel that is not grouped. It borrows the module and the module's guard. */
IrRaces *ir_races_create(const IrModule *module, const IrGuard *guard, Diag *diag);
void ir_races_destroy(IrRaces *races);

/* False if no launch needs a plan; `distinct` says that no written memory has two parameters. */
bool ir_races_are_possible(const IrRaces *races, bool distinct);

/* Whether the kernel has a plain store to the parameter, and could run in order. */
bool ir_races_may_store(const IrRaces *races, uint32_t parameter);

/* Whether the plans know all the accesses to the parameter. */
bool ir_races_are_listed(const IrRaces *races, uint32_t parameter);

/* Where a buffer parameter points. Those of different memories never overlap. */
typedef struct IrPlace {
    const void *memory;
    uint64_t address;
} IrPlace;

/* The launch that the guard evaluated last. */
typedef struct IrRaceLaunch {
    const IrInterval *parameters; /* of rows that are fields of objects: 0 and their number */
    const IrAccess *accesses;
    IrInterval iterations;
    const IrPlace *places; /* by parameter; NULL if they are distinct */
    bool is_aligned;       /* as its accesses expect */
    bool is_on_processor;
} IrRaceLaunch;

/* Whether two buffers overlap, and then the second one's address less the first's. */
bool ir_race_overlap(const IrRaceLaunch *launch, uint32_t first, uint32_t second,
                     int64_t *displacement_bytes);

/* Two of the guard's references, of which the first is a store. */
typedef struct IrRace {
    uint16_t store, other;
} IrRace;

typedef enum IrRacePlanKind {
    IR_RUN_AS_WRITTEN,
    IR_RUN_REWRITTEN, /* in parallel, as ir_races_rewrite makes it */
    IR_RUN_IN_ORDER
} IrRacePlanKind;

/* What becomes of one reference. */
typedef struct IrRaceAction {
    bool is_atomic; /* the store of an update, which becomes one atomic operation */
    bool traps;     /* a store that races if it runs at all */
    uint16_t
        latest;     /* from 1: a store that is left to the host, for the last iteration to run it */
    uint16_t claim; /* from 1: the cell that it claims, which only one iteration may do */
    IrRace race;    /* that a trap or a failed claim shows */
} IrRaceAction;

enum { IR_INSPECTION_LIMIT = 8 };

typedef struct IrRacePlan {
    IrRacePlanKind kind;
    IrRace race;      /* why it runs in order; else one that it watches for, if `watches` */
    uint32_t watches; /* whether it has a claim or a trap */
    uint32_t claim_count, latest_count, inspection_count;
    IrRace inspections[IR_INSPECTION_LIMIT]; /* to be ruled out before the loop runs */
    IrRaceAction actions[IR_REFERENCE_LIMIT];
} IrRacePlan;

bool ir_race_plans_are_equal(const IrRacePlan *left, const IrRacePlan *right);

enum { IR_PIVOT_LIMIT = 3 };

/* The few iterations that might write what many others read, as row k in Floyd and Warshall's
 * algorithm. A plan holds only if they change nothing. They are kept apart from it, because they
 * differ from launch to launch. */
typedef struct IrPivots {
    IrRace race; /* the first that they stand for */
    uint32_t count;
    IrProgression sets[IR_PIVOT_LIMIT];
} IrPivots;

void ir_races_plan(const IrRaces *races, const IrRaceLaunch *launch, IrRacePlan *plan,
                   IrPivots *pivots);

/* The exception of a fault that shows a race. It is retried, and its origin is the IrRace. */
#define IR_RACE_FAULT "race"

/* A copy of the module that follows the plan, which must outlive it. It takes two more buffers,
 * both zeroed: an integer of the index type for each claim, then an IrLatestStore for each such
 * store. */
IrModule *ir_races_rewrite(const IrRaces *races, const IrRacePlan *plan, Diag *diag);
enum { IR_RACE_PARAMETERS = 2 };

/* The low and the high half of a value, each below a number that grows with the iteration and is
 * never zero. */
typedef struct IrLatestStore {
    uint64_t halves[2];
} IrLatestStore;

/* A kernel that writes nothing, and faults if an iteration reaches the store while the one a
 * distance later reaches the other access. The distance is one more parameter, of the index type.
 * `race` must outlive it. `inspector` stays NULL if what the loop itself writes might decide that.
 */
bool ir_races_inspect(const IrRaces *races, const IrRace *race, IrModule **inspector, Diag *diag);

/* A kernel that writes nothing, and faults if iteration `first + t * step` would change something
 * that the loop reads. Those two are more parameters, of the index type. */
IrModule *ir_races_inspect_pivots(const IrRaces *races, bool distinct, Diag *diag);

#endif

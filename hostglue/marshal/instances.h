/* The instances of a plan's sources, shared by the files of this folder. */
#ifndef CILGPU_HOSTGLUE_MARSHAL_INSTANCES_H
#define CILGPU_HOSTGLUE_MARSHAL_INSTANCES_H

#include "hostglue/marshal/marshal.h"

/* Some of an array's elements. */
typedef struct MarshalWindow {
    uint32_t first, count;
} MarshalWindow;

typedef struct MarshalLinked MarshalLinked;

struct MarshalInstances {
    HostObject *items; /* NULL until the source is evaluated */
    size_t count;
    uint8_t *cases; /* of a specialised source; 0 for a null instance */
    bool is_opened;
    HostStorage *opened;     /* for the instances that are no arrays, once one is needed */
    const MarshalRows *rows; /* if set, instead of all that; see rows.c */

    /* These describe a single array that holds references; see windows.c. */
    bool is_listed, has_window;
    MarshalWindow window;

    uint8_t *marks;        /* of new rows */
    MarshalLinked *linked; /* of a LINKED source */
};

/* Not zeroed; NULL on failure. */
void *marshal_allocate(Marshal *marshal, size_t count, size_t size_bytes);
void *marshal_allocate_zeroed(Marshal *marshal, size_t count, size_t size_bytes);

#define MARSHAL_NEW(marshal, Type, count) ((Type *)marshal_allocate(marshal, count, sizeof(Type)))

/* The find_trigger of a CilObserver. */
CilTrigger marshal_find_trigger(void *state, CilTypeId type, bool *has_started);

/* Like marshal_check, for a host call that may have run a static constructor for `subject`. */
bool marshal_check_initialiser(Marshal *marshal, HostResult result, const HostObject *thrown,
                               const char *subject);

/* Sets `mismatched` and `difference`, and returns false. */
bool marshal_mismatch(Marshal *marshal, CilCase difference);

/* Forgets all instances. */
bool marshal_restart(Marshal *marshal, const CilPlan *plan);

/* Evaluates a source once. NULL on failure, and when `mismatched` is set. */
MarshalInstances *marshal_instances(Marshal *marshal, uint32_t source);

/* The same, whatever the source itself is specialised on. */
MarshalInstances *marshal_instances_unchecked(Marshal *marshal, uint32_t source);

/* Gives each instance its position among the source's cases, adding those that are new. */
bool marshal_add_cases(Marshal *marshal, MarshalInstances *instances, CilSource *source);

/* Once for each plan: reads the arguments of the sources that are not `many`, and from those finds
 * the windows. */
bool marshal_read_captures(Marshal *marshal);

/* windows.c: the elements that the launch may reach. The first gives a window to each captured
 * array that has not been listed, and the second finds that of one listed source. */
bool marshal_open_windows(Marshal *marshal);
bool marshal_find_window(Marshal *marshal, uint32_t source, MarshalWindow *window);

/* What is to be listed of one of the arrays. */
HostObject marshal_listed_part(MarshalInstances *arrays, size_t position, uint32_t element_bytes);

/* links.c. The first evaluates all LINKED sources. After it, the second gives the position there of
 * an instance of a source that is linked to one. */
bool marshal_find_linked(Marshal *marshal);
int64_t marshal_link_index(const Marshal *marshal, const CilSource *reference,
                           const HostObject *object);

/* following.c. The second fails if an object that the kernel writes is reached twice. */
bool marshal_followed_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument);
bool marshal_prepare_hold(Marshal *marshal);

/* formulas.c. The first is false where the host cannot tell, as for an index out of range. The
 * second says whether a kernel with those `uses` may write what the formula loads. */
bool marshal_evaluate(const Marshal *marshal, const CilFormula *formula, int64_t iteration,
                      int64_t *result);
bool marshal_may_change(const Marshal *marshal, const CilFormula *formula, const uint8_t *uses);

/* Brings what it loads to the host, where the device keeps a newer copy. */
bool marshal_fetch_loaded(const Marshal *marshal, const CilFormula *formula);

/* new_rows.c. The first comes before the rows are listed. The check needs the other arguments
 * read, and refuses a kernel that reaches the array by a second route, where it would see the old
 * rows. */
bool marshal_make_rows(Marshal *marshal, const CilNewRows *plan);
bool marshal_marks_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument);
bool marshal_check_row_routes(Marshal *marshal, const CilNewRows *rows);
void marshal_keep_rows(const Marshal *marshal);

/* rows.c: the rows of one long jagged array, which the host pins and describes in a single call.
 * The first sets the source's `rows` where that applies, and is false only on failure. */
bool marshal_try_rows(Marshal *marshal, uint32_t source);
bool marshal_row_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument);
void marshal_free_rows(MarshalRows *list);

#endif

/* Packing and cache blocking, for a kernel whose iteration is `row * width + column`. What its
 * inner loops load for a column is often the same in every row. One kernel copies that into panels
 * of a few columns, in the order of its use, and another runs all the rows over one panel after
 * another. So a panel stays in the cache, and lanes read it as whole vectors however the source is
 * laid out.
 */
#ifndef CILGPU_IR_REUSE_PANELS_H
#define CILGPU_IR_REUSE_PANELS_H

#include "ir/guard/guard.h"

/* The loads that all rows share. */
typedef struct IrPanels IrPanels;

/* Leaves `panels` NULL if the kernel has none. It borrows the module and its guard. */
bool ir_panels_find(const IrModule *module, const IrGuard *guard, bool fast_math, IrPanels **panels,
                    Diag *diag);
void ir_panels_destroy(IrPanels *panels);

typedef struct IrPanelSizes {
    int64_t width;         /* of the grid */
    uint64_t column_bytes; /* the most that a column loads; 0 if that is not known */
    uint32_t least_bytes;  /* of one load */
} IrPanelSizes;

/* For the launch that the guard evaluated last, with these parameters. */
IrPanelSizes ir_panels_measure(const IrPanels *panels, const IrInterval *parameters);

/* The parameters that both kernels add. The first is the buffer, and the others have the index
 * type. */
enum {
    IR_PANEL_BUFFER,
    IR_PANEL_WIDTH,
    IR_PANEL_COLUMN_BYTES,
    IR_PANEL_FIRST_COLUMN,
    IR_PANEL_FIRST_ROW,
    IR_PANEL_LAST_ROW,
    IR_PANEL_BUNCHES, /* the runs that a panel takes for each column */
    IR_PANEL_PARAMETERS
};

/* Their iteration is `(panel * bunches + bunch) * panel width + column`. Neither has checks, so the
 * guard must hold, and the parameters must be distinct. */
IrModule *ir_build_packer(const IrPanels *panels, Diag *diag); /* which takes one bunch */
IrModule *ir_build_packed(const IrPanels *panels, uint32_t *bunch_rows, Diag *diag);

#endif

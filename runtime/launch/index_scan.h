/* A second chance for a guard that fails on indices loaded from arrays, as in `a[order[i]]`: the
 * arrays are scanned for their least and greatest, if that is cheaper than being ready to undo. */
#ifndef CILGPU_RUNTIME_INDEX_SCAN_H
#define CILGPU_RUNTIME_INDEX_SCAN_H

#include "runtime/launch/launch.h"

typedef struct IndexScan IndexScan;

/* Takes a launch with LAYOUT_DISTINCT whose guard fails. If the scan shows that nothing can fault,
 * the launch is marked as scanned, or becomes one of a program that has no need of checks, with
 * more arguments. */
bool index_scan_improve(Launch *launch, Diag *diag);
void index_scan_destroy(IndexScan *scan);

/* The least and the greatest of the whole integers in a range of the storage; zeros if it has none.
 */
IrInterval index_scan_range(const uint8_t *storage, IrByteRange read, IrType type);

#endif

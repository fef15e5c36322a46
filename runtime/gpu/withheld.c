#include "runtime/gpu/withheld.h"

#include "runtime/device.h"

bool withheld_add(RuntimeDevice *device, uint32_t queue_index, const MoveList *downloads,
                  Diag *diag)
{
    Withheld *withheld = &device->withheld;
    MoveList *moves = &withheld->downloads;
    for (size_t index = 0; index < downloads->count; index++) {
        Move move = downloads->items[index];
        Binding place = {withheld->block.memory, (int64_t)moves->size_bytes};
        moves->items = SCRATCH_APPEND(&withheld->memory, Move, moves->count, diag);
        if (!moves->items || !queue_ops(device, queue_index)
                                  ->copy_within(device->driver, queue_index, place, move.place,
                                                move.size_bytes, diag))
            return false;
        moves_add(moves, (Move){move.host, move.size_bytes, place});
    }
    return true;
}

void withheld_clear(RuntimeDevice *device)
{
    pool_give_back(device, &device->withheld.block);
    device->withheld.downloads = (MoveList){0};
}

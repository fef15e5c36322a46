/* A graph of the places that hold values, with an edge for each assignment. */
#ifndef CILGPU_CIL_SEARCH_PLACES_H
#define CILGPU_CIL_SEARCH_PLACES_H

#include "ir/support/arena.h"

typedef uint32_t FlowPlace;
typedef LIST(FlowPlace) FlowPlaces;
enum { FLOW_NOWHERE, FLOW_LAUNCH /* the body that the shim hands to the engine */ };

typedef enum PlaceKind {
    PLACE_LOCAL,
    PLACE_ARGUMENT,
    PLACE_RESULT,
    PLACE_FIELD,
    PLACE_JOIN
} PlaceKind;

typedef struct Place {
    FlowPlaces sources;
    const struct FlowPointer *pointer; /* that it holds from the start */
    uint32_t last_trace;               /* that reached it */
} Place;

typedef struct Places {
    Arena *arena;
    LIST(Place) all;
    ArenaMap named;
    FlowPlaces reached;
    uint32_t trace_count;
} Places;

/* The result holds only the two fixed places. */
Places places_create(Arena *arena);

FlowPlace places_add(Places *places);

/* The same place each time for the same arguments. */
FlowPlace places_named(Places *places, PlaceKind kind, const void *owner, uint64_t number);

/* Either may be nowhere. */
void places_connect(Places *places, FlowPlace from, FlowPlace to);

/* All that lead to `end`, itself included, oldest first. The list holds until the next call. */
FlowPlaces places_leading_to(Places *places, FlowPlace end);

#endif

#include "cil/search/places.h"

#include <stdlib.h>

Places places_create(Arena *arena)
{
    Places places = {arena};
    while (places.all.count <= FLOW_LAUNCH)
        places_add(&places);
    return places;
}

FlowPlace places_add(Places *places)
{
    LIST_PUSH(places->arena, places->all, (Place){0});
    return places->all.count - 1;
}

FlowPlace places_named(Places *places, PlaceKind kind, const void *owner, uint64_t number)
{
    uint64_t key[] = {kind, (uintptr_t)owner, number};
    uint64_t *place = arena_map_at(places->arena, &places->named, key, sizeof key);
    if (!*place)
        *place = places_add(places);
    return (FlowPlace)*place;
}

void places_connect(Places *places, FlowPlace from, FlowPlace to)
{
    if (from != FLOW_NOWHERE && to != FLOW_NOWHERE)
        LIST_PUSH(places->arena, places->all.items[to].sources, from);
}

static int compare_places(const void *left, const void *right)
{
    FlowPlace first = *(const FlowPlace *)left;
    FlowPlace second = *(const FlowPlace *)right;
    return (first > second) - (first < second);
}

static void reach(Places *places, FlowPlace place)
{
    if (places->all.items[place].last_trace != places->trace_count)
        LIST_PUSH(places->arena, places->reached, place);
    places->all.items[place].last_trace = places->trace_count;
}

FlowPlaces places_leading_to(Places *places, FlowPlace end)
{
    places->trace_count++;
    places->reached.count = 0;
    reach(places, end);
    for (uint32_t next = 0; next < places->reached.count; next++) {
        FlowPlaces sources = places->all.items[places->reached.items[next]].sources;
        for (uint32_t i = 0; i < sources.count; i++)
            reach(places, sources.items[i]);
    }
    qsort(places->reached.items, places->reached.count, sizeof end, compare_places);
    return places->reached;
}

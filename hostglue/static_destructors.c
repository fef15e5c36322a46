#include "hostglue/static_destructors.h"

int forget_destructor(void (*destructor)(void *), void *object, void *library)
{
    (void)destructor, (void)object, (void)library;
    return 0;
}

int forget_plain_destructor(void (*destructor)(void))
{
    (void)destructor;
    return 0;
}

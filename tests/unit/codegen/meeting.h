/* A barrier as CUDA has it: a thread that has ended is not waited for. */
#ifndef CILGPU_TESTS_CODEGEN_MEETING_H
#define CILGPU_TESTS_CODEGEN_MEETING_H

#include <pthread.h>
#include <stdint.h>

typedef struct Meeting {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    uint32_t expected, arrived;
    uint64_t round;
} Meeting;

void meeting_open(Meeting *meeting, uint32_t threads);
void meeting_wait(Meeting *meeting);
void meeting_leave(Meeting *meeting);

#endif

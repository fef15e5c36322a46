#include "tests/unit/codegen/meeting.h"

void meeting_open(Meeting *meeting, uint32_t threads)
{
    *meeting = (Meeting){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, threads};
}

static void end_round_if_full(Meeting *meeting)
{
    if (meeting->arrived < meeting->expected)
        return;
    meeting->arrived = 0;
    meeting->round++;
    pthread_cond_broadcast(&meeting->ended);
}

void meeting_wait(Meeting *meeting)
{
    pthread_mutex_lock(&meeting->lock);
    uint64_t joined = meeting->round;
    meeting->arrived++;
    end_round_if_full(meeting);
    while (meeting->round == joined)
        pthread_cond_wait(&meeting->ended, &meeting->lock);
    pthread_mutex_unlock(&meeting->lock);
}

void meeting_leave(Meeting *meeting)
{
    pthread_mutex_lock(&meeting->lock);
    meeting->expected--;
    end_round_if_full(meeting);
    pthread_mutex_unlock(&meeting->lock);
}

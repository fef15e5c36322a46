/* A driver's static destructors run as the process exits, and would crash a thread that is still
 * using it. So every use of a driver passes this gate, which closes at exit. */
#ifndef CILGPU_RUNTIME_SUPPORT_EXIT_GATE_H
#define CILGPU_RUNTIME_SUPPORT_EXIT_GATE_H

/* A thread enters and leaves in pairs, which may nest. */
void exit_gate_enter(void);
void exit_gate_leave(void);

/* A host calls this when it knows that it is about to exit. A compiler makes statics as it first
 * needs them, and those are destroyed before any exit handler that was registered earlier can run.
 */
void exit_gate_expect_exit(void);

#endif

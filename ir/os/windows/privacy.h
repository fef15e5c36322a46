/* Files that no other user can write. The system and its administrators count as no other user. */
#ifndef CILGPU_IR_OS_WINDOWS_PRIVACY_H
#define CILGPU_IR_OS_WINDOWS_PRIVACY_H

#include "ir/os/windows/win32.h"

/* What to make such a file or folder with. NULL if the user is unknown; then nothing is private. */
SECURITY_ATTRIBUTES *privacy_attributes(void);

/* The handle needs READ_CONTROL. */
bool privacy_holds(HANDLE file);

#endif

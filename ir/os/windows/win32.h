/* Between the engine's UTF-8 and errno, and Win32's UTF-16 and error codes. */
#ifndef CILGPU_IR_OS_WINDOWS_WIN32_H
#define CILGPU_IR_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <windows.h>

enum { WIN32_PATH_LENGTH = 4096 };

/* The caller frees the result, which is NULL if there is no memory. */
wchar_t *win32_widen(const char *text);

/* False if there is no room. */
bool win32_narrow(const wchar_t *text, char *narrow, size_t size_bytes);

/* Absolute, and in the form that has no limit of 260 characters. */
bool win32_path(const char *path, wchar_t wide[WIN32_PATH_LENGTH]);

/* Sets errno from the last error, and returns false. */
bool win32_fail(void);

#endif

/* An assembly as a file: the PE wrapping of ECMA-335 II.25. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_IMAGE_H
#define CILGPU_HOSTGLUE_SYMBOLS_IMAGE_H

#include "hostglue/symbols/tables.h"

typedef struct Image {
    Bytes debug_directory;
    Bytes file;
    Tables tables;
} Image;

/* Returns NULL, or what is wrong in words that follow the file's name. */
const char *image_parse(Bytes file, Image *image);

typedef enum ImageDebugKind { IMAGE_PDB_LINK = 2, IMAGE_EMBEDDED_PDB = 17 } ImageDebugKind;

Bytes image_debug_entry(const Image *image, ImageDebugKind kind);

#endif

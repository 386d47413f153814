// A regular file that other programs may cut or rewrite while we read it.
//
// A mapping is the fastest way to read, but touching one past the file's new end raises SIGBUS, and only a
// program may handle signals. So nothing is mapped unless the program calls files_allow_mapping.
#ifndef STORE_FILE_H
#define STORE_FILE_H

#include "base/error.h"

#include <time.h>

struct input_file {
    int descriptor;
    uint64_t size;
    const uint8_t *mapping; // of all of it, or NULL

    // For file.c.
    struct timespec modified;
    uint32_t head_checksum, tail_checksum;
    struct input_file *next_watched;
};

// Fails for anything but a regular file.
failure *file_check_kind(const char *path);
// The descriptor stays the caller's.
failure *file_open(int descriptor, struct input_file **out);
void file_close(struct input_file *file);
// Gives the bytes that the file had when it was opened, or fails.
failure *file_read(const struct input_file *file, uint64_t offset, size_t size, void *buffer);
// Fails if it has changed since it was opened, other than by being appended to.
failure *file_check(const struct input_file *file);

// Gets the error, on the thread that met it, and must end the process.
typedef void file_loss_handler(void *context, failure *error);
// Takes over SIGBUS. From then on, only one thread may open and close files.
void files_allow_mapping(file_loss_handler *handler, void *context);
// Checks each file that was opened since. A mapping shows changes without a word, so call this before
// trusting what was read.
failure *files_check_all(void);
// Leaves it out of that, once all of it has been copied.
void file_stop_watching(struct input_file *file);

#endif

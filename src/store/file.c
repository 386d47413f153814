#include "store/file.h"

#include "store/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { SMALLEST_MAPPED = 1 << 20, SAMPLE_SIZE = 1024 };

// All zero in the library's host.
static struct {
    file_loss_handler *handler;
    void *context;
    struct input_file *files;
} watched;

static failure *check_regular(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return fail(CUDBGCORE_NOT_A_CORE, "it is a directory, not a GPU core");
    return S_ISREG(status->st_mode)
               ? NULL
               : fail(CUDBGCORE_NOT_A_CORE, "it is a pipe or a device; save it to a file first");
}

failure *file_check_kind(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? check_regular(&status) : NULL;
}

static uint32_t sample_checksum(const struct input_file *file, bool at_end)
{
    uint8_t sample[SAMPLE_SIZE];
    size_t size = MIN(file->size, sizeof sample);
    ssize_t count =
        TEMP_FAILURE_RETRY(pread(file->descriptor, sample, size, at_end ? (off_t)(file->size - size) : 0));
    return packed_checksum(sample, (size_t)MAX(count, 0));
}

// A tmpfs takes a page for each hole that a mapping touches, and may have none left. Reading takes none.
static bool is_worth_mapping(int descriptor, const struct stat *status)
{
    struct statfs system;
    bool has_holes = status->st_blocks < status->st_size / S_BLKSIZE;
    return status->st_size >= SMALLEST_MAPPED &&
           !(has_holes && fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC);
}

failure *file_open(int descriptor, struct input_file **out)
{
    struct stat status;
    failure *error = fstat(descriptor, &status) == 0 ? check_regular(&status) : fail_errno("cannot read it");
    if (error)
        return error;
    if (status.st_size == 0)
        return fail(CUDBGCORE_NOT_A_CORE, "the file is empty: the dump never started, or the disk was full");
    struct input_file *file = heap_bytes(sizeof *file);
    if (!file)
        return fail_memory();
    *file = (struct input_file){fcntl(descriptor, F_DUPFD_CLOEXEC, 0), (uint64_t)status.st_size,
                                .modified = status.st_mtim};
    if (file->descriptor < 0) {
        error = fail_errno("cannot open it");
        free(file);
        return error;
    }
    file->head_checksum = sample_checksum(file, false);
    file->tail_checksum = sample_checksum(file, true);
    void *mapping = watched.handler && is_worth_mapping(descriptor, &status)
                        ? mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                        : MAP_FAILED;
    file->mapping = mapping == MAP_FAILED ? NULL : mapping;
    if (watched.handler) {
        file->next_watched = watched.files;
        watched.files = file;
    }
    *out = file;
    return NULL;
}

void file_stop_watching(struct input_file *file)
{
    for (struct input_file **link = &watched.files; *link; link = &(*link)->next_watched)
        if (*link == file) {
            *link = file->next_watched;
            return;
        }
}

void file_close(struct input_file *file)
{
    file_stop_watching(file);
    if (file->mapping)
        munmap((void *)file->mapping, file->size);
    close(file->descriptor);
    free(file);
}

static failure *changed(const char *how)
{
    return fail(CUDBGCORE_DAMAGED, "the file was %s while it was being read", how);
}

failure *file_check(const struct input_file *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return fail_errno("cannot read the file");
    uint64_t size = (uint64_t)status.st_size;
    if (size < file->size)
        return changed("cut");
    if (size == file->size && memcmp(&status.st_mtim, &file->modified, sizeof file->modified) == 0)
        return NULL;
    // Adding notes to a core makes it longer and then changes its header. What was its end stays.
    bool is_appended = sample_checksum(file, true) == file->tail_checksum &&
                       (size > file->size || sample_checksum(file, false) != file->head_checksum);
    return is_appended ? NULL : changed("changed");
}

failure *file_read(const struct input_file *file, uint64_t offset, size_t size, void *buffer)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, (char *)buffer + done, size - done, (off_t)(offset + done)));
        if (count <= 0)
            return count ? fail_errno("cannot read the file") : changed("cut");
        done += (size_t)count;
    }
    return file_check(file);
}

failure *files_check_all(void)
{
    for (const struct input_file *file = watched.files; file; file = file->next_watched) {
        failure *error = file_check(file);
        if (!error)
            continue;
        char link[32], path[PATH_MAX] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
        return readlink(link, path, sizeof path - 1) > 0 ? fail_within(error, path) : error;
    }
    return NULL;
}

// It interrupts only code that reads a mapping, and never the allocator, so it may do ordinary work.
static void take_bus_error(int number, siginfo_t *details, void *machine)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    (void)machine;
    if (details->si_code != BUS_ADRERR) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    while (atomic_flag_test_and_set(&is_taken))
        pause();
    failure *error = files_check_all();
    watched.handler(watched.context,
                    error ? error
                          : fail(CUDBGCORE_IO, "a file was cut while it was being read, or its disk failed"));
}

void files_allow_mapping(file_loss_handler *handler, void *context)
{
    watched.handler = handler;
    watched.context = context;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = take_bus_error, .sa_flags = SA_SIGINFO}, NULL);
}

#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static failure *open_beside(const char *path, struct output_file *file)
{
    char *name;
    if (asprintf(&name, "%s.partial-XXXXXX", path) < 0)
        return fail_memory();
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        failure *error = fail_errno("cannot create %s", path);
        free(name);
        return error;
    }
    file->temporary_path = name;
    file->stream = fdopen(descriptor, "w+");
    if (file->stream)
        return NULL;
    close(descriptor);
    return fail_memory();
}

failure *output_file_open(struct output_file *file, const char *path)
{
    *file = (struct output_file){0};
    // Renaming over /dev/null or a FIFO would replace it.
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(CUDBGCORE_IO, "cannot create %s: it exists and is not a regular file", path);
    file->may_replace = lstat(path, &status) == 0;
    file->path = strdup(path);
    return file->path ? open_beside(path, file) : fail_memory();
}

bool rename_without_replacing(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EEXIST && link(from, to) == 0) {
        unlink(from);
        return true;
    }
    // Some network file systems can do neither. There an empty file takes the name first.
    int holder = errno == EEXIST ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (holder < 0)
        return false;
    close(holder);
    if (rename(from, to) == 0)
        return true;
    int problem = errno;
    unlink(to);
    errno = problem;
    return false;
}

static void forget_temporary_path(struct output_file *file)
{
    free(file->temporary_path);
    file->temporary_path = NULL;
}

// What it was made from may have been a pipe, so it is never thrown away.
static failure *keep_beside(struct output_file *file)
{
    char name[PATH_MAX + 16];
    for (unsigned number = 1; errno == EEXIST; number++) {
        snprintf(name, sizeof name, "%s.%u", file->path, number);
        if (rename_without_replacing(file->temporary_path, name)) {
            forget_temporary_path(file);
            return fail(CUDBGCORE_IO, "%s exists and was not replaced; the new file is %s", file->path, name);
        }
    }
    return fail_errno("cannot write %s", file->path);
}

failure *output_file_commit(struct output_file *file)
{
    if (heap_ran_out())
        return fail_memory();
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0 ||
        (file->may_replace && rename(file->temporary_path, file->path) != 0))
        return fail_errno("cannot write %s", file->path);
    if (!file->may_replace && !rename_without_replacing(file->temporary_path, file->path))
        return keep_beside(file);
    forget_temporary_path(file);
    return NULL;
}

void output_file_close(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (struct output_file){0};
}

failure *scratch_file_open(const char *path, FILE **out)
{
    struct output_file file = {0};
    failure *error = open_beside(path, &file);
    *out = file.stream;
    file.stream = NULL;
    output_file_close(&file);
    return error;
}

failure *temporary_file_open(FILE **out)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cudbg-core", folder && *folder ? folder : "/tmp");
    return fail_within(scratch_file_open(path, out), "no temporary file for it (TMPDIR chooses the folder)");
}

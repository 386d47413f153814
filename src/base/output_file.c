#include "base/output_file.h"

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
    file->path = strdup(path);
    return file->path ? open_beside(path, file) : fail_memory();
}

failure *output_file_commit(struct output_file *file)
{
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0 ||
        rename(file->temporary_path, file->path) != 0)
        return fail_errno("cannot write %s", file->path);
    free(file->temporary_path);
    file->temporary_path = NULL;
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

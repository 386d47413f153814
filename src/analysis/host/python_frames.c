#include "analysis/host/python_frames.h"

#include "base/pattern.h"
#include "compilers/compilers.h"

// The standard library, installed packages, and what those generate.
static bool is_installed(const char *path)
{
    static const char *const installed[] = {"*/site-packages/*",
                                            "*/dist-packages/*",
                                            "*/lib/python3.[0-9]*/*",
                                            "*/lib64/python3.[0-9]*/*",
                                            "*/python3*.zip/*",
                                            "<frozen *",
                                            NULL};
    return matches_any(path, installed) || file_is_generated(path);
}

// A program that has the interpreter linked in has code of its own too.
static bool is_interpreter(const struct host_frame *frame)
{
    static const char *const modules[] = {"python", "python3*", "libpython3*", "pypy*", "libpypy*", NULL};
    static const char *const sources[] = {"*/[Pp]ython-3.*/[A-Z]*/*", "*/cpython/[A-Z]*/*", NULL};
    static const char *const functions[] = {"Py[A-Z_]*", "_Py[A-Z_]*", NULL};
    if (frame->module && matches_any(frame->module, modules))
        return true;
    return frame->file ? matches_any(frame->file, sources)
                       : frame->names && matches_any(frame->names->mangled, functions);
}

bool is_pythons_native_code(const struct host_frame *frame)
{
    static const char *const helpers[] = {"libffi*", "libtorch*", NULL};
    return is_interpreter(frame) ||
           (frame->module && (is_installed(frame->module) || matches_any(frame->module, helpers)));
}

// The command that comes with a package is PREFIX/bin/NAME, and calls into PREFIX/lib.
static bool is_packages_command(const char *file, const struct host_frame *callee)
{
    size_t prefix = (size_t)(basename(file) - file);
    if (prefix < strlen("/bin/") || !callee->file || !is_installed(callee->file))
        return false;
    prefix -= strlen("/bin/");
    return starts_with(file + prefix, "/bin/") && strncmp(callee->file, file, prefix) == 0 &&
           starts_with(callee->file + prefix, "/lib");
}

// Code without a file, such as "<string>", belongs to whoever ran it, unless it was typed at a prompt.
static void find_owners(struct host_frame *frames, size_t count)
{
    static const char *const typed[] = {"<stdin*", "<*python-input-*", "<console>", "<doctest *", NULL};
    for (size_t i = count; i-- > 0;) {
        const char *file = frames[i].file ? frames[i].file : "<unknown>";
        bool is_inherited = file[0] == '<' && !matches_any(file, typed) && i + 1 < count;
        frames[i].is_library = is_installed(file) || (is_inherited && frames[i + 1].is_library) ||
                               (i && is_packages_command(file, &frames[i - 1]));
    }
}

// Compilers split it into parts, which have suffixes.
static bool is_evaluator(const struct host_frame *frame)
{
    return frame->names && !(frame->row->flags & FRAME_INLINED) &&
           starts_with(frame->names->mangled, "_PyEval_EvalFrameDefault");
}

// Each run of the evaluator has one native frame, and Python frames up to an entry. Where the symbols do not
// bear that out, all the Python frames go where the interpreter is first seen.
static bool runs_match(const struct host_frame *frames, size_t native_count, size_t count)
{
    size_t evaluators = 0, entries = 0, pcs = 0;
    for (size_t i = 0; i < count; i++) {
        evaluators += i < native_count && is_evaluator(&frames[i]);
        pcs += i < native_count && !(frames[i].row->flags & FRAME_INLINED);
        entries += i >= native_count && (frames[i].row->flags & FRAME_ENTRY || i + 1 == count);
    }
    return evaluators == entries || (evaluators && pcs >= MOST_NATIVE_FRAMES);
}

size_t merge_python_frames(struct host_frame *frames, size_t count, struct host_frame *merged)
{
    size_t native_count = 0, length = 0;
    while (native_count < count && !frames[native_count].is_python)
        native_count++;
    find_owners(frames + native_count, count - native_count);
    bool is_by_runs = runs_match(frames, native_count, count);
    size_t next = native_count;
    for (size_t i = 0; i < native_count; i++) {
        if (!is_interpreter(&frames[i]) && !is_evaluator(&frames[i])) {
            // Without a line, it tells less than the Python code that called it.
            frames[i].is_library |= !frames[i].file || !frames[i].row->line;
            merged[length++] = frames[i];
        } else if (!is_by_runs || is_evaluator(&frames[i])) {
            for (bool is_over = false; next < count && !is_over; next++) {
                merged[length++] = frames[next];
                is_over = is_by_runs && frames[next].row->flags & FRAME_ENTRY;
            }
        }
    }
    while (next < count)
        merged[length++] = frames[next++];
    return length;
}

// The calling thread's Python frames.
#include "recorder/cpython.h"

#include <sys/param.h>

enum { OWNED_BY_GENERATOR = 1, OWNED_BY_INTERPRETER = 3 };

// As Python ends, it frees the states of daemon threads, even of those that are still in native code. It says
// so first, and leaves their frames alone. So a pointer counts only if Python still runs after it was read.
static py_pointer follow(const struct cpython *python, py_pointer state, size_t offset)
{
    py_pointer found = state ? LOAD((py_pointer const *)(state + offset)) : NULL;
    return python->is_initialized() ? found : NULL;
}

static py_pointer innermost_frame(const struct cpython *python)
{
    const struct cpython_layout *layout = python->layout;
    py_pointer found =
        follow(python, python->is_initialized() ? python->own_thread() : NULL, layout->thread.frame);
    return layout->thread.has_activation ? follow(python, found, layout->thread.activation_frame) : found;
}

struct frame {
    py_pointer code; // NULL for a frame that Python's own tracebacks leave out
    int32_t instruction;
    bool is_entry; // the outermost of one run of the evaluator
};

static struct frame read_frame(const struct cpython *python, py_pointer frame)
{
    enum { TAG_BITS = 3, INSTRUCTION_SIZE = 2 };
    const struct cpython_layout *layout = python->layout;
    py_pointer code = word_pointer(MEMBER(word, frame, layout->frame.code) & ~(word)TAG_BITS);
    if (layout->minor == 10)
        return (struct frame){code, MEMBER(int32_t, frame, layout->frame.instruction), true};
    // From 3.12, a frame of the interpreter's own begins each run.
    uint8_t owner = frame[layout->frame.owner];
    struct frame read = {.is_entry = layout->frame.is_entry ? frame[layout->frame.is_entry]
                                                            : owner >= OWNED_BY_INTERPRETER};
    if (owner >= OWNED_BY_INTERPRETER || !code || MEMBER(py_pointer, code, OBJECT_TYPE) != python->code_type)
        return read;
    read.instruction =
        (int32_t)((MEMBER(py_pointer, frame, layout->frame.instruction) - (code + layout->code.size)) /
                  INSTRUCTION_SIZE);
    if (owner == OWNED_BY_GENERATOR ||
        read.instruction >= MEMBER(int32_t, code, layout->code.first_traceable))
        read.code = code;
    return read;
}

// Stacks mostly differ at their inner ends, so they are cut into pieces from the outer. 0 without room.
static record_ref keep_pieces(struct recording *recording, const uint32_t *sites, size_t count)
{
    record_ref outer = 0;
    while (count) {
        struct journal_piece piece = {outer};
        size_t taken = MIN(count, JOURNAL_PIECE_FRAMES);
        count -= taken;
        memcpy(piece.sites, sites + count, taken * sizeof *sites);
        outer = records_keep(recording, RECORD_PIECE, &piece, taken / 2 + 1);
        if (!outer)
            return 0;
    }
    return outer;
}

stack_ref python_frames_add(struct recording *recording, stack_ref native)
{
    const struct cpython *python = cpython_find(recording);
    uint32_t sites[MOST_PYTHON_FRAMES];
    size_t count = 0;
    bool has_room = true;
    for (py_pointer at = python ? innermost_frame(python) : NULL;
         at && has_room && count < MOST_PYTHON_FRAMES;
         at = MEMBER(py_pointer, at, python->layout->frame.previous)) {
        struct frame frame = read_frame(python, at);
        if (frame.code)
            has_room = (sites[count++] = python_site(recording, python, frame.code, frame.instruction));
        if (frame.is_entry && count)
            sites[count - 1] |= JOURNAL_ENTRY_SITE;
    }
    if (!count)
        return native;
    struct journal_both both = {native, has_room ? keep_pieces(recording, sites, count) : 0};
    stack_ref stack = both.python ? records_keep(recording, RECORD_BOTH, &both, WORDS_OF(both)) : 0;
    if (!stack)
        STORE(&recording->journal->lacks_python_room, true);
    return stack ? stack : native;
}

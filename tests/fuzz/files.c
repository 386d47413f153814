// The targets that are whole files, or our parts of them.
#include "fuzz.h"

#include "core/notes.h"
#include "packed.h"
#include "shrink/shrink.h"
#include "store/blocks.h"
#include "view/host/host.h"
#include "view/listings.h"
#include "json/host.h"
#include "json/listings.h"

static void shrink(struct subject *subject)
{
    struct cudbgcore_writer *writer = NULL;
    failure *error = cudbgcore_writer_create("never-finished", &writer);
    if (!error)
        error = shrink_core(&subject->session.program, &(struct shrink_plan){100000}, writer,
                            &(struct shrink_summary){0});
    failure_free(error);
    cudbgcore_writer_destroy(writer);
}

void fuzz_container(struct span input, const char *detail)
{
    (void)detail;
    static struct subject subject;
    if (subject_open(&subject, input)) {
        subject_diagnose(&subject);
        SHOW(&subject, devices);
        SHOW(&subject, kernels);
        SHOW(&subject, modules);
        SHOW(&subject, warps, &(struct selection){0});
        failure_free(threads_text(&subject.output, &(struct selection){0}, false));
        if (input.size % 4 == 0)
            shrink(&subject);
    }
    subject_close(&subject);
}

// The input becomes the sample's last section, which is a note.
void fuzz_notes(struct span input, const char *detail)
{
    (void)detail;
    static struct subject subject;
    struct span original = sample("notes.core");
    struct text file = {0};
    Elf64_Shdr note = {.sh_type = SHT_NOTE, .sh_offset = original.size, .sh_size = input.size};
    text_append(&file, (const char *)original.bytes, original.size - sizeof note);
    text_append(&file, (const char *)&note, sizeof note);
    if (input.size)
        text_append(&file, (const char *)input.bytes, input.size);
    if (subject_open(&subject, text_span(&file))) {
        subject_diagnose(&subject);
        SHOW(&subject, address_map, address_map_of(&subject.session.program));
        if (core_recording(subject.session.core))
            SHOW(&subject, history, core_recording(subject.session.core));
    }
    subject_close(&subject);
    text_free(&file);
}

static void mend_checksums(uint8_t *bytes, size_t size)
{
    struct packed_trailer trailer;
    memcpy(&trailer, bytes + size - sizeof trailer, sizeof trailer);
    size_t words = trailer.block_count * sizeof(uint32_t), summed = offsetof(struct packed_trailer, checksum);
    if (words <= size - sizeof trailer) {
        trailer.checksum = packed_checksum(bytes + size - sizeof trailer - words, words + summed);
        memcpy(bytes + size - sizeof trailer, &trailer, sizeof trailer);
    }
    for (struct cursor cursor = cursor_at((struct span){bytes, size}, FRAME_HEADER_SIZE);;) {
        struct span body = cursor_take(&cursor, cursor_u32(&cursor) & ~BLOCK_IS_STORED);
        if (!body.size || cursor_left(&cursor) < sizeof(uint32_t))
            return;
        memcpy(bytes + cursor.at, &(uint32_t){packed_checksum(body.bytes, body.size)}, sizeof(uint32_t));
        cursor_u32(&cursor);
    }
}

// As it is, and again with checksums that let the changes through.
void fuzz_packed(struct span input, const char *detail)
{
    (void)detail;
    static struct subject subject;
    uint8_t *bytes = input.size > sizeof(struct packed_trailer) ? malloc(input.size) : NULL;
    if (!bytes)
        return;
    memcpy(bytes, input.bytes, input.size);
    for (int round = 0; round < 2; round++) {
        struct packed_index index = {0};
        packed_read_index((struct span){bytes, input.size}, input.size, &index);
        free(index.offsets);
        if (subject_open(&subject, (struct span){bytes, input.size}))
            subject_diagnose(&subject);
        subject_close(&subject);
        mend_checksums(bytes, input.size);
    }
    free(bytes);
}

// The JSON records that several commands share.
#ifndef JSON_RECORDS_H
#define JSON_RECORDS_H

#include "analysis/signature.h"
#include "eval/arguments.h"
#include "eval/frames.h"
#include "json/document.h"

json *frame_record(const struct frame *frame);
json *frames_record(struct frames frames);
json *variable_record(const struct shown_variable *variable);
json *arguments_record(struct arguments arguments);
json *thread_record(struct thread_id id);
// Null for code 0.
json *exception_record(uint32_t code);
// Null for an address that we made up.
json *pc_record(const struct place *place);
json *kernel_name_record(struct program *program, const struct grid *grid);
json *availability_record(enum availability state);
json *signature_record(struct signature signature, uint64_t version);
// Null for NULL.
json *type_record(const struct type *type);

#endif

// One thread's stack, variables and registers, as JSON.
#ifndef JSON_THREAD_H
#define JSON_THREAD_H

#include "analysis/threads/registers.h"
#include "eval/frames.h"
#include "json/document.h"

void backtrace_json(struct document *document, const struct lane *lane, struct frames frames);
void frame_json(struct document *document, const struct lane *lane, struct frames frames, size_t number);
void locals_json(struct document *document, const struct lane *lane, struct frames frames, size_t number);
void registers_json(struct document *document, const struct register_listing *listing);

#endif

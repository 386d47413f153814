// A copy and its tensor map as JSON.
#ifndef JSON_TRANSFER_H
#define JSON_TRANSFER_H

#include "analysis/fault/transfer.h"
#include "json/document.h"

// Null unless it is a copy.
json *transfer_record(const struct transfer *transfer);

#endif

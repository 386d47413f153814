// Reads a shrunk core back, to see that it tells the story of its original.
#ifndef SHRINK_VERIFY_H
#define SHRINK_VERIFY_H

#include "analysis/diagnosis.h"

// Fails unless the file has the same verdict and signatures, and is damaged if and only if the original is.
failure *verify_shrunk(int descriptor, const struct diagnosis *original);

#endif

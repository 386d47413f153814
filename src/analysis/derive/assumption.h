// What to take for granted about the way from an instruction to where a lane stands.
#ifndef ANALYSIS_DERIVE_ASSUMPTION_H
#define ANALYSIS_DERIVE_ASSUMPTION_H

enum { LONGEST_RUN_ON = 256 }; // instructions; the most that has been seen is 197

enum assumption {
    ASSUME_NOTHING,
    ASSUME_DIRECT, // it took a short way, and stopped at its first arrival, unless that is in a later loop
};

#endif

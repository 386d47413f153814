// What to take for granted about the way from an instruction to where a lane stands.
#ifndef ANALYSIS_DERIVE_ASSUMPTION_H
#define ANALYSIS_DERIVE_ASSUMPTION_H

enum assumption {
    ASSUME_NOTHING,
    ASSUME_SHORT,  // it took a short way
    ASSUME_DIRECT, // and stopped at its first arrival
};

#endif

// The two forms of a signature. analysis/signature.h makes them.
#ifndef ANALYSIS_SIGNATURE_PAIR_H
#define ANALYSIS_SIGNATURE_PAIR_H

// One line of printable ASCII each, in the program's arena. NULL when the verdict is unknown.
struct signature {
    const char *exact, *loose;
};

#endif

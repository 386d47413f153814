#include "base/text_file.h"

/* The external definition of the function in inline.h. */
#include "inline.h"

extern inline int energy(int sample);

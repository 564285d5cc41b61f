/* Assertions, and look-ups in the raw file that a test wrote. */
#ifndef CHECK_H
#define CHECK_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)

/* Where each test records to, in its working folder. */
#define OUTPUT "raw.txt"

void check(bool holds, const char *condition, const char *file, int line);

/* The sum of a column of OUTPUT over the rows with this tag, and this shape unless it is null. */
long long total(const char *tag, const char *shape, const char *column);

long long calls(const char *tag);

/* How many threads OUTPUT has. */
long long threads(void);

bool has_text(const char *path, const char *text);

/* Whether a function failed, and its message has this text. */
bool fails_with(int status, const char *text);

#ifdef __cplusplus
}
#endif

#endif

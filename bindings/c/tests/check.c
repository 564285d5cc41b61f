#include "check.h"

#include <sigprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 14, MOST_FIELDS = 64 };

void check(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: %s is false (last error: %s)\n", file, line, condition,
                      sigprof_last_error());
        abort();
    }
}

/* Ends the fields with a null pointer. */
static void split(char *line, char *fields[MOST_FIELDS]) {
    int count = 0;
    line[strcspn(line, "\n")] = '\0';
    while (line != NULL && count < MOST_FIELDS - 1) {
        char *separator = strstr(line, " : ");
        fields[count++] = line;
        line = separator == NULL ? NULL : separator + 3;
        if (separator != NULL) {
            *separator = '\0';
        }
    }
    fields[count] = NULL;
}

static int position(char *const fields[], const char *name) {
    for (int at = 0; fields[at] != NULL; ++at) {
        if (strcmp(fields[at], name) == 0) {
            return at;
        }
    }
    check(false, name, OUTPUT, 0);
    return 0;
}

long long total(const char *tag, const char *shape, const char *column) {
    FILE *file = fopen(OUTPUT, "r");
    char line[LONGEST_LINE];
    int wanted = 0;
    int shapes = 0;
    long long sum = 0;
    CHECK(file != NULL);
    while (fgets(line, LONGEST_LINE, file) != NULL) {
        char *fields[MOST_FIELDS];
        split(line, fields);
        if (strcmp(fields[0], "# tag") == 0) {
            wanted = position(fields, column);
            shapes = position(fields, "shape");
        } else if (strcmp(fields[0], tag) == 0 && (!shape || strcmp(fields[shapes], shape) == 0)) {
            sum += strtoll(fields[wanted], NULL, 10);
        }
    }
    CHECK(fclose(file) == 0);
    return sum;
}

long long calls(const char *tag) { return total(tag, NULL, "num calls"); }

long long threads(void) {
    static const char key[] = "# thread_time: ";
    FILE *file = fopen(OUTPUT, "r");
    char line[LONGEST_LINE];
    long long sum = 0;
    CHECK(file != NULL);
    while (fgets(line, LONGEST_LINE, file) != NULL) {
        char *fields[MOST_FIELDS];
        split(line, fields);
        if (strncmp(line, key, strlen(key)) == 0 && fields[1] != NULL) {
            sum += strtoll(fields[1], NULL, 10);
        }
    }
    CHECK(fclose(file) == 0);
    return sum;
}

bool has_text(const char *path, const char *text) {
    FILE *file = fopen(path, "r");
    char line[LONGEST_LINE];
    bool is_found = false;
    CHECK(file != NULL);
    while (!is_found && fgets(line, LONGEST_LINE, file) != NULL) {
        is_found = strstr(line, text) != NULL;
    }
    CHECK(fclose(file) == 0);
    return is_found;
}

bool fails_with(int status, const char *text) {
    return status == -1 && strstr(sigprof_last_error(), text) != NULL;
}

/* "Did you mean": the known name with the least edit distance from a misspelt one. */
#include <varve/value.h>

#include <stdio.h>
#include <string.h>

enum { LONGEST = 96 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* Damerau-Levenshtein distance, as optimal string alignment: insertions, deletions, substitutions
 * and swaps of neighbours each count once; case does not. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = least(strlen(a), LONGEST), b_length = least(strlen(b), LONGEST);
    size_t rows[3][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *higher = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = least(row[j], higher[j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

void varve_nearest_offer(varve_nearest *nearest, const char *name) {
    size_t distance = edit_distance(nearest->wanted, name);
    if (nearest->best == NULL || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

/* Near means an edit for every three characters, or one name within the other. What two names share
 * up to a dot does not count, or any two commands of a subsystem would be near. */
static bool is_near(const char *wanted, const char *best) {
    for (size_t i = 0; wanted[i] && wanted[i] == best[i]; i++) {
        if (wanted[i] == '.') {
            return is_near(wanted + i + 1, best + i + 1);
        }
    }
    size_t shorter = least(strlen(wanted), strlen(best));
    return edit_distance(wanted, best) <= (shorter + 2) / 3 ||
           (shorter >= 3 && (strstr(wanted, best) || strstr(best, wanted)));
}

const char *varve_nearest_hint(const varve_nearest *nearest, char hint[VARVE_HINT_SIZE]) {
    hint[0] = 0;
    if (nearest->best && is_near(nearest->wanted, nearest->best)) {
        snprintf(hint, VARVE_HINT_SIZE, "; did you mean \"%.200s\"?", nearest->best);
    }
    return hint;
}

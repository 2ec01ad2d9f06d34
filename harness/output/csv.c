/* Quotes and spells the cells of CSV files. */
#include "output/csv.h"

#include "text/text.h"

#include <math.h>
#include <string.h>

void csv_write_text(FILE *stream, const char *text) {
    char first = text[strspn(text, " \n")];
    bool formula = first != '\0' && strchr("=+-@\t\r", first) != NULL;
    bool quoted = formula || strpbrk(text, ",;\"\t\r\n") != NULL;
    fputs(formula ? "\"'" : quoted ? "\"" : "", stream);
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '"') {
            fputc('"', stream);
        }
        fputc(*c, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

void csv_write_number(FILE *stream, double number) {
    char text[TEXT_NUMBER_SIZE];
    fputs(isfinite(number) ? text_from_number(number, text) : "", stream);
}

/* Writes and parses golden files. */
#include "golden/golden.h"

#include "no_memory.h"
#include "text/buffer.h"
#include "text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lines break at fixed frames, so that a change rewrites only the lines of the frames it moved. */
enum { FRAMES_A_LINE = 20, DIGEST_LETTERS = GOLDEN_DIGEST_BITS / 6, MAX_WORDS = 6 };

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* ---- Writing -------------------------------------------------------------------------------- */

static void write_digest(text_buffer *out, uint32_t digest) {
    for (int i = DIGEST_LETTERS - 1; i >= 0; i--) {
        text_put_bytes(out, &letters[(digest >> (6 * i)) & 63], 1);
    }
}

static void write_track(text_buffer *out, const golden_track *track) {
    text_print(out, "\nsubsystem %s behaviour %" PRIu32 " chain %016" PRIx64, track->name,
               track->behaviour, track->chain);
    const golden_mark *marks = track->marks.items;
    for (size_t i = 0; i < track->marks.count; i++) {
        if (i == 0 || marks[i].frame / FRAMES_A_LINE != marks[i - 1].frame / FRAMES_A_LINE) {
            text_print(out, "\n%" PRId32 " ", marks[i].frame);
        } else {
            for (int32_t frame = marks[i - 1].frame + 1; frame < marks[i].frame; frame++) {
                write_digest(out, marks[i - 1].digest);
            }
        }
        write_digest(out, marks[i].digest);
    }
    text_put(out, "\n");
}

char *varve_golden_text(varve_memory *memory, const varve_golden *golden) {
    text_buffer *out = &(text_buffer){.memory = memory};
    text_print(out, "varve-golden %d\nscenario %016" PRIx64 "\nframes %" PRId32 "\n", GOLDEN_FORMAT,
               golden->scenario, golden->frames);
    text_print(out, "hash %016" PRIx64 "\n\n", golden->hash);
    for (size_t i = 0; i < golden->totals.count; i++) {
        const golden_total *total = &golden->totals.items[i];
        char number[TEXT_NUMBER_SIZE];
        double value = total->value;
        const char *text = isfinite(value) ? text_from_number(value, number)
                           : isnan(value)  ? "nan"
                           : value > 0     ? "inf"
                                           : "-inf";
        text_print(out, "%s %s %s\n", total->event ? "event" : "metric", total->name, text);
    }
    for (size_t i = 0; i < golden->tracks.count; i++) {
        write_track(out, &golden->tracks.items[i]);
    }
    text_put(out, "\nend\n");
    return text_finish(out);
}

/* ---- Parsing -------------------------------------------------------------------------------- */

typedef struct named_line {
    const char *keyword, *name;
    int32_t line;
} named_line;

typedef struct parser {
    VARVE_LIST(named_line) names;
    varve_memory *memory;
    varve_error *error;
    char *rest;
    int32_t line;
    char *words[MAX_WORDS + 1];
    size_t word_count; /* 0 at the end of the text */
} parser;

static varve_status refuse(const parser *p, const char *expected) {
    varve_error_set(p->error, VARVE_BAD_INPUT, "the golden file is %s: expected %s",
                    p->word_count ? "damaged" : "cut short", expected);
    if (p->error) {
        p->error->line = p->line;
        p->error->column = 1;
    }
    return VARVE_BAD_INPUT;
}

/* Returns the text up to a separator, and moves *rest past that, or to NULL if there is none. */
static char *cut_at(char **rest, const char *separators) {
    char *start = *rest, *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : NULL;
    *end = 0;
    return start;
}

static void next_line(parser *p) {
    p->word_count = 0;
    while (p->word_count == 0 && p->rest) {
        char *line = cut_at(&p->rest, "\n");
        p->line++;
        while (line && p->word_count <= MAX_WORDS) {
            char *word = cut_at(&line, " \t");
            if (word[0]) {
                p->words[p->word_count++] = word;
            }
        }
    }
}

static bool line_is(const parser *p, const char *keyword, size_t word_count) {
    return p->word_count == word_count && strcmp(p->words[0], keyword) == 0;
}

static bool read_count(const char *word, int32_t *count) {
    size_t length = strspn(word, "0123456789");
    if (word[length] || length > 9) {
        return false;
    }
    *count = (int32_t)strtol(word, NULL, 10);
    return true;
}

static bool read_hash(const char *word, uint64_t *hash) {
    *hash = strtoull(word, NULL, 16);
    return strspn(word, "0123456789abcdef") == 16 && !word[16];
}

static varve_status parse_head(parser *p, varve_golden *record) {
    int32_t format = 0;
    next_line(p);
    if (!line_is(p, "varve-golden", 2) || !read_count(p->words[1], &format) || format < 1) {
        return refuse(p, "\"varve-golden 1\"");
    }
    if (format > GOLDEN_FORMAT) {
        return varve_error_set(p->error, VARVE_BAD_INPUT,
                               "the golden file has format %d, and this varve reads up to %d",
                               format, GOLDEN_FORMAT);
    }
    next_line(p);
    if (!line_is(p, "scenario", 2) || !read_hash(p->words[1], &record->scenario)) {
        return refuse(p, "\"scenario HASH\"");
    }
    next_line(p);
    if (!line_is(p, "frames", 2) || !read_count(p->words[1], &record->frames)) {
        return refuse(p, "\"frames COUNT\"");
    }
    next_line(p);
    if (!line_is(p, "hash", 2) || !read_hash(p->words[1], &record->hash)) {
        return refuse(p, "\"hash HASH\"");
    }
    next_line(p);
    return VARVE_OK;
}

static varve_status claim_name(parser *p) {
    named_line entry = {p->words[0], p->words[1], p->line};
    return VARVE_PUSH(p->memory, &p->names, entry) ? VARVE_OK : VARVE_NO_MEMORY;
}

static int by_name(const void *left, const void *right) {
    const named_line *a = left, *b = right;
    int order = strcmp(a->keyword, b->keyword);
    return order ? order : strcmp(a->name, b->name);
}

/* A merge conflict that was resolved by keeping both sides leaves names twice. */
static varve_status refuse_repeats(parser *p) {
    named_line *names = p->names.items;
    if (names) {
        qsort(names, p->names.count, sizeof *names, by_name);
    }
    for (size_t i = 1; i < p->names.count; i++) {
        if (by_name(&names[i - 1], &names[i]) == 0) {
            p->line = names[i].line > names[i - 1].line ? names[i].line : names[i - 1].line;
            return refuse(p, "each name once");
        }
    }
    return VARVE_OK;
}

static varve_status parse_total(parser *p, varve_golden *record) {
    const char *end = NULL;
    golden_total total = {.event = line_is(p, "event", 3),
                          .name = p->words[1],
                          .value = text_to_number(p->words[2], &end)};
    if (*end) {
        return refuse(p, "a number");
    }
    VARVE_TRY(claim_name(p));
    next_line(p);
    return VARVE_PUSH(p->memory, &record->totals, total) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* `frame` is the first that the line may start at, and becomes the one after its last. */
static varve_status parse_digests(parser *p, int32_t last, int32_t *frame, golden_track *track) {
    int32_t first = 0;
    if (p->word_count != 2 || !read_count(p->words[0], &first) || first < *frame ||
        (track->marks.count == 0 && first != 0)) {
        return refuse(p, "a later frame and its digests, starting from frame 0");
    }
    const char *text = p->words[1];
    size_t length = strspn(text, letters);
    if (text[length] || length % DIGEST_LETTERS != 0) {
        return refuse(p, "digests of four letters each");
    }
    for (*frame = first; *text; ++*frame) {
        uint32_t digest = 0;
        for (int i = 0; i < DIGEST_LETTERS; i++) {
            digest = digest << 6 | (uint32_t)(strchr(letters, *text++) - letters);
        }
        if (*frame > last) {
            return refuse(p, "no digest past the last frame");
        }
        if (!golden_mark_frame(p->memory, track, *frame, digest)) {
            return VARVE_NO_MEMORY;
        }
    }
    next_line(p);
    return VARVE_OK;
}

static varve_status parse_track(parser *p, varve_golden *record) {
    golden_track track = {.name = p->words[1]};
    int32_t behaviour = 0, frame = 0;
    if (strcmp(p->words[2], "behaviour") != 0 || !read_count(p->words[3], &behaviour) ||
        strcmp(p->words[4], "chain") != 0 || !read_hash(p->words[5], &track.chain)) {
        return refuse(p, "\"subsystem NAME behaviour VERSION chain HASH\"");
    }
    track.behaviour = (uint32_t)behaviour;
    VARVE_TRY(claim_name(p));
    next_line(p);
    do {
        VARVE_TRY(parse_digests(p, record->frames, &frame, &track));
    } while (p->word_count == 2);
    return VARVE_PUSH(p->memory, &record->tracks, track) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status parse_all(parser *p, varve_golden *record) {
    VARVE_TRY(parse_head(p, record));
    while (line_is(p, "metric", 3) || line_is(p, "event", 3)) {
        VARVE_TRY(parse_total(p, record));
    }
    while (line_is(p, "subsystem", 6)) {
        VARVE_TRY(parse_track(p, record));
    }
    if (!line_is(p, "end", 1)) {
        return refuse(p, "a metric, an event, a subsystem or \"end\"");
    }
    VARVE_TRY(refuse_repeats(p));
    next_line(p);
    return p->word_count == 0 ? VARVE_OK : refuse(p, "nothing after \"end\"");
}

varve_status varve_golden_parse(const void *bytes, size_t size, const char *file,
                                varve_golden **golden, varve_error *error) {
    VARVE_TRY(varve_golden_create(golden, error));
    parser p = {.memory = (*golden)->memory, .error = error};
    varve_status status = text_decode(p.memory, bytes, size, &p.rest, &(size_t){0}, error);
    status = status == VARVE_OK ? parse_all(&p, *golden) : status;
    if (status != VARVE_OK) {
        varve_golden_destroy(*golden);
        *golden = NULL;
    }
    return status == VARVE_NO_MEMORY ? no_memory(error)
                                     : text_blame_file(error, status, file ? file : "");
}

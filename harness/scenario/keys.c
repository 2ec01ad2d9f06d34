/* The tables of a scenario's own keys, and the rules between them. */
#include "scenario/keys.h"

#include <string.h>

#define FRAME .initial = -1, .min = 0, .max = KEYS_MOST_FRAMES
#define SECONDS .unit = "s", .initial = -1, .min = 0, .max = 1e7
#define BOUND .initial = KEYS_NO_BOUND, .min = -1e300, .max = 1e300
#define FREE_TEXT .help = "Free text, for the reader"

static const varve_field record_fields[] = {
    {VARVE_FIELD(keys_record, every), .initial = 30, .min = 1, .max = KEYS_MOST_FRAMES,
     .help = "Frames between recorded states; the first and the last are always recorded"},
    {VARVE_LIST_FIELD(keys_record, only), .min_count = 1, .max_count = 10000,
     .help = "Records only these arrays and events: NAME, OWNER.NAME, or all of an OWNER"},
    {VARVE_LIST_FIELD(keys_record, also), .max_count = 10000,
     .help = "Events that are recorded only on request, such as sediment.fill_changed"},
};
static const varve_table record_table = {VARVE_TABLE(keys_record, record_fields)};

static const varve_field header_fields[] = {
    {VARVE_FIELD_AS("$schema", keys_header, schema), .help = "For editors; Varve ignores it"},
    {VARVE_FIELD(keys_header, version), .initial = KEYS_VERSION, .min = 1, .max = KEYS_VERSION,
     .help = "The version of the scenario format"},
    {VARVE_LIST_FIELD(keys_header, include), .help = "Files to merge in order, with this one last"},
    {VARVE_FIELD(keys_header, name), .help = "The scenario's name; by default the file's stem"},
    {VARVE_FIELD(keys_header, description), FREE_TEXT},
    {VARVE_FIELD(keys_header, frames), FRAME, .help = "How many frames to compute after frame 0"},
    {VARVE_FIELD(keys_header, duration), SECONDS, .help = "The same as a time"},
    {VARVE_FIELD(keys_header, record), .table = &record_table, .help = "What a trace holds"},
    {VARVE_FIELD(keys_header, recorded),
     .help = "Whether the script is a game's play, which may add an id more than once"},
    {VARVE_FIELD(keys_header, host_solids),
     .help = "A file of what that game's own solids answered, which stands in for them"},
};

static bool check_header(const void *record, varve_complaint *complaint) {
    const keys_header *header = record;
    return header->frames < 0 || header->duration < 0 ||
           varve_complain(complaint, &header->duration, "give frames or duration, not both");
}

const varve_table keys_header_table = {VARVE_TABLE(keys_header, header_fields),
                                       .check = check_header};

static const varve_field test_fields[] = {
    {VARVE_FIELD(keys_test, metric), .help = "The metric to test: ID.NAME or SUBSYSTEM.NAME"},
    {VARVE_FIELD(keys_test, event), .help = "The event to count, in place of a metric"},
    {VARVE_FIELD(keys_test, id),
     .help = "Counts only this entity's events, and those whose `other` it is"},
    {VARVE_FIELD(keys_test, frame), FRAME, .help = "The one frame to look at"},
    {VARVE_FIELD(keys_test, from), FRAME, .help = "The first frame to look at"},
    {VARVE_FIELD(keys_test, to), FRAME, .help = "The last frame to look at"},
    {VARVE_FIELD(keys_test, always), .help = "Whether the test must hold in each of the frames"},
    {VARVE_FIELD(keys_test, equals), BOUND, .help = "The value that passes"},
    {VARVE_FIELD(keys_test, tolerance), .min = 0, .max = 1e300,
     .help = "How far from equals it may be"},
    {VARVE_FIELD(keys_test, min), BOUND, .help = "The least value that passes"},
    {VARVE_FIELD(keys_test, max), BOUND, .help = "The greatest value that passes"},
    {VARVE_FIELD(keys_test, description), FREE_TEXT},
};

static bool check_bounds(const keys_test *test, varve_complaint *complaint) {
    if (test->equals == KEYS_NO_BOUND && test->min == KEYS_NO_BOUND && test->max == KEYS_NO_BOUND) {
        return varve_complain(complaint, NULL, "nothing is tested: give equals, min or max");
    }
    if (test->tolerance > 0 && test->equals == KEYS_NO_BOUND) {
        return varve_complain(complaint, &test->tolerance, "a tolerance goes with equals");
    }
    return test->min == KEYS_NO_BOUND || test->min <= test->max ||
           varve_complain(complaint, &test->min, "min is above max, so nothing could pass");
}

static bool check_test(const void *record, varve_complaint *complaint) {
    const keys_test *test = record;
    if (!test->metric == !test->event) {
        return varve_complain(complaint, NULL, "give either a metric or an event");
    }
    if (test->metric && test->id) {
        return varve_complain(complaint, &test->id, "an id goes with an event; write ID.NAME");
    }
    if (test->frame >= 0 && (test->always || test->from >= 0 || test->to >= 0)) {
        return varve_complain(complaint, &test->frame, "frame cannot go with always, from or to");
    }
    if (test->to >= 0 && test->from > test->to) {
        return varve_complain(complaint, &test->from, "from is after to, so no frame is tested");
    }
    return check_bounds(test, complaint);
}

const varve_table keys_test_table = {VARVE_TABLE(keys_test, test_fields), .check = check_test};

static const varve_field upon_fields[] = {
    {VARVE_FIELD(keys_upon, event), .required = true, .help = "The event"},
    {VARVE_FIELD(keys_upon, id), .help = "Only this entity's"},
};
static const varve_table upon_table = {VARVE_TABLE(keys_upon, upon_fields)};

static const varve_field entry_fields[] = {
    {VARVE_FIELD_AS("do", keys_entry, command), .required = true,
     .help = "The command; the entry's other keys are its own"},
    {VARVE_FIELD(keys_entry, frame), FRAME,
     .help = "The frame to run in; 0 if nothing else says when"},
    {VARVE_FIELD(keys_entry, at), SECONDS, .help = "The time to run at, to the nearest frame"},
    {VARVE_FIELD(keys_entry, every), .min = 1, .max = KEYS_MOST_FRAMES,
     .help = "Frames between repeats"},
    {VARVE_FIELD(keys_entry, until), FRAME, .help = "The last frame in which it may run"},
    {VARVE_FIELD(keys_entry, upon), .table = &upon_table,
     .help = "Runs it in the frame after each such event"},
    {VARVE_FIELD(keys_entry, delay), SECONDS, .help = "A wait after when or upon"},
    {VARVE_FIELD(keys_entry, description), FREE_TEXT},
};

const varve_table keys_entry_table = {VARVE_TABLE(keys_entry, entry_fields)};

const varve_field *keys_field(const varve_table *table, const char *key) {
    for (size_t i = 0; table && i < table->field_count; i++) {
        if (strcmp(table->fields[i].name, key) == 0) {
            return &table->fields[i];
        }
    }
    return NULL;
}

/* What the formats share: which arrays and frames to take, and what to call the files. */
#include "export/export.h"
#include "output/console.h"
#include "output/escape.h"
#include "text/text.h"

#include <string.h>

static bool names_array(const char *name, const varve_view *view) {
    const char *array = view->array->name;
    return strcmp(name, array) == 0 || text_is_dotted(name, view->owner, array) ||
           text_is_dotted(name, view->subsystem, array);
}

bool export_names_view(const char *name, const varve_view *view) {
    return names_array(name, view) || strcmp(name, view->owner) == 0 ||
           strcmp(name, view->subsystem) == 0;
}

bool export_takes(const export_filter *filter, const varve_view *view) {
    bool taken = filter->only.count == 0;
    for (size_t i = 0; i < filter->only.count; i++) {
        taken = taken || export_names_view(filter->only.items[i], view);
    }
    for (size_t i = 0; i < filter->hidden.count; i++) {
        taken = taken && !export_names_view(filter->hidden.items[i], view);
    }
    return taken;
}

bool export_asks_for(const export_filter *filter, const varve_view *view) {
    for (size_t i = 0; i < filter->only.count; i++) {
        if (names_array(filter->only.items[i], view)) {
            return true;
        }
    }
    return false;
}

size_t export_part_count(const trace_state *state, size_t first) {
    size_t end = first + 1;
    while (end < state->view_count && state->views[end].array == state->views[first].array) {
        end++;
    }
    return end - first;
}

varve_status export_each_state(export_job *job, export_visitor *visit, void *user,
                               varve_error *error) {
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < job->frames.count && status == VARVE_OK; i++) {
        console_progress("exporting", i, job->frames.count);
        trace_state *state = NULL;
        status = trace_state_open(job->reader, job->frames.items[i], &state, error);
        if (status == VARVE_OK) {
            status = visit(user, state, error);
        }
        trace_state_close(state);
    }
    console_progress("exporting", job->frames.count, job->frames.count);
    return status;
}

const char *export_path(const export_job *job, const char *first, const char *second,
                        const char *third, const char *suffix, char path[EXPORT_PATH_SIZE]) {
    char joined[EXPORT_PATH_SIZE];
    char name[ESCAPE_NAME_SIZE];
    snprintf(joined, sizeof(joined), "%s%s%s%s%s", first, second[0] != '\0' ? "." : "", second,
             third[0] != '\0' ? "." : "", third);
    snprintf(path, EXPORT_PATH_SIZE, "%s/%s%s", job->folder, escape_file_name(joined, name),
             suffix);
    return path;
}

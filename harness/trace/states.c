/* Lays a frame's views out as OWNER/ARRAY or OWNER/ARRAY/PART. What changed is written as it comes;
 * the rest is linked afterwards, by one link for the largest group in which nothing changed. */
#include "trace/states.h"

#include "trace/fields.h"

#include <stdio.h>
#include <string.h>

#define NONE SIZE_MAX

struct trace_node {
    const char *path; /* from the frame's group */
    uint64_t hash;    /* of the path */
    size_t parent;
    size_t children;
    bool is_group;
    bool written;    /* it is in the file anew, not linked */
    varve_view view; /* of an array's group: a part, for the attributes that all of them share */
    trace_copy copy;
};

typedef struct recording {
    trace_states *states;
    trace_tree tree;
    size_t storing; /* the node of the view in hand */
} recording;

/* The slot that has a path, or the empty one where it would go. */
static size_t *find_slot(const trace_tree *tree, const char *path, uint64_t hash) {
    for (uint64_t probe = hash;; probe++) {
        size_t *slot = &tree->slots.items[probe & (tree->slots.count - 1)];
        if (*slot == 0 || strcmp(tree->nodes.items[*slot - 1].path, path) == 0) {
            return slot;
        }
    }
}

static const trace_node *find_last(const recording *frame, const trace_node *node) {
    const trace_tree *last = &frame->states->last;
    size_t slot = last->slots.count > 0 ? *find_slot(last, node->path, node->hash) : 0;
    return slot != 0 ? &last->nodes.items[slot - 1] : NULL;
}

static bool make_room(trace_tree *tree) {
    if (2 * tree->nodes.count < tree->slots.count) {
        return true;
    }
    size_t count = tree->slots.count > 0 ? 4 * tree->slots.count : 64;
    tree->slots.count = 0;
    if (!VARVE_RESIZE(tree->memory, &tree->slots, count)) {
        return false;
    }
    for (size_t i = 0; i < tree->nodes.count; i++) {
        *find_slot(tree, tree->nodes.items[i].path, tree->nodes.items[i].hash) = i + 1;
    }
    return true;
}

/* Finds a group, or adds it or a dataset. NONE on failure. */
static size_t enter(recording *frame, size_t parent, const char *name, bool is_group) {
    trace_tree *tree = &frame->tree;
    const char *above = parent != NONE ? tree->nodes.items[parent].path : "";
    size_t size = strlen(above) + strlen(name) + 2;
    char *path = varve_alloc(tree->memory, size, 1);
    if (path == NULL || !make_room(tree)) {
        return NONE;
    }
    snprintf(path, size, "%s%s%s", above, parent != NONE ? "/" : "", name);
    trace_node node = {.path = path, .parent = parent, .is_group = is_group};
    node.hash = varve_hash(path, strlen(path), 0);
    size_t *slot = find_slot(tree, path, node.hash);
    if (*slot != 0) {
        if (!is_group || !tree->nodes.items[*slot - 1].is_group) {
            trace_file_fail(frame->states->file, VARVE_BROKEN,
                            "%s is published twice: each view of an array needs its own part",
                            path);
            return NONE;
        }
        varve_free(path);
        return *slot - 1;
    }
    if (!VARVE_PUSH(tree->memory, &tree->nodes, node)) {
        return NONE;
    }
    if (parent != NONE) {
        tree->nodes.items[parent].children++;
    }
    *slot = tree->nodes.count;
    return *slot - 1;
}

/* Makes a group and those above it, unless that is done. */
static void write_group(recording *frame, size_t index) {
    if (index == NONE || frame->tree.nodes.items[index].written) {
        return;
    }
    trace_file *file = frame->states->file;
    trace_node *node = &frame->tree.nodes.items[index];
    write_group(frame, node->parent);
    hid_t group = trace_file_group(file, frame->tree.group, node->path);
    if (node->view.array != NULL) {
        trace_file_text(file, group, "unit", node->view.array->unit);
        trace_file_text(file, group, "description", node->view.array->help);
        trace_arrays_describe(file, group, &node->view);
    }
    trace_file_close(file, group);
    node->written = true;
}

static void write_groups_above(void *user) {
    recording *frame = user;
    write_group(frame, frame->tree.nodes.items[frame->storing].parent);
}

static bool record_view(void *user, const varve_view *view) {
    recording *frame = user;
    trace_states *states = frame->states;
    if (!varve_run_records(states->run, view->subsystem, view->owner, view->array->name)) {
        return true;
    }
    bool in_parts = view->part[0] != '\0';
    size_t index = enter(frame, NONE, view->owner, true);
    if (index != NONE) {
        index = enter(frame, index, view->array->name, in_parts);
    }
    if (index != NONE && in_parts) {
        frame->tree.nodes.items[index].view = *view;
        index = enter(frame, index, view->part, false);
    }
    if (index == NONE) {
        return false;
    }
    frame->storing = index;
    trace_node *node = &frame->tree.nodes.items[index];
    const trace_node *last = find_last(frame, node);
    const trace_target target = {
        .path = node->path,
        .group = frame->tree.group,
        .last_group = states->last.group,
        .last = last != NULL && !last->is_group ? &last->copy : NULL,
        .last_stamp = states->last.stamp,
        .memory = frame->tree.memory,
        .prepare = write_groups_above,
        .user = frame,
    };
    node->written = trace_arrays_store(&states->arrays, view, &target, &node->copy);
    return trace_file_ok(states->file);
}

static void link_the_unchanged(recording *frame) {
    trace_file *file = frame->states->file;
    const trace_tree *tree = &frame->tree;
    /* A group that gained a child has been written already, but not one that only lost some. */
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const trace_node *node = &tree->nodes.items[i];
        if (node->is_group && !node->written &&
            find_last(frame, node)->children != node->children) {
            write_group(frame, i);
        }
    }
    for (size_t i = 0; i < tree->nodes.count && trace_file_ok(file); i++) {
        const trace_node *node = &tree->nodes.items[i];
        if (!node->written && (node->parent == NONE || tree->nodes.items[node->parent].written)) {
            trace_file_check(file,
                             H5Lcreate_hard(frame->states->last.group, node->path, tree->group,
                                            node->path, H5P_DEFAULT, H5P_DEFAULT));
        }
    }
}

void trace_states_record_fields(trace_states *states, bool wanted) {
    enum { LARGE_BYTES = 256 << 10 };
    static const varve_array array = {VARVE_ARRAY("fields", VARVE_U8, VARVE_PLAIN),
                                      .help = "The state that the subsystems visit, packed"};
    trace_file *file = states->file;
    int32_t frame = states->last_frame;
    if (!states->has_fields || frame == states->fields_frame || !trace_file_ok(file) ||
        (!wanted && states->fields_size > LARGE_BYTES)) {
        return;
    }
    varve_memory *memory = states->last.memory;
    trace_fields fields = {0};
    varve_error error;
    if (trace_fields_pack(memory, varve_run_world(states->run), true, &fields, &error) !=
        VARVE_OK) {
        trace_file_fail(file, error.status, "%s", error.message);
        return;
    }
    char path[TRACE_STATE_PATH_SIZE], last[TRACE_STATE_PATH_SIZE];
    trace_format_fields(frame, path);
    uint64_t hash = fields.count ? varve_hash(fields.items, fields.count, 0) : 0;
    if (states->fields_frame >= 0 && hash == states->fields_hash) {
        trace_file_check(file,
                         H5Lcreate_hard(file->id, trace_format_fields(states->fields_frame, last),
                                        file->id, path, H5P_DEFAULT, H5P_DEFAULT));
    } else {
        const varve_view view = {.size = sizeof view,
                                 .array = &array,
                                 .subsystem = "",
                                 .rank = 1,
                                 .shape = {fields.count},
                                 .strides = {1},
                                 .data = fields.items};
        trace_arrays_store(&states->arrays, &view,
                           &(trace_target){.path = path, .group = file->id, .memory = memory},
                           &(trace_copy){0});
    }
    states->fields_frame = frame;
    states->fields_size = fields.count;
    states->fields_hash = hash;
    varve_list_free(&fields);
}

void trace_states_open(trace_states *states, trace_file *file, varve_run *run) {
    *states = (trace_states){.file = file, .run = run, .last_frame = -1, .fields_frame = -1};
    trace_arrays_open(&states->arrays, file);
    states->has_fields =
        !varve_value_find(varve_scenario_document(varve_run_scenario(run)), "record.only");
    if (states->has_fields) {
        trace_file_close(file, trace_file_group(file, file->id, "fields"));
    }
}

void trace_states_record(trace_states *states) {
    trace_file *file = states->file;
    int32_t number = varve_run_frame(states->run);
    if (number == states->last_frame || !trace_file_ok(file)) {
        return;
    }
    varve_world *world = varve_run_world(states->run);
    recording frame = {.states = states, .tree.memory = varve_memory_child(file->memory)};
    if (frame.tree.memory == NULL) {
        return;
    }
    char path[TRACE_STATE_PATH_SIZE];
    frame.tree.group = trace_file_group(file, file->id, trace_format_state(number, path));
    frame.tree.stamp = varve_world_context(world)->stamp;
    if (varve_world_views(world, record_view, &frame)) {
        link_the_unchanged(&frame);
    } else if (trace_file_ok(file)) {
        trace_file_fail(file, VARVE_SYSTEM, "cannot read the world's arrays");
    }
    trace_file_close(file, states->last.group);
    varve_memory_destroy(states->last.memory);
    states->last = frame.tree;
    states->last_frame = number;
}

void trace_states_release(trace_states *states) {
    trace_format_close(states->last.group);
    trace_arrays_release(&states->arrays);
    *states = (trace_states){0};
}

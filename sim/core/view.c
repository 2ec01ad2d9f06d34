/* Views of arrays: how subsystems publish them, and how anyone reads them. */
#include "core/sized.h"
#include "core/world.h"
#include "platform/processor.h"

#include <varve/terrain.h>

struct varve_publisher {
    const core_instance *instance;
    varve_view_sink *sink;
    void *user;
    bool going;
    const varve_ivec3 *chunk; /* the only one that is wanted, or NULL */
};

static size_t size_of_view(const varve_view *view) {
    return core_size_or(view, CORE_SIZE_UP_TO(varve_view, reset));
}

/* The view itself, or its copy in `spare` if it is of another size. */
static const varve_view *wide_view(const varve_view *view, varve_view *spare) {
    return view->size == sizeof *view ? view
                                      : core_widen(spare, sizeof *spare, view, size_of_view(view));
}

/* A plugin names the row that it wrote, of which the descriptor may have an upgraded copy. */
static const varve_array *upgraded_array(const varve_subsystem *descriptor,
                                         const varve_array *array) {
    for (size_t i = 0; array->size != sizeof *array && i < descriptor->array_count; i++) {
        if (descriptor->arrays[i].name == array->name) {
            return &descriptor->arrays[i];
        }
    }
    return array;
}

void varve_publish(varve_publisher *publisher, const varve_view *view) {
    if (!publisher->going) {
        return;
    }
    const core_instance *instance = publisher->instance;
    varve_view whole;
    core_widen(&whole, sizeof whole, view, size_of_view(view));
    whole.array = upgraded_array(instance->descriptor, whole.array);
    if (!whole.strides[0] && !whole.strides[1] && !whole.strides[2]) {
        size_t stride = varve_element_size(whole.array->element);
        for (uint32_t axis = whole.rank; axis-- > 0; stride *= whole.shape[axis]) {
            whole.strides[axis] = (ptrdiff_t)stride;
        }
    }
    if (whole.spacing.x == 0 && whole.spacing.y == 0 && whole.spacing.z == 0) {
        whole.spacing = varve_v3(1, 1, 1);
    }
    whole.subsystem = instance->descriptor->name;
    whole.owner = whole.id ? varve_name(&instance->context, whole.id) : whole.subsystem;
    whole.reset = instance->reset_stamp;
    publisher->going = publisher->sink(publisher->user, &whole);
}

bool varve_wanted_chunk(const varve_publisher *publisher, varve_ivec3 *chunk) {
    *chunk = publisher->chunk ? *publisher->chunk : (varve_ivec3){0};
    return publisher->chunk != NULL;
}

static bool run_publisher(varve_publisher publisher) {
    const core_instance *instance = publisher.instance;
    if (instance->created && instance->descriptor->publish) {
        uint64_t mode = platform_float_enter();
        instance->descriptor->publish(instance->state, &publisher);
        platform_float_leave(mode);
    }
    return publisher.going;
}

bool core_publish(const core_instance *instance, varve_view_sink *sink, void *user) {
    return run_publisher((varve_publisher){instance, sink, user, true, NULL});
}

bool varve_world_views(const varve_world *world, varve_view_sink *sink, void *user) {
    bool going = world->failure.status == VARVE_OK;
    CORE_EACH_INSTANCE(instance, world) {
        going = going && core_publish(instance, sink, user);
    }
    return going;
}

typedef struct search {
    const char *owner;
    varve_nearest nearest;
    varve_view *found;
    bool any; /* the owner has some view */
} search;

static bool keep_if_wanted(void *user, const varve_view *view) {
    search *query = user;
    if (strcmp(view->owner, query->owner) != 0) {
        return true;
    }
    query->any = true;
    if (strcmp(view->array->name, query->nearest.wanted) != 0) {
        varve_nearest_offer(&query->nearest, view->array->name);
        return true;
    }
    uint32_t size = query->found->size < sizeof *view ? query->found->size : sizeof *view;
    memcpy(query->found, view, size);
    query->found->size = size;
    return false;
}

static varve_status find_view(const varve_world *world, const char *owner, const char *array,
                              const varve_ivec3 *chunk, varve_view *view, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    const core_entity *entity = core_entity_find(world, varve_id_of(owner));
    if (view->size < offsetof(varve_view, subsystem)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "varve_view.size is not set");
    }
    if (entity == NULL) {
        return varve_world_find(world, VARVE_ALL_ENTITIES, owner, &(size_t){0}, error);
    }
    search query = {owner, {.wanted = array}, view, false};
    if (!run_publisher(
            (varve_publisher){entity->kind->instance, keep_if_wanted, &query, true, chunk})) {
        return VARVE_OK;
    }
    return chunk != NULL && !query.any
               ? varve_error_set(error, VARVE_BAD_INPUT,
                                 "the chunk (%d, %d, %d) is beyond the face", chunk->x, chunk->y,
                                 chunk->z)
               : core_refuse_unknown(NULL, "array", &query.nearest, error);
}

varve_status varve_world_view(const varve_world *world, const char *owner, const char *array,
                              varve_view *view, varve_error *error) {
    return find_view(world, owner, array, NULL, view, error);
}

varve_status varve_world_chunk_view(const varve_world *world, const char *array, varve_ivec3 chunk,
                                    varve_view *view, varve_error *error) {
    return find_view(world, "terrain", array, &chunk, view, error);
}

/* ---- Reading --------------------------------------------------------------------------------- */

size_t varve_view_elements(const varve_view *view) {
    size_t count = 1;
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        count *= view->shape[axis];
    }
    return count;
}

/* Copies with a size that the compiler can see, since a call for each element would be slow. */
static inline void copy_strided(char *out, const char *in, const size_t count[3],
                                const ptrdiff_t strides[3], size_t size) {
    for (size_t i = 0; i < count[0]; i++) {
        for (size_t j = 0; j < count[1]; j++) {
            const char *row = in + (ptrdiff_t)i * strides[0] + (ptrdiff_t)j * strides[1];
            if (strides[2] == (ptrdiff_t)size && count[2] > 4) {
                out = (char *)memcpy(out, row, count[2] * size) + count[2] * size;
                continue;
            }
            for (size_t k = 0; k < count[2]; k++, out += size) {
                memcpy(out, row + (ptrdiff_t)k * strides[2], size);
            }
        }
    }
}

bool varve_view_read(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    static const size_t start[VARVE_MAX_RANK] = {0};
    varve_view spare;
    view = wide_view(view, &spare);
    low = low ? low : start;
    high = high ? high : view->shape;
    size_t count[3] = {1, 1, 1};
    ptrdiff_t strides[3] = {0}, offset = 0;
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        if (low[axis] >= high[axis] || high[axis] > view->shape[axis]) {
            return low[axis] == high[axis];
        }
        count[axis + 3 - view->rank] = high[axis] - low[axis];
        strides[axis + 3 - view->rank] = view->strides[axis];
        offset += (ptrdiff_t)low[axis] * view->strides[axis];
    }
    if (view->data == NULL) {
        uint64_t mode = platform_float_enter();
        bool read = view->read && view->read(view, low, high, out);
        platform_float_leave(mode);
        return read;
    }
    size_t size = varve_element_size(view->array->element);
    for (int pass = 0; pass < 2 && strides[1] == (ptrdiff_t)count[2] * strides[2]; pass++) {
        count[2] *= count[1]; /* rows that follow one another are one row */
        count[1] = count[0];
        strides[1] = strides[0];
        count[0] = 1;
    }
    const char *in = (const char *)view->data + offset;
    if (size == 8) {
        copy_strided(out, in, count, strides, 8);
    } else if (size == 4) {
        copy_strided(out, in, count, strides, 4);
    } else {
        copy_strided(out, in, count, strides, size);
    }
    return true;
}

bool varve_view_changed(const varve_view *view, uint64_t since, size_t low[], size_t high[]) {
    varve_view spare;
    view = wide_view(view, &spare);
    bool tracked = view->stamp != 0 && view->reset <= since;
    if (tracked && view->stamp <= since) {
        return false;
    }
    bool by_block = tracked && view->block_stamps && view->rank == 3;
    size_t blocks[VARVE_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        low[axis] = by_block ? view->shape[axis] : 0;
        high[axis] = by_block ? 0 : view->shape[axis];
        blocks[axis] = (view->shape[axis] + VARVE_BLOCK - 1) / VARVE_BLOCK;
    }
    for (size_t i = 0; by_block && i < blocks[0] * blocks[1] * blocks[2]; i++) {
        if (view->block_stamps[i] <= since) {
            continue;
        }
        size_t at[3] = {i / blocks[2] / blocks[1], i / blocks[2] % blocks[1], i % blocks[2]};
        for (int axis = 0; axis < 3; axis++) {
            size_t first = at[axis] * VARVE_BLOCK, end = first + VARVE_BLOCK;
            end = end < view->shape[axis] ? end : view->shape[axis];
            low[axis] = first < low[axis] ? first : low[axis];
            high[axis] = end > high[axis] ? end : high[axis];
        }
    }
    return !by_block || high[0] > 0;
}

varve_vec3 varve_view_place(const varve_view *view, varve_vec3 point) {
    point = varve_mul(point, view->spacing);
    if (view->rotation.x != 0 || view->rotation.y != 0 || view->rotation.z != 0) {
        varve_axes axes = varve_rotation(view->rotation);
        point = varve_rotate(&axes, point);
    }
    return varve_add(view->origin, point);
}

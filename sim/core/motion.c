/* What moves by a path, or follows a mover. */
#include "core/world.h"

enum { LONG_GAP = 64 };

#define KEY_TIME                                                                                   \
    VARVE_FIELD(varve_path_key, at), .required = true, .unit = "s", .min = 0, .max = 1e7,          \
                                     .help = "When the key is reached"
#define KEY_POSITION                                                                               \
    VARVE_FIELD(varve_path_key, position), .required = true, VARVE_POSITION,                       \
                                           .help = "Where it is then"
#define KEY_DIRECTION                                                                              \
    VARVE_FIELD(varve_path_key, direction), VARVE_DIRECTION, .help = "Where it points then"

static const varve_field key_fields[] = {{KEY_TIME}, {KEY_POSITION}, {KEY_DIRECTION}};
static const varve_field planar_key_fields[] = {
    {KEY_TIME}, {KEY_POSITION, .planar = true}, {KEY_DIRECTION, .planar = true}};

const varve_table varve_path_key_table = {VARVE_TABLE(varve_path_key, key_fields)};
const varve_table varve_planar_key_table = {VARVE_TABLE(varve_path_key, planar_key_fields)};

bool varve_motion_check(const varve_motion *motion, varve_complaint *complaint) {
    for (size_t i = 1; i < motion->path.count; i++) {
        const varve_path_key *key = &motion->path.items[i];
        if (key->at < key[-1].at) {
            return varve_complain(complaint, &key->at, "the keys of a path must be in time order");
        }
    }
    return true;
}

/* paths.keys is the last counter. The host, which has no descriptor, is not counted. */
static void count_keys(const core_instance *instance, size_t keys) {
    if (instance->descriptor != NULL) {
        instance->world->counters.items[instance->world->counters.count - 1].value += keys;
    }
}

/* How many keys have been reached. */
static size_t keys_reached(const varve_motion *motion, double time) {
    size_t low = 0, high = motion->path.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (motion->path.items[middle].at <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The path between a key that is reached and one that is not, of which one may be missing. */
static varve_path_key between(const varve_path_key *before, const varve_path_key *after,
                              double time) {
    if (before == NULL || after == NULL) {
        return before ? *before : *after;
    }
    double t = (time - before->at) / (after->at - before->at);
    varve_vec3 direction = varve_lerp(before->direction, after->direction, t);
    return (varve_path_key){time, varve_lerp(before->position, after->position, t),
                            varve_dot(direction, direction) > 0 ? direction : before->direction};
}

static bool has_direction(const varve_path_key *key) {
    return varve_dot(key->direction, key->direction) > 0;
}

static bool is_still_true(const core_key_gap *gap, const varve_motion *motion, size_t reached) {
    const varve_path_key *keys = motion->path.items;
    return gap->count == motion->path.count && gap->low <= reached && reached <= gap->high &&
           (gap->low == 0 || has_direction(&keys[gap->low - 1])) &&
           (gap->high == gap->count || has_direction(&keys[gap->high]));
}

/* The run of keys with no direction around those reached. A long one is remembered, since finding
 * it in every frame would cost the square of the path's length. */
static core_key_gap find_gap(core_instance *instance, const varve_motion *motion, size_t reached) {
    const varve_path_key *keys = motion->path.items;
    size_t known = hash_map_find(&instance->gap_of_path, (uintptr_t)keys);
    if (known != HASH_MAP_ABSENT && is_still_true(&instance->gaps.items[known], motion, reached)) {
        return instance->gaps.items[known];
    }
    core_key_gap gap = {reached, reached, motion->path.count};
    while (gap.low > 0 && !has_direction(&keys[gap.low - 1])) {
        gap.low--;
    }
    while (gap.high < gap.count && !has_direction(&keys[gap.high])) {
        gap.high++;
    }
    count_keys(instance, gap.high - gap.low);
    varve_memory *memory = instance->context.memory;
    if (known != HASH_MAP_ABSENT) {
        instance->gaps.items[known] = gap;
    } else if (instance->descriptor && gap.high - gap.low > LONG_GAP &&
               VARVE_PUSH(memory, &instance->gaps, gap)) {
        hash_map_put(memory, &instance->gap_of_path, (uintptr_t)keys, instance->gaps.count - 1);
    }
    return gap;
}

void core_forget_paths(core_instance *instance) {
    hash_map_clear(&instance->gap_of_path);
    instance->gaps.count = 0;
}

static varve_vec3 follow_path(varve_context *context, const varve_motion *motion,
                              varve_vec3 *direction) {
    const varve_path_key *keys = motion->path.items;
    double time = context->time;
    size_t count = motion->path.count, next = keys_reached(motion, time);
    varve_vec3 position =
        between(next ? &keys[next - 1] : NULL, next < count ? &keys[next] : NULL, time).position;
    count_keys(core_instance_of(context), 1);
    if (direction == NULL) {
        return position;
    }
    core_key_gap gap = find_gap(core_instance_of(context), motion, next);
    size_t low = gap.low, high = gap.high;
    if (low > 0 || high < count) {
        *direction =
            between(low ? &keys[low - 1] : NULL, high < count ? &keys[high] : NULL, time).direction;
    }
    return position;
}

bool varve_locate(varve_context *context, const varve_motion *motion, varve_vec3 *position,
                  varve_vec3 *direction) {
    const varve_mover *leader = motion->follow ? varve_mover_find(context, motion->follow) : NULL;
    if (motion->follow && leader == NULL) {
        return false;
    }
    varve_vec3 own =
        motion->path.count ? follow_path(context, motion, direction) : motion->position;
    *position = leader ? varve_add(leader->shape.centre, own) : own;
    if (motion->on_ground) {
        position->y = own.y + varve_ground(context, position->x, position->z);
    }
    return true;
}

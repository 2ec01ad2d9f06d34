/* The broad phase. It wakes the sleepers that are touched, and splits the awake bodies into
 * islands that cannot reach one another in this frame. An island is stepped by itself: it stays in
 * the processor's cache, and gets as many passes as it needs and not as the worst one does. */
#include "containers/union_find.h"
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* The most movers on a subtree of the tree, and how many times as wide as one body a search may be.
 */
enum { SUBTREE = 32, WIDEST_SEARCH = 8 };

bool physics_resize_broad_phase(physics_broad_phase *broad, varve_memory *memory, size_t movers) {
    return VARVE_RESERVE(memory, &broad->awake, movers) &&
           VARVE_RESERVE(memory, &broad->found, movers) &&
           VARVE_RESERVE(memory, &broad->members, movers) &&
           VARVE_RESERVE(memory, &broad->parents, movers) &&
           VARVE_RESIZE(memory, &broad->nodes, movers);
}

static void enqueue(physics_state *physics, uint32_t item) {
    physics->broad.nodes.items[item] = (physics_graph_node){.awake = true, .next = PHYSICS_NONE};
    physics->broad.parents.items[item] = item;
    physics->broad.awake.items[physics->broad.awake.count++] = item;
}

static void wake_if_touched(physics_state *physics, const physics_mover *mover, uint32_t item) {
    physics_mover *body = &physics->movers.items[item];
    if (body->status == PHYSICS_ASLEEP && !physics_ignore_each_other(mover, body) &&
        (body->rigid != NULL ? rigid_comes_near(physics->context, mover, body)
                             : physics_in_contact(mover, body))) {
        physics_wake(physics, body);
        enqueue(physics, item);
    }
}

/* An actor that stands still lets the bodies against it sleep. */
static void wake_around(physics_state *physics, const physics_mover *mover) {
    const physics_actor *actor = mover->actor;
    if (varve_length(actor->walk) == 0 && actor->drift.x == 0 && actor->drift.y <= 0 &&
        actor->drift.z == 0 &&
        varve_length(actor->pace) * physics->context->dt <= 2 * mover->slop) {
        return;
    }
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&physics->mover_tree, &mover->reach, &cursor)) != BVH_NONE) {
        wake_if_touched(physics, mover, item);
    }
}

static uint32_t drop_ignored(const physics_state *physics, uint32_t body, uint32_t *neighbours,
                             uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        neighbours[kept] = neighbours[i];
        kept += !physics_ignore_each_other(&physics->movers.items[body],
                                           &physics->movers.items[neighbours[i]]);
    }
    return kept;
}

static void wake_by_joints(physics_state *physics, const physics_mover *mover) {
    for (size_t i = 0; i < mover->rigid->joints.count; i++) {
        physics_mover *partner = rigid_partner_of(physics, mover, i);
        if (partner != NULL && partner->status == PHYSICS_ASLEEP) {
            physics_wake(physics, partner);
            enqueue(physics, physics_index_of(physics, partner));
        }
    }
}

/* Lists the movers that a body can reach, out of the candidates in `found`. */
static varve_status find_neighbours(physics_state *physics, uint32_t body) {
    const bvh *tree = &physics->mover_tree;
    physics_graph_node *graph = physics->broad.nodes.items;
    size_t first = physics->broad.neighbours.count;
    if (!VARVE_RESERVE(physics->context->memory, &physics->broad.neighbours,
                       first + physics->broad.found.count)) {
        return VARVE_NO_MEMORY;
    }
    uint32_t *neighbours = physics->broad.neighbours.items + first, count = 0;
    varve_bounds reach = *bvh_box(tree, body);
    for (size_t i = 0; i < physics->broad.found.count; i++) {
        uint32_t item = neighbours[count] = physics->broad.found.items[i].value;
        count += (uint32_t)(item != body) & !bounds_apart(bvh_box(tree, item), &reach);
    }
    if (physics->has_layers) {
        count = drop_ignored(physics, body, neighbours, count);
    }
    physics->broad.neighbours.count += count;
    graph[body].listed = true;
    graph[body].first = first;
    graph[body].count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!graph[neighbours[i]].awake) {
            wake_if_touched(physics, &physics->movers.items[body], neighbours[i]);
        } else if (graph[neighbours[i]].listed) {
            union_find_join(physics->broad.parents.items, body,
                            neighbours[i]); /* a pair is joined by the later of the two */
        }
    }
    return VARVE_OK;
}

static double span_of(varve_bounds box) {
    varve_vec3 size = varve_sub(box.high, box.low);
    return size.x + size.y + size.z;
}

/* The bodies on a subtree of the tree share one search of it, unless they have flown apart. What it
 * finds is put in order, so that the shape of the tree does not show. */
static varve_status search_subtree(physics_state *physics, uint32_t body) {
    const bvh *tree = &physics->mover_tree;
    const bvh_node *nodes = tree->nodes.items;
    const bvh_link *links = tree->links.items;
    uint32_t root = tree->leaves.items[body];
    while (links[root].parent != BVH_NONE && nodes[links[root].parent].count <= SUBTREE) {
        root = links[root].parent;
    }
    uint32_t bodies[SUBTREE], count = 0;
    varve_bounds reach = *bvh_box(tree, body);
    double widest = WIDEST_SEARCH * span_of(reach);
    for (uint32_t at = root; at != nodes[root].after;
         at = bvh_is_leaf(&nodes[at]) ? nodes[at].after : nodes[at].child) {
        uint32_t item = nodes[at].first;
        if (bvh_is_leaf(&nodes[at]) && physics->broad.nodes.items[item].awake &&
            !physics->broad.nodes.items[item].listed &&
            (item == body || span_of(varve_bounds_union(reach, nodes[at].box)) <= widest)) {
            assert(count < SUBTREE);
            bodies[count++] = item;
            reach = varve_bounds_union(reach, nodes[at].box);
        }
    }
    physics->broad.found.count = 0;
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(tree, &reach, &cursor)) != BVH_NONE) {
        physics->broad.found.items[physics->broad.found.count++] = (sort_item){.value = item};
    }
    sort_items(physics->broad.found.items, physics->broad.found.count);
    for (uint32_t i = 0; i < count; i++) {
        VARVE_TRY(find_neighbours(physics, bodies[i]));
    }
    return VARVE_OK;
}

varve_status physics_find_islands(physics_state *physics) {
    physics->broad.awake.count = physics->broad.neighbours.count = 0;
    PHYSICS_EACH(item, physics, PHYSICS_TO_STEP) {
        enqueue(physics, item);
    }
    PHYSICS_EACH(item, physics, PHYSICS_TO_WALK) {
        wake_around(physics, &physics->movers.items[item]);
    }
    /* The queue grows as sleepers are touched, until whole piles are awake. */
    for (size_t i = 0; i < physics->broad.awake.count; i++) {
        if (physics->joints.list.count > 0) {
            wake_by_joints(physics, &physics->movers.items[physics->broad.awake.items[i]]);
        }
        if (!physics->broad.nodes.items[physics->broad.awake.items[i]].listed) {
            VARVE_TRY(search_subtree(physics, physics->broad.awake.items[i]));
        }
    }
    physics_graph_node *graph = physics->broad.nodes.items;
    for (size_t i = 0; i < physics->broad.awake.count; i++) {
        uint32_t item = physics->broad.awake.items[i],
                 root = union_find_root(physics->broad.parents.items, item);
        if (root != item) {
            graph[item].next = graph[root].next;
            graph[root].next = item;
        }
    }
    return VARVE_OK;
}

/* A depth-first topological sort: appends a body to the island, after all of its neighbours that
 * are lower, and theirs. */
static void list_from_below(physics_state *physics, uint32_t top) {
    physics_graph_node *graph = physics->broad.nodes.items;
    sort_item *stack = physics->broad.found.items;
    size_t depth = 0;
    stack[depth++] = (sort_item){graph[top].height, top};
    graph[top].awake = false;
    while (depth > 0) {
        physics_graph_node *node = &graph[stack[depth - 1].value];
        if (node->seen == node->count) {
            physics->island.items[physics->island.count++] = stack[--depth].value;
            continue;
        }
        uint32_t item = physics->broad.neighbours.items[node->first + node->seen++];
        sort_item other = {graph[item].height, item};
        if (graph[item].awake && sort_precedes(other, stack[depth - 1])) {
            graph[item].awake = false;
            stack[depth++] = other;
        }
    }
}

/* A body comes after
 * those below it, so that weight passes down a stack in one pass. Otherwise the list crosses the
 * pile from one side to the other, so that neighbours are in the cache together. */
bool physics_take_island(physics_state *physics, uint32_t first) {
    physics_graph_node *graph = physics->broad.nodes.items;
    if (!graph[first].awake) {
        return false;
    }
    physics->island.count = 0;
    size_t count = 0;
    for (uint32_t item = first; item != PHYSICS_NONE; item = graph[item].next) {
        varve_vec3 centre = physics->movers.items[item].shape.centre;
        graph[item].height = sort_key_of(-varve_dot(centre, physics->context->gravity));
        physics->broad.members.items[count++] = (sort_item){sort_key_of(centre.x + centre.z), item};
    }
    sort_items(physics->broad.members.items, count);
    for (size_t i = 0; i < count; i++) {
        if (graph[physics->broad.members.items[i].value].awake) {
            list_from_below(physics, physics->broad.members.items[i].value);
        }
    }
    assert(physics->island.count == count);
    return true;
}

void physics_take_all_awake(physics_state *physics) {
    physics->island.count = 0;
    PHYSICS_EACH(item, physics, PHYSICS_TO_STEP) {
        assert(physics->broad.nodes.items[item].listed);
        physics->broad.nodes.items[item].awake = false;
        physics->island.items[physics->island.count++] = item;
    }
}

/* The broad phase. It wakes the sleepers that are touched, and splits the awake bodies into
 * islands that cannot reach one another in this frame. An island is stepped by itself: it stays in
 * the processor's cache, and gets as many passes as it needs and not as the worst one does. */
#include "containers/union_find.h"
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"
#include "physics/runs.h"
#include "platform/bits.h"

/* The most movers on a subtree of the tree, and how many times as wide as one body a search may be.
 */
enum { SUBTREE = 32, WIDEST_SEARCH = 8 };
enum { FEWEST_TO_SHARE = 128, BODIES_PER_TASK = 32, BODIES_PER_SIEVE = 6, FEW_NEIGHBOURS = 32 };

bool physics_resize_broad_phase(physics_broad_phase *broad, varve_memory *memory, size_t movers) {
    return VARVE_RESERVE(memory, &broad->awake, movers) &&
           VARVE_RESERVE(memory, &broad->subtrees, movers) &&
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
        physics->broad.nodes.items[item].woken = true;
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

static double span_of(varve_bounds box) {
    varve_vec3 size = varve_sub(box.high, box.low);
    return size.x + size.y + size.z;
}

/* Keeps those of some nodes that touch a box, and counts them. A word of answers is
 * gathered first, since a store whose place hangs on each test would hold up the loads after it. */
static uint32_t sieve(const bvh_node *nodes, const uint32_t *places, size_t count, varve_bounds box,
                      uint32_t *kept) {
    uint32_t kept_count = 0;
    for (size_t first = 0; first < count; first += 32) {
        uint32_t touching = 0;
        for (size_t i = count - first < 32 ? count : first + 32; i-- > first;) {
            touching = 2 * touching + !bounds_apart(&nodes[places[i]].box, &box);
        }
        for (; touching != 0; touching &= touching - 1) {
            kept[kept_count++] = places[first + (size_t)bits_lowest32(touching)];
        }
    }
    return kept_count;
}

/* Copies distinct numbers in order. For a few, to count those below each takes no branch. */
static void copy_in_order(const uint32_t *from, uint32_t count, sort_item *room, uint32_t *to) {
    if (count > FEW_NEIGHBOURS) {
        for (uint32_t i = 0; i < count; i++) {
            room[i] = (sort_item){.value = from[i]};
        }
        sort_items(room, count);
        for (uint32_t i = 0; i < count; i++) {
            to[i] = room[i].value;
        }
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t below = 0;
        for (uint32_t j = 0; j < count; j++) {
            below += from[j] < from[i];
        }
        to[below] = from[i];
    }
}

/* For a few bodies that are next to each other in the tree. What their group has found is first
 * sieved by the box around them all. Neighbours are put in order, so that the shape of the tree
 * does not show. */
static void list_neighbours(const physics_state *physics, physics_search *search,
                            physics_search_scratch *scratch, const bvh_node *const *leaves,
                            uint32_t leaf_count) {
    varve_bounds around = bounds_empty();
    for (uint32_t i = 0; i < leaf_count; i++) {
        around = varve_bounds_union(around, leaves[i]->box);
    }
    const bvh_node *nodes = physics->mover_tree.nodes.items;
    uint32_t *sieved = scratch->sieved.items;
    uint32_t left = sieve(nodes, scratch->found.items, scratch->found.count, around, sieved);
    for (const bvh_node *const *leaf = leaves; leaf < leaves + leaf_count; leaf++) {
        uint32_t body = (*leaf)->first, *others = sieved + left, count = 0;
        uint32_t touching = sieve(nodes, sieved, left, (*leaf)->box, others);
        for (uint32_t i = 0; i < touching; i++) {
            uint32_t item = others[count] = nodes[others[i]].first;
            search->all_awake &= (physics->marks.items[item] & PHYSICS_TO_STEP) != 0;
            count += item != body;
        }
        count = physics->has_layers ? drop_ignored(physics, body, others, count) : count;
        copy_in_order(others, count, scratch->order.items,
                      search->neighbours.items + search->neighbours.count);
        search->bodies.items[search->bodies.count++] = (physics_listed){body, count};
        search->neighbours.count += count;
    }
}

/* A walk by levels, in which no load waits for another and no branch hangs on a box. */
static bool find_leaves(const bvh *tree, varve_memory *memory, const varve_bounds *box,
                        physics_search_scratch *scratch) {
    const bvh_node *nodes = tree->nodes.items;
    scratch->found.count = scratch->branches.count = 0;
    if (bvh_is_leaf(nodes)) {
        return VARVE_PUSH(memory, &scratch->found, 0);
    }
    bool room = VARVE_PUSH(memory, &scratch->branches, nodes->child);
    for (size_t next = 0; room && next < scratch->branches.count;) {
        size_t end = scratch->branches.count, branches = end, found = scratch->found.count;
        room = VARVE_RESERVE(memory, &scratch->branches, branches + 2 * (end - next)) &&
               VARVE_RESERVE(memory, &scratch->found, found + 2 * (end - next));
        for (; room && next < end; next++) {
            uint32_t at = scratch->branches.items[next];
            for (int child = 0; child < 2; child++, at = nodes[at].after) {
                bool touches = !bounds_apart(&nodes[at].box, box), leaf = bvh_is_leaf(&nodes[at]);
                scratch->found.items[found] = at;
                scratch->branches.items[branches] = nodes[at].child;
                found += touches & leaf;
                branches += touches & !leaf;
            }
        }
        scratch->branches.count = branches;
        scratch->found.count = found;
    }
    return room;
}

/* Bodies that share one search. */
typedef struct search_group {
    varve_bounds reach;
    uint32_t count;
    const bvh_node *leaves[SUBTREE];
} search_group;

/* False if memory has run out. */
static bool search_for_group(const physics_state *physics, physics_search *search,
                             physics_search_scratch *scratch, const search_group *group) {
    varve_memory *memory = physics->context->memory;
    const bvh *tree = &physics->mover_tree;
    if (!find_leaves(tree, memory, &group->reach, scratch)) {
        return false;
    }
    size_t found = scratch->found.count;
    if (!VARVE_RESERVE(memory, &scratch->order, found) ||
        !VARVE_RESERVE(memory, &scratch->sieved, 2 * found) ||
        !VARVE_RESERVE(memory, &search->bodies, search->bodies.count + group->count) ||
        !VARVE_RESERVE(memory, &search->neighbours,
                       search->neighbours.count + found * group->count)) {
        return false;
    }
    for (uint32_t done = 0; done < group->count; done += BODIES_PER_SIEVE) {
        uint32_t left = group->count - done;
        list_neighbours(physics, search, scratch, &group->leaves[done],
                        left < BODIES_PER_SIEVE ? left : BODIES_PER_SIEVE);
    }
    return true;
}

/* The bodies on a subtree share one search of the tree, unless they have flown apart. */
static bool search_subtree(const physics_state *physics, physics_search *search,
                           physics_search_scratch *scratch, uint32_t root) {
    const bvh_node *nodes = physics->mover_tree.nodes.items, *leaves[SUBTREE];
    const physics_graph_node *graph = physics->broad.nodes.items;
    uint32_t count = 0;
    for (uint32_t at = root; at != nodes[root].after;
         at = bvh_is_leaf(&nodes[at]) ? nodes[at].after : nodes[at].child) {
        if (bvh_is_leaf(&nodes[at]) && graph[nodes[at].first].awake &&
            !graph[nodes[at].first].listed) {
            leaves[count++] = &nodes[at];
        }
    }
    while (count > 0) {
        search_group group = {leaves[0]->box, 1, {leaves[0]}};
        double widest = WIDEST_SEARCH * span_of(group.reach);
        uint32_t left = 0;
        for (uint32_t i = 1; i < count; i++) {
            varve_bounds wider = varve_bounds_union(group.reach, leaves[i]->box);
            if (span_of(wider) <= widest) {
                group.reach = wider;
                group.leaves[group.count++] = leaves[i];
            } else {
                leaves[left++] = leaves[i];
            }
        }
        if (!search_for_group(physics, search, scratch, &group)) {
            return false;
        }
        count = left;
    }
    return true;
}

/* Until the tree is edited, a subtree's nodes lie together. */
static ALWAYS_INLINE void fetch_subtree(const bvh *tree, uint32_t root) {
    for (size_t at = root; at < root + 2 * SUBTREE && at < tree->nodes.count; at++) {
        PREFETCH(&tree->nodes.items[at]);
    }
}

static void run_search(void *user, size_t index, uint32_t worker) {
    const physics_state *physics = user;
    physics_search search = physics->broad.searches.items[index]; /* shares no cache line */
    search.bodies.count = search.neighbours.count = 0;
    search.all_awake = true;
    const sort_item *roots = physics->broad.subtrees.items;
    for (size_t i = search.first; i < search.end; i++) {
        if (i + 1 < physics->broad.subtrees.count) {
            fetch_subtree(&physics->mover_tree, roots[i + 1].value);
        }
        if (!search_subtree(physics, &search, &physics->broad.scratch.items[worker],
                            roots[i].value)) {
            break;
        }
    }
    physics->broad.searches.items[index] = search;
}

/* Wakes the neighbours that a body touches, and joins it to the islands of the rest. */
static void meet_neighbours(physics_state *physics, uint32_t body) {
    physics_broad_phase *broad = &physics->broad;
    const physics_graph_node *node = &broad->nodes.items[body];
    for (size_t i = node->first; i < node->first + node->count; i++) {
        uint32_t other = broad->neighbours.items[i];
        if (!broad->nodes.items[other].awake) {
            wake_if_touched(physics, &physics->movers.items[body], other);
        } else if (physics->sliding != NULL && (other < body || node->woken)) {
            /* Both list the pair, but the other may have done so while this one slept. */
            union_find_join(broad->parents.items, body, other);
        }
    }
}

static varve_status take_neighbours(physics_state *physics, const physics_search *search) {
    physics_broad_phase *broad = &physics->broad;
    size_t first = broad->neighbours.count, count = search->neighbours.count;
    if (!VARVE_RESERVE(physics->context->memory, &broad->neighbours, first + count)) {
        return VARVE_NO_MEMORY;
    }
    if (count > 0) {
        memcpy(&broad->neighbours.items[first], search->neighbours.items, count * sizeof(uint32_t));
    }
    broad->neighbours.count += count;
    for (size_t i = 0; i < search->bodies.count; i++) {
        physics_graph_node *node = &broad->nodes.items[search->bodies.items[i].body];
        node->listed = true;
        node->first = first;
        node->count = search->bodies.items[i].count;
        first += node->count;
        if (physics->sliding != NULL || !search->all_awake) {
            meet_neighbours(physics, search->bodies.items[i].body);
        }
    }
    return VARVE_OK;
}

static void list_all_subtrees(physics_state *physics) {
    const bvh *tree = &physics->mover_tree;
    physics_broad_phase *broad = &physics->broad;
    broad->subtrees.count = 0;
    for (uint32_t at = 0; at < tree->nodes.count;) {
        const bvh_node *node = &tree->nodes.items[at];
        if (node->count <= SUBTREE) {
            broad->subtrees.items[broad->subtrees.count++].value = at;
        }
        at = node->count <= SUBTREE ? node->after : node->child;
    }
}

/* Only those that have one of the awake bodies from `first` on. */
static void list_some_subtrees(physics_state *physics, size_t first) {
    const bvh *tree = &physics->mover_tree;
    const bvh_link *links = tree->links.items;
    physics_broad_phase *broad = &physics->broad;
    sort_item *roots = broad->subtrees.items;
    size_t count = broad->awake.count - first;
    for (size_t i = 0; i < count; i++) {
        uint32_t root = tree->leaves.items[broad->awake.items[first + i]];
        while (links[root].parent != BVH_NONE &&
               tree->nodes.items[links[root].parent].count <= SUBTREE) {
            root = links[root].parent;
        }
        roots[i] = (sort_item){.value = root};
    }
    sort_items(roots, count);
    broad->subtrees.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || roots[i].value != roots[i + 1].value) {
            roots[broad->subtrees.count++] = roots[i];
        }
    }
}

/* Lists the neighbours of the awake bodies from one on. */
static varve_status search_from(physics_state *physics, size_t first) {
    physics_broad_phase *broad = &physics->broad;
    varve_memory *memory = physics->context->memory;
    for (size_t i = first; i < broad->awake.count && physics->joints.list.count > 0; i++) {
        wake_by_joints(physics, &physics->movers.items[broad->awake.items[i]]);
    }
    if (broad->awake.count - first > physics->movers.count / 8) {
        list_all_subtrees(physics);
    } else {
        list_some_subtrees(physics, first);
    }
    size_t count = broad->awake.count - first;
    size_t tasks = count < FEWEST_TO_SHARE ? 1 : count / BODIES_PER_TASK;
    tasks = tasks < broad->subtrees.count ? tasks : broad->subtrees.count;
    if (!VARVE_RESIZE(memory, &broad->scratch, physics->context->workers) ||
        (tasks > broad->searches.count && !VARVE_RESIZE(memory, &broad->searches, tasks))) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < tasks; i++) {
        broad->searches.items[i].first = (size_t)((uint64_t)broad->subtrees.count * i / tasks);
        broad->searches.items[i].end = (size_t)((uint64_t)broad->subtrees.count * (i + 1) / tasks);
    }
    physics_parallel_runs(physics->context, tasks, run_search, physics);
    if (varve_memory_failed(memory)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < tasks; i++) {
        VARVE_TRY(take_neighbours(physics, &broad->searches.items[i]));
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
    for (size_t first = 0; first < physics->broad.awake.count;) {
        size_t known = physics->broad.awake.count;
        VARVE_TRY(search_from(physics, first));
        first = known;
    }
    physics_graph_node *graph = physics->broad.nodes.items;
    for (size_t i = 0; i < physics->broad.awake.count && physics->sliding != NULL; i++) {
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
    if (graph[first].next == PHYSICS_NONE) {
        graph[first].awake = false;
        physics->island.items[physics->island.count++] = first;
        return true;
    }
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

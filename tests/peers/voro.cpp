/* A box cut into Voronoi cells on one thread, against voro++. Both sides start from the sites and
 * end with every cell's vertices, faces, neighbours, face areas and volume in memory. Varve's time
 * is the whole of varve_world_start, so it also triangulates the cells, links them and builds the
 * tree that rays use. voro++ is timed a second time for its cells' volumes alone. */
#include <varve/varve.h>

#include <voro++/voro++.hh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

namespace {

struct result {
    double ms = 0;
    std::vector<double> volumes;
    size_t links = 0;
};

struct mesh {
    std::vector<double> vertices, areas;
    std::vector<int> faces, neighbours;
};

double now_ms() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

result cut_with_varve(const std::vector<varve_vec3> &sites) {
    varve_value *description = varve_value_create(nullptr);
    varve_value *rock = varve_set_kind(description, "rocks.formations[0]", VARVE_OBJECT);
    const double no_pieces[] = {0, 0};
    varve_set_text(rock, "id", "rock");
    varve_set_vector(rock, "size", 1, 1, 1);
    varve_set_numbers(rock, "pieces", no_pieces, 2);
    for (varve_vec3 site : sites) {
        varve_set_vector(rock, "sites[]", site.x, site.y, site.z);
    }
    varve_options options{};
    options.size = sizeof options;
    options.threads = 1;
    varve_world *world = nullptr;
    varve_error error;
    varve_view volumes{}, links{};
    volumes.size = links.size = sizeof(varve_view);

    result found;
    varve_status status = varve_world_create(description, &options, &world, &error);
    double start = now_ms();
    status = status ? status : varve_world_start(world, &error);
    found.ms = now_ms() - start;
    if (status || varve_world_view(world, "rock", "shard_volume", &volumes, &error) ||
        varve_world_view(world, "rock", "link_area", &links, &error)) {
        std::fprintf(stderr, "%s\n", error.message);
        std::exit(2);
    }
    found.volumes.resize(volumes.shape[0]);
    varve_view_read(&volumes, nullptr, nullptr, found.volumes.data());
    found.links = links.shape[0];
    varve_world_destroy(world);
    varve_value_destroy(description);
    return found;
}

void keep(voro::voronoicell &, varve_vec3, mesh &) {
}

void keep(voro::voronoicell_neighbor &cell, varve_vec3 site, mesh &kept) {
    cell.vertices(site.x, site.y, site.z, kept.vertices);
    cell.face_vertices(kept.faces);
    cell.face_areas(kept.areas);
    cell.neighbors(kept.neighbours);
}

template <typename cell_type> result cut_with_voro(const std::vector<varve_vec3> &sites) {
    result found;
    double start = now_ms();
    int blocks = static_cast<int>(
        std::cbrt(static_cast<double>(sites.size()) / voro::optimal_particles) + 1);
    voro::container box(-0.5, 0.5, -0.5, 0.5, -0.5, 0.5, blocks, blocks, blocks, false, false,
                        false, 8);
    for (size_t i = 0; i < sites.size(); i++) {
        box.put(static_cast<int>(i), sites[i].x, sites[i].y, sites[i].z);
    }
    found.volumes.resize(sites.size());
    std::vector<mesh> meshes(sites.size());
    cell_type cell;
    voro::c_loop_all loop(box);
    for (bool more = loop.start(); more; more = loop.inc()) {
        size_t index = static_cast<size_t>(loop.pid());
        box.compute_cell(cell, loop);
        found.volumes[index] = cell.volume();
        keep(cell, sites[index], meshes[index]);
    }
    found.ms = now_ms() - start;
    for (size_t i = 0; i < meshes.size(); i++) {
        for (size_t k = 0; k < meshes[i].areas.size(); k++) {
            found.links +=
                meshes[i].neighbours[k] > static_cast<int>(i) && meshes[i].areas[k] > 3e-9;
        }
    }
    return found;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

bool compare(size_t count, uint64_t rounds) {
    std::vector<double> ours, theirs, bare;
    double worst = 0;
    bool agree = true;
    for (uint64_t round = 0; round < rounds; round++) {
        std::vector<varve_vec3> sites;
        for (uint64_t i = 0; i < count; i++) {
            uint64_t stream = varve_mix(round, i);
            sites.push_back({varve_random_unit(stream, 0) - 0.5, varve_random_unit(stream, 1) - 0.5,
                             varve_random_unit(stream, 2) - 0.5});
        }
        result a = cut_with_varve(sites);
        result b = cut_with_voro<voro::voronoicell_neighbor>(sites);
        ours.push_back(a.ms);
        theirs.push_back(b.ms);
        bare.push_back(cut_with_voro<voro::voronoicell>(sites).ms);
        agree = agree && a.volumes.size() == count && a.links == b.links;
        for (size_t i = 0; agree && i < count; i++) {
            worst = std::max(worst, std::fabs(a.volumes[i] - b.volumes[i]));
        }
    }
    std::printf(
        "%5zu cells: varve %.2f ms, voro++ %.2f ms: %.2f times as fast; voro++ for volumes "
        "alone %.2f ms: %.2f times\n             links %s, volumes differ by at most %.1e\n",
        count, median(ours), median(theirs), median(theirs) / median(ours), median(bare),
        median(bare) / median(ours), agree ? "agree" : "DIFFER", worst);
    return agree && worst < 1e-9;
}

} // namespace

int main() {
    bool small = compare(400, 41);
    bool large = compare(12000, 5);
    return small && large ? 0 : 1;
}

"""The report in a browser, opened from a file. Values are checked against the trace."""

import math
import random
import unittest

from browser import FIREFOX, run_in_firefox
from reports import (BALL_PIXELS, MARKED_PIXELS, RESULTS, SHELF, SLAB_PIXELS, WRONG,
                     X_RAY_PIXELS, BrowserTest, ReportTest)
from traces import HOSTILE, INDOORS, ROOM

HEAD_ON = "camera=0,0,1&look=0.5,0,0,8"  # from 8 m along z


def metres(fraction, distance=8):
    """From a share of the picture's height, at a distance, through a lens of 30 degrees."""
    return fraction * 2 * distance * math.tan(math.radians(15))


class Verdicts(BrowserTest):
    def test_each_failure_says_where_and_by_how_much_and_leads_to_its_frame(self):
        page = self.show(self.shelf(expect=WRONG))
        heights = self.read("shelf.h5", "metrics/ball.y")
        fell = int((heights < 0.7).argmax())
        ball, filled = self.rows("#verdicts > table tbody tr")
        self.assertEqual(filled[2:], ["frame 20", "500", "50 too high"])
        self.assertEqual(ball[2:], [f"frame {fell}", f"{heights[fell]:.6g}",
                                    f"{0.7 - heights[fell]:.6g} too low"])
        self.assertEqual((self.frame(), page.one(".chart select", "it.value")), (fell, "ball.y"))
        page.click("#verdicts tr + tr a.frame")
        self.assertEqual((self.frame(), page.one(".chart .legend b")), (20, "500 voxels"))
        self.assertEqual(page.one(".chart .key.level"), "at most 450")

    def test_with_scripts_forbidden_the_verdicts_and_a_picture_remain(self):
        page = self.show(self.shelf(expect=WRONG), self.write("b.json", RESULTS), scripts=False)
        self.assertEqual(page.each("canvas"), [])
        self.assertEqual(page.one("h1"), "Failed")
        for words in "50 too high", "+734%":
            self.assertIn(words, page.one("#verdicts"))
        self.assertEqual(page.each("img", "[it.naturalWidth, it.offsetWidth]"), [[96, 96]])
        self.assertGreater(page.one(".sketch path", "it.getBoundingClientRect().height"), 100)

    def test_users_text_stays_text(self):
        script = [{**SHELF["script"][0], "description": HOSTILE}]
        first = self.shelf("<img src=x>", name=HOSTILE, description=HOSTILE, script=script)
        results = {key: [{**row, "scenario": HOSTILE, "timer": HOSTILE} for row in rows]
                   for key, rows in RESULTS.items() if key != "context"}
        page = self.show(first, self.shelf(description="<!--<script>"),
                         self.write("b.json", {**RESULTS, **results}),
                         at="#plot=<img src=x>&look=<img src=x>&cut=<b>&camera=,,&frame=NaN")
        self.assertEqual(page.each("img"), [])
        self.assertEqual(page.one("#part-0 h2", "it.textContent"), HOSTILE.replace("\x1b", "\ufffd"))
        self.assertIn("<img src=x>.h5", page.one(".viewer figcaption"))
        self.assertIn(HOSTILE, page.one("#part-1 .legend", "it.textContent"))


class Cursor(BrowserTest):
    def test_one_cursor_gives_the_traces_values_everywhere(self):
        page = self.show(self.shelf("shelf", "--counters"), at="#frame=17&plot=ball.y")
        for name, path in [("ball.y", "metrics/ball.y"), ("slab.filled", "metrics/slab.filled"),
                           ("work:sediment.rays", "counters/sediment.rays")]:
            self.assertEqual(self.value(name), [f"{self.read('shelf.h5', path)[17]:.7g}"])
        self.assertEqual(page.one(".chart .legend b"), self.value("ball.y")[0] + " m")
        self.assertIn("17 for bodies, and 10 for the rest", page.one(".viewer figcaption"))

        page.click('.lane[data-name="sediment.light"]', across=0.1)
        self.assertEqual(self.frame(), 11)
        self.assertIn(["11", "sediment.light", "lamp", 'id: "lamp", on: true'],
                      self.rows(".entries [aria-current]"))
        middle = "it.getBoundingClientRect().x + it.getBoundingClientRect().width / 2"
        self.assertAlmostEqual(page.one(".plot .cursor", middle),
                               page.one(".plot .command", middle), delta=0.5)
        page.click(".plot", across=0.995)
        self.assertEqual(self.frame(), 30)

    def test_events_are_listed_at_their_frame(self):
        floor = {"id": "floor", "size": [9, 1, 9], "position": [0, -0.2, 0]}
        trace = self.shelf(physics={**SHELF["physics"], "solids": [floor]})
        hit = self.read(trace, "events/physics.collision")[0]
        self.show(trace, at=f"#frame={hit['frame']}")
        (row,) = [row for row in self.rows(".entries [aria-current]") if "physics" in row[1]]
        self.assertEqual(row[:3], [str(hit["frame"]), "physics.collision", "ball"])
        self.assertIn(f"speed: {hit['speed']:.7g}", row[3])

    def test_states_near_failures_and_commands_are_kept_first(self):
        trace = self.shelf(record={"every": 1, "only": ["slab"]}, expect=WRONG[1:2])
        page = self.show(trace, "--pictures", 4)
        self.assertIn("27 of the 31 recorded states are left out", page.one(".omitted"))
        for frame in 0, 11, 20, 30:
            self.go(f"frame={frame}")
            self.assertEqual(page.one(".viewer figcaption"), f"frame {frame}")

    def test_states_near_events_are_kept_before_quiet_ones(self):
        floor = {"id": "floor", "size": [9, 1, 9], "position": [0, -0.2, 0]}
        trace = self.record({"frames": 30, "record": {"every": 1},
                             "physics": {**SHELF["physics"], "solids": [floor]}})
        frame, *later = self.read(trace, "events/physics.collision")["frame"]
        page = self.show(trace, "--pictures", 3 + len(later), at=f"#frame={frame}")
        self.assertEqual(page.one(".viewer figcaption"), f"frame {frame}")
        page.click('.timeline .key[data-name="physics.collision"]')
        self.assertEqual(page.one(".entries .now").strip(),
                         f"frame {frame}: nothing listed (hidden: physics.collision)")

    def test_back_and_reload_restore_the_frame_the_camera_and_the_plot(self):
        page = self.show(self.shelf(), at="#frame=3")
        def seen():
            return self.frame(), page.one(".chart select", "it.value"), page.one(
                "canvas", "it.toDataURL()")
        history = [seen()]
        for act in (lambda: page.click(".player [type=range]"),
                    lambda: page.drag("canvas", by=(90, 20)),
                    lambda: page.click('[data-name="slab.volume"] button')):
            act()
            history.append(seen())
        self.assertEqual(len(set(history)), 4)
        page.reload()
        self.assertEqual(seen(), history.pop())
        while history:
            page.run("new Promise(done => { onpopstate = () => done(); history.back(); })")
            page.settle()
            self.assertEqual(seen(), history.pop())

    def test_the_keyboard_reaches_and_works_the_controls(self):
        page = self.show(self.shelf(expect=WRONG), at="#" + HEAD_ON)
        def tab_to(selector):
            for _ in range(40):
                if page.run(f"document.activeElement.matches('{selector}')"):
                    return
                page.press("Tab")
            self.fail(f"Tab does not reach {selector}")
        tab_to("a.frame")
        page.press("Enter", "ArrowRight")
        fell = int((self.read("shelf.h5", "metrics/ball.y") < 0.7).argmax())
        self.assertEqual(self.frame(), fell + 1)
        self.go("frame=21&look=slab&camera=0,0,1")
        tab_to("canvas")
        page.press("Enter")
        self.assertEqual(page.one(".named b"), "slab")
        before = page.one("canvas", SLAB_PIXELS)["share"]
        page.press("ArrowLeft", "ArrowLeft", "ArrowUp")
        self.assertNotEqual(page.one("canvas", SLAB_PIXELS)["share"], before)
        tab_to('.layers [data-name="sediment.fill"]')
        page.press("Enter")
        self.assertEqual(page.one("canvas", SLAB_PIXELS)["share"], 0)

    def test_play_runs_to_the_end(self):
        page = self.show(self.shelf(), at="#frame=25")
        page.click(".play")
        page.run("""new Promise(done => setInterval(() =>
            document.querySelector('.play').innerText === 'Play' && done(), 10))""")
        self.assertEqual((self.frame(), page.run("location.hash")), (30, "#frame=30"))


class World(BrowserTest):
    def test_the_slab_has_its_size_and_can_be_zoomed_turned_and_named(self):
        page = self.show(self.shelf(), at="#frame=0&" + HEAD_ON)
        aspect = page.one("canvas", "it.width / it.height")
        slab = page.one("canvas", SLAB_PIXELS)
        self.assertAlmostEqual(metres(math.sqrt(slab["share"] * aspect), 7.5), 1, delta=0.02)
        page.click("canvas", slab["x"], slab["y"])
        self.assertRegex(page.one(".named"), r"^slab sediment.fill at \(-?0.0\d, -?0.0\d, 0.50\)")
        ball = page.one("canvas", BALL_PIXELS)
        page.click("canvas", ball["x"], ball["y"])
        self.assertEqual(page.one(".named b"), "ball")
        page.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-150,
                  **page.place("canvas"))
        page.run("new Promise(done => setInterval(() => /1.35/.test(location.hash) && done(), 9))")
        page.settle()
        self.assertGreater(page.one("canvas", SLAB_PIXELS)["share"], 1.7 * slab["share"])
        page.drag("canvas", (0.1, 0.5), by=(450, 0))
        self.assertLess(page.one("canvas", BALL_PIXELS)["x"], page.one("canvas", SLAB_PIXELS)["x"])

    def test_a_click_names_a_hull_and_a_body_of_parts(self):
        corners = [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
        bodies = {"gem": {"points": corners}, "stool": {"parts": [{"size": [2, 2, 2]}]}}
        for name, keys in bodies.items():
            scenario = {"frames": 1, "physics": {"solver": "rigid", "bodies": [{"id": name} | keys]}}
            self.varve("run", self.write(f"{name}.json", scenario), "--trace", f"{name}.h5")
            page = self.show(f"{name}.h5", at="#frame=0&camera=0,0,1&look=0,0,0,8")
            page.click("canvas")
            self.assertEqual(page.one(".named b"), name)

    def test_a_cut_opens_a_solid_and_shows_its_hollow(self):
        chunk = {"id": "slab", "size": [1, 1, 1], "voxel_size": 0.1, "start": "empty", "sculpt": [
            {"size": [1, 1, 1]}, {"op": "subtract", "size": [0.4, 0.4, 0.4]}]}
        trace = self.shelf(sediment={"chunks": [chunk]}, script=[])
        page = self.show(trace, at="#camera=0,0,1&look=0,0,0,8&cut=z,0")
        page.click("canvas")
        self.assertTrue(page.one(".named").endswith(", -0.20)"), page.one(".named"))
        page.click("canvas", down=0.42)
        self.assertRegex(page.one(".named"), r", -?0.00\)$")
        self.go("frame=0&cut=y,1&" + HEAD_ON)
        half = page.one("canvas", BALL_PIXELS)["share"]
        self.go("frame=0&" + HEAD_ON)
        self.assertAlmostEqual(half / page.one("canvas", BALL_PIXELS)["share"], 0.5, delta=0.08)

    def test_a_closed_room_starts_with_its_roof_off(self):
        self.write("room.obj", ROOM)
        page = self.show(self.record(INDOORS))
        self.assertGreater(page.one("canvas", BALL_PIXELS)["share"], 0.01)
        self.go("cut=none")
        self.assertEqual(page.one("canvas", BALL_PIXELS)["share"], 0)

    def test_a_body_follows_its_own_path_between_states(self):
        page = self.show(self.shelf(record={"every": 30}))
        heights = self.read("shelf.h5", "metrics/ball.y")
        for frame in 7, 15, 22:
            self.go(f"frame={frame}&{HEAD_ON}")
            self.assertAlmostEqual(metres(0.5 - page.one("canvas", BALL_PIXELS)["y"]),
                                   heights[frame], delta=0.02)

    def test_an_entity_that_failed_shows_through_what_hides_it(self):
        page = self.show(self.shelf(expect=WRONG[2:], script=[]), at="#frame=0&" + HEAD_ON)
        self.assertEqual(page.one("canvas", X_RAY_PIXELS)["share"], 0)
        # In frame 27 the ball is level with the slab, which hides it from this side.
        behind = "frame=27&camera=-90,0,1&look=1.5,0,0,8"
        self.go(behind + "&hide=x-ray")
        self.assertEqual(page.one("canvas", X_RAY_PIXELS)["share"], 0)
        self.go(behind)
        area = page.one("canvas", X_RAY_PIXELS + ".share * it.width / it.height") * metres(1) ** 2
        self.assertAlmostEqual(area, math.pi * 0.25 ** 2, delta=0.02)

    def test_two_runs_keep_what_is_followed_in_view_and_say_what_one_lacks(self):
        far = {"bodies": [{**SHELF["physics"]["bodies"][0], "position": [9, 1, 0]}]}
        page = self.show(self.shelf("a"), self.shelf("b", physics=far, script=[], frames=20),
                         at="#frame=0&look=ball&camera=0,0,1&hide=differences")
        left, right = page.each("canvas", BALL_PIXELS)
        self.assertGreater(min(left["share"], right["share"]), 0)
        self.assertAlmostEqual(left["x"], 1 - right["x"], delta=0.02)
        self.assertEqual(page.each('.lane[data-name="sediment.light"] + .n span'),
                         ["0 of 1", "never"])
        self.go("frame=25")
        self.assertIn("ended at frame 20", page.each(".viewer figcaption")[1])

    def test_two_runs_share_a_camera_and_the_cells_that_differ_are_marked(self):
        page = self.show(self.shelf("a"), self.shelf("b", "--set", "lamp.rate=15"))
        fills = [self.read(name, "state/000020/slab/fill") for name in ("a.h5", "b.h5")]
        self.assertEqual(self.frame(), 20)
        for caption in page.each(".viewer figcaption"):
            self.assertIn(f"{(fills[0] != fills[1]).sum()} cells of slab.fill differ", caption)
        self.assertEqual(self.value("slab.filled"), [str((fill > 0).sum()) for fill in fills])
        # From the side, the third to the fifth layers from the front differ: 0.3 m by 1 m.
        self.go("frame=20&camera=-90,0,1&look=0,0,0,8&hide=physics.movers,sediment.fill")
        aspect = page.one("canvas", "it.width / it.height")
        for marked in page.each("canvas", MARKED_PIXELS):
            self.assertAlmostEqual(marked["share"] * aspect * metres(1, 7.5) ** 2, 0.3, delta=0.04)
        self.go("frame=10")
        page.drag("canvas", by=(40, 30))
        self.assertEqual([each["share"] for each in page.each("canvas", MARKED_PIXELS)], [0, 0])
        self.assertEqual(*page.each("canvas", "it.toDataURL()"))

    def test_one_block_of_terrain_is_marked_and_not_the_faces_that_it_split(self):
        ground = {"name": "flat", "frames": 2, "terrain": {"ground": 16, "relief": 0, "viewers": [
            {"id": "eye", "position": [8, 16, 8], "radius": 1}]}}
        dug = {"do": "terrain.fill", "min": [8, 15, 8], "max": [8, 15, 8], "type": 0}
        deep = {**dug, "min": [1, 1, 1], "max": [1, 1, 1]}
        second = self.record({**ground, "script": [deep, dug]}, "dug")
        page = self.show(self.record(ground), second)
        self.assertNotIn("cells", page.one(".pictures"))
        page = self.show(self.record({**ground, "script": [deep]}), second,
                         at="#frame=2&camera=0,90,1&look=8.5,16,8.5,8")
        for area in page.each("canvas", MARKED_PIXELS + ".share * it.width / it.height"):
            self.assertAlmostEqual(area * metres(1) ** 2, 1, delta=0.1)


class Benchmarks(BrowserTest):
    def test_verdicts_have_headroom_and_baselines_and_hitches_their_causes(self):
        page = self.show(self.write("b.json", RESULTS), at="#frame=1")
        over, timer, counter, within = (row[2:5] for row in self.rows("#verdicts tbody tr"))
        self.assertEqual((over, within), (["4 ms", "2 ms", "-100%"], ["2 ms", "1000 ms", "99.8%"]))
        self.assertEqual((timer, counter),
                         (["0.2398 ms", "2 ms", "+734%"], ["200", "300", "+50%"]))
        self.assertEqual(self.rows(".timers tbody tr")[0], ["frame", "2", "1", "4", "4", "4"])
        self.assertNotIn("12.67", page.one("main", "it.textContent"))
        self.assertIn("sediment.rays 100", page.one(".hitches"))
        page.click(".hitches a")
        self.assertEqual((self.frame(), page.one('.key[data-name="sediment"] b')), (2, "2 ms"))

    def test_the_plot_stays_readable_and_lines_can_be_hidden(self):
        page = self.show(self.write("b.json", RESULTS))
        height = "it.getBBox().height"
        self.assertGreater(page.one('.line[data-name="frame"]', height), 150)
        self.assertIn("1000 ms (above the plot)", page.one(".legend"))
        self.assertEqual(len(set(page.each(".line", "getComputedStyle(it).stroke"))), 12)
        boxes = page.each(".plot text, .key", "it.getBoundingClientRect().toJSON()")
        for i, a in enumerate(boxes):
            for b in boxes[:i]:
                self.assertFalse(min(a["right"], b["right"]) > max(a["left"], b["left"]) and
                                 min(a["bottom"], b["bottom"]) > max(a["top"], b["top"]), (a, b))
        before = page.one('.line[data-name="sediment"]', height)
        page.click('.key[data-name="frame"]')
        self.assertEqual(page.each('.line[data-name="frame"]'), [])
        self.assertAlmostEqual(page.one('.line[data-name="sediment"]', height), 2 * before, delta=1)


class History(BrowserTest):
    def store(self):
        """Thirty commits on two machines. On the second, frames take 20% longer from the 18th."""
        noise = random.Random(1)
        self.times = {}
        for commit in range(30):
            for cpu, level in ("One", 1), (HOSTILE, 2.4 if commit >= 17 else 2):
                time = self.times[cpu, commit] = round(level * noise.uniform(1, 1.02), 3)
                self.write(f"past/{len(cpu)}-{commit}.json", {
                    "context": {"cpu": cpu, "date": f"2024-01-{commit + 1:02}T00:00:00Z",
                                "commit": f"{commit:02}abcde" + "0" * 33, "label": HOSTILE},
                    "benchmarks": [{"scenario": "shelf", "timer": "frame", "real_time": time}],
                    "counters": [{"scenario": "shelf", "counter": "sediment.rays", "total": 9}]})
        self.write("past/target.json", {"name": "desk"})
        return "past"

    def test_a_folder_gives_a_line_for_each_machine_and_marks_the_shift(self):
        page = self.show(self.store())
        (shift,) = self.rows(".shifts tbody tr")
        self.assertRegex(" ".join(shift), r"^17abcde.* shelf/frame .*\+(19|20|21)[.%]")
        self.assertEqual(page.each(".plots h3"), ["shelf/frame", "shelf/work:sediment.rays"])
        self.assertEqual(page.each(".plot", "[it.querySelectorAll('.line').length, "
                                            "it.querySelectorAll('.failure').length]"),
                         [[2, 1], [2, 0]])
        page.click(".shifts a", 0.1, 0.2)
        self.assertRegex(page.one(".player output"), "^17abcde")
        self.assertCountEqual(page.each('[data-name="shelf/frame"] .key b'),
                              [f"{self.times[cpu, 17]:g} ms" for cpu in ("One", HOSTILE)])
        self.assertEqual(page.each("img"), [])

    def test_the_terminal_gets_the_same_shifts_and_no_result_is_overwritten(self):
        done = self.varve("report", self.store())
        self.assertRegex(done.stdout, "^shift at 17abcde.*\n1 shift in 60 results")
        self.assertIn("target.json is not results", done.stderr)
        self.varve("report", "past", "--out", "past/3-0.json", status=2)
        self.write("past/cut.json", '{"benchmarks": [')
        self.assertIn("cut.json", self.varve("report", "past", status=2).stderr)
        (self.folder / "empty").mkdir()
        self.assertIn("holds no results", self.varve("report", "empty", status=2).stderr)


class Looks(BrowserTest):
    def test_on_a_dark_phone_nothing_overflows_no_word_breaks_and_all_text_has_contrast(self):
        files = (self.shelf("a", expect=WRONG), self.shelf("b", "--set", "lamp.rate=60"),
                 self.write("bench.json", {**RESULTS, "hitches": [], "context": {}}))
        for dark in True, False:
            page = self.show(*files, width=390, dark=dark)
            page.each("details", "it.open = true")
            self.assertEqual(page.run("[innerWidth, document.documentElement.scrollWidth]"),
                             [390, 390])
            broken = page.each("td, td *", """[...it.childNodes].filter(node => node.data)
                .flatMap(node => [...node.data.matchAll(/\\w+/g)].filter(word => {
                  const range = new Range();
                  range.setStart(node, word.index);
                  range.setEnd(node, word.index + word[0].length);
                  return range.getClientRects().length > 1;
                }).map(word => word[0]))""")
            self.assertEqual(sum(broken, []), [])
            paper = luminance(page.one("body", "getComputedStyle(it).backgroundColor"))
            self.assertEqual(paper < 0.05, dark)
            for colour in set(page.each("body *", "getComputedStyle(it).color")):
                darker, lighter = sorted((paper, luminance(colour)))
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5, colour)


def luminance(colour):
    """Of "rgb(R, G, B)", as WCAG 2 defines it."""
    parts = [int(part) / 255 for part in colour[colour.index("(") + 1:-1].split(",")[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class Sizes(BrowserTest):
    def test_the_demo_is_small_and_starts_close_on_the_action(self):
        self.varve("run", "--trace", "demo.h5", "--threads", 1)
        page = self.show("demo.h5", at="#frame=180")
        self.assertLess((self.folder / "page/report.html").stat().st_size, 5e6)
        close = page.one("canvas", SLAB_PIXELS)["share"]
        self.go("frame=180&look=*")
        self.assertGreater(close, 3 * page.one("canvas", SLAB_PIXELS)["share"])

    def test_a_long_run_opens_and_says_what_it_left_out(self):
        trace = self.record({"frames": 100000, "record": {"every": 500}, "physics": {"actors": [
            {"id": "walker", "position": [0, 0.9, 0], "velocity": [0.001, 0, 0]}],
            "solids": [{"id": "floor", "size": [9, 1, 9], "position": [0, -0.5, 0]}]}})
        page = self.show(trace, "--pictures", 10, at="#frame=54325")
        self.assertRegex(page.one(".omitted"), "(?s)long series.*191 of the 201 recorded states")
        value, frame = self.value("walker.x")[0].rstrip(")").split(" (frame ")
        self.assertEqual(value, f"{self.read(trace, 'metrics/walker.x')[int(frame)]:.7g}")
        self.assertAlmostEqual(int(frame), 54325, delta=20)

    def test_a_large_chunk_opens_and_says_what_it_left_out(self):
        trace = self.record({"frames": 0, "record": {"only": ["fill"]}, "sediment": {"chunks": [
            {"id": "slab", "size": [1, 1, 1], "voxel_size": 1 / 256}]}})
        page = self.show(trace, at="#" + HEAD_ON)
        self.assertIn("slab.fill is left out: it is drawn with 2 cells a side", page.one(".omitted"))
        area = page.one("canvas", SLAB_PIXELS + ".share * it.width / it.height")
        self.assertAlmostEqual(metres(math.sqrt(area), 7.5), 1, delta=0.02)


class Firefox(ReportTest):
    @unittest.skipUnless(FIREFOX, "needs Firefox")
    def test_it_draws_in_firefox(self):
        area, value = run_in_firefox(
            self.report(self.shelf()).as_uri() + "#frame=0&plot=slab.filled&" + HEAD_ON,
            f"""(it => [{SLAB_PIXELS}.share * it.width / it.height,
                 document.querySelector('.chart .legend b').innerText])(
                document.querySelector('canvas'))""")
        self.assertAlmostEqual(metres(math.sqrt(area), 7.5), 1, delta=0.02)
        self.assertEqual(value, "1000 voxels")

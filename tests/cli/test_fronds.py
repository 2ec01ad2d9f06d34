"""Pictures of plants."""

from support import VarveTest


class FrondsTest(VarveTest):
    def picture(self, name, trigger, x=30):
        plant = {"arch": 60, "trigger": [trigger, 2, trigger]}
        scenario = self.write(name + ".json", {
            "frames": 20, "gravity": [0, 0, 0],
            "physics": {"actors": [{"id": "hero", "position": [x, 0.9, 0]}]},
            "vegetation": {"wind": {"strength": 0.4},
                           "plants": [plant | {"id": "fern"},
                                      plant | {"id": "reed", "kind": "rigid", "position": [1, 0, 1]}],
                           "fields": [plant | {"id": "bed", "size": [1, 1], "count": 3,
                                               "position": [-1.5, 0, 0]}]}})
        awake = self.run_json(scenario, "--trace", name + ".h5")["metrics"]["vegetation.dynamic"]
        self.varve("export", name + ".h5", "--format", "png", "--out", name, "--frame", "last",
                   "--only", "vegetation", "--camera", "0,3,6", "--look-at", "0,0.4,0",
                   "--size", "240x135")
        return awake, next((self.folder / name).glob("world*.png")).read_bytes()

    def test_a_plant_looks_the_same_asleep_and_awake_until_it_is_touched(self):
        none, asleep = self.picture("asleep", 2)
        every, awake = self.picture("awake", 100)
        self.assertEqual((none, every), (0, 5))
        self.assertEqual(asleep, awake)
        self.assertNotEqual(self.picture("touched", 100, x=0.1)[1], asleep)

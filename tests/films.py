"""A small simulated drive, shared by the tests that need a video."""

from benchmarks import films
from orchards.simulation.camera import Lens
from orchards.simulation.drive import RTK, alleys, drive, register
from orchards.simulation.filming import record
from orchards.simulation.grove import plant

ROW = ["R1-01", "R1-02", "R1-03"]


class Film(films.Film):
    def __init__(self, path):
        grove = plant(2, 3, seed=7, missing_share=0, fruit=70)
        trip = drive(grove, alleys(grove, [-1.8, 1.8]), seed=7)
        super().__init__(path, trip, 10, record(path, trip.film(Lens(800, 600), 10), 10, films.START))
        self.counted = self.count()

    @property
    def register(self):
        return register(self.drive.grove)

    def gpx(self, start=films.START):
        return self.drive.gpx(RTK, start)

import os

from gridsift.api.wiring import Wiring
from gridsift.grid import bulk
from gridsift.grid.generator.yards import generate_yards
from tests.grid.yards import grid_of


def process_id(_):
    return os.getpid()


def test_many_yards_go_to_other_processes_and_give_the_same_report(shipped, monkeypatch):
    assert set(bulk.map_yards(process_id, range(20), 2)) == {os.getpid()}
    monkeypatch.setattr(bulk, "YARDS_A_PROCESS", 5)
    assert os.getpid() not in bulk.map_yards(process_id, range(20), 2)
    grid = grid_of(generate_yards("double_bus", 20, seed=1))
    alone, shared = (Wiring(grid, shipped, "model", n_jobs=n).report() for n in (1, 2))
    assert alone == shared

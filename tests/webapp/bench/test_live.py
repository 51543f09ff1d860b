import json
import sys


def test_the_live_benchmark_reports_latency_speed_and_errors(grounded):
    run = grounded("bench", "live", "--games", "2", "--seconds", "6", "--json")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert (report["games"], report["errors"]) == (2, 0)
    assert report["commands"] >= 2
    assert report["command_p95_ms"] > 0
    assert 0 < report["frames_per_second"] < 7
    assert 0 < report["clock_ratio"] <= 1.001
    assert isinstance(report["stolen_percent"], float) == (sys.platform == "linux")

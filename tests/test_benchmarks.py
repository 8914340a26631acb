import pytest
import tiny

from benchmarks import tables
from benchmarks.accuracy import Bench
from benchmarks.caveats import had_rare_penalty, has_enough_nested_rows
from benchmarks.rows import ROWS, Data, Row
from benchmarks.trials import trial
from nestling.settings import Settings, override, preset_settings


def test_the_page_shows_the_committed_results():
    page = tables.PAGE.read_text("utf-8")
    assert page == tables.filled(page), "run python -m benchmarks"
    assert all(f"`{name}`" in page for name, row in ROWS.items() if row.section)


@pytest.mark.parametrize(
    ("name", "family", "penalty", "examples", "marked"),
    [
        ("top-span", "span", 4, 7000, True),
        ("top-span", "span", 4, 9000, False),
        ("top-span", "span", 0, 50, False),
        ("top-rine", "rine", 4, 50, False),
        ("genia-span", "span", 4, 50, False),
    ],
)
def test_a_row_is_marked_where_the_penalty_could_move_it(name, family, penalty, examples, marked):
    result = {"settings": {"model": family, "span": {"rare_penalty": penalty}}, "examples": examples}
    assert had_rare_penalty(name, [result]) == marked


@pytest.mark.parametrize(("nested", "shown"), [(2, False), (98, False), (100, True)])
def test_a_figure_from_a_handful_of_nested_rows_is_not_shown(nested, shown):
    figures = {"flat_exact_match": 1, "nested_exact_match": 0.5, "exact_match": 1 - nested / 2 / 900}
    assert has_enough_nested_rows({"rows": 900, **figures}) == shown


@pytest.mark.parametrize("name", ROWS)
def test_a_row_has_valid_settings_and_its_data(name, shared):
    row = ROWS[name]
    override(preset_settings(row.preset) if row.preset else Settings(), row.config)
    data = row.stand_in or row.data
    assert all(any((shared / "data").glob(path)) for path in (*data.train, *data.dev, data.test))


def test_a_row_is_trained_scored_and_described(encoder, tmp_path, monkeypatch):
    (tmp_path / "all.txt").write_text("\n".join(tiny.ASSISTANT))
    data, config = Data(("all.txt",), ("all.txt",), "all.txt"), tiny.small(encoder=str(encoder()))
    monkeypatch.setitem(ROWS, "span", Row("", data, config, against_float=True))
    seq2seq = config | {"model": "seq2seq", "training": config["training"] | {"updates": 1}}
    monkeypatch.setitem(ROWS, "seq2seq", Row("", data, seq2seq, same_updates_as="span"))
    bench = Bench(tmp_path, tmp_path / "runs", seed=0)

    result = bench.accuracy("seq2seq")
    assert (result["exact_match"], result["unconstrained_valid_over_text"], result["updates"]) == (1, 1, 160)
    result = bench.accuracy("span")
    assert (result["rows"], result["exact_match_before_export"], result["settings"]["seed"]) == (10, 1, 0)


def test_a_row_takes_its_length_from_a_recorded_one_without_training_it(encoder, tmp_path, monkeypatch):
    (tmp_path / "all.txt").write_text("\n".join(tiny.ASSISTANT))
    (tmp_path / "other.json").write_text('{"updates": 3}')
    monkeypatch.setattr("benchmarks.record.RESULTS", tmp_path)
    data, config = Data(("all.txt",), ("all.txt",), "all.txt"), tiny.small(encoder=str(encoder()))
    monkeypatch.setitem(ROWS, "own", Row("", data, config, same_updates_as="other"))
    assert Bench(tmp_path, tmp_path / "runs", seed=0).accuracy("own")["updates"] == 3


def test_a_trial_stops_early_and_can_use_a_stand_in(encoder, tmp_path, monkeypatch):
    (tmp_path / "all.txt").write_text("\n".join(tiny.ASSISTANT))
    licensed, stand_in = Data(("a",), ("b",), "c"), Data(("all.txt",), ("all.txt",), "all.txt")
    monkeypatch.setitem(ROWS, "own", Row("", licensed, tiny.small(encoder=str(encoder())), stand_in=stand_in))
    result = trial(Bench(tmp_path, tmp_path / "runs", seed=0), "own")
    assert (result["planned_updates"], len(result["losses"]), result["on_stand_in"]) == (160, 6, True)

import csv
import io
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, insert, select, update

from webapp.analysis.worker import WorkerError
from webapp.export.bundle import DATA_TABLES, Request, files
from webapp.export.csv_text import as_text
from webapp.export.delivery import stream_archive, write_folder
from webapp.export.episodes import by_step
from webapp.storage import states
from webapp.storage.models import Answer, AuditEntry, Command, Participant, Recruitment, Vote
from webapp.storage.states import ParticipantKind

PLAIN = ['say "go", then wait', "造兵 🐉", " two\r\nlines ", "NA", "'tis time", "a=b", "007"]
FORMULAS = ["=1+1", "+2 archers", "-stop", "@all", "\tgo", "  =1", "\ngo", "＝1", "'=1"]


def give_commands(lab, texts):
    lab.add(1, commands=0)
    game = lab.games(lab.people()[0])[0]
    rows = [
        {"game_id": game.id, "number": n, "client_id": str(n), "tick": 70 * n, "text": text}
        for n, text in enumerate(texts, 1)
    ]
    lab.execute(insert(Command).values(rows))
    return game


def test_text_survives_and_no_cell_can_run_as_a_formula(lab):
    give_commands(lab, PLAIN + FORMULAS)
    lab.run("export")
    path = lab.out / "commands.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfcommand_id,")
    read = pd.read_csv(path, keep_default_na=False, na_values=[""])
    assert read.columns[0] == "command_id"
    assert list(read.text) == PLAIN + ["'" + text for text in FORMULAS]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_under_any_separator(lab, separator):
    starts = ["", ";", "\t", "\n", "\r", "\r\n", ",", '";']
    give_commands(lab, [f"attack{a}{b}=1+1;" for a in starts for b in ("", " ", '"', ";")])
    lab.run("export")
    with (lab.out / "commands.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert sum("=1+1" in cell for cell in cells) > 20
    assert [cell for cell in cells if cell.lstrip(' \t\r\n"').startswith("=")] == []


def test_raw_writes_text_exactly_with_no_byte_order_mark(lab):
    give_commands(lab, PLAIN + FORMULAS)
    lab.run("export", "--raw")
    assert (lab.out / "commands.csv").read_bytes().startswith(b"command_id,")
    assert [row["text"] for row in lab.rows("commands")] == PLAIN + FORMULAS


@settings(derandomize=True, deadline=None)
@given(st.text("'=+-@ \ta;\n\r\"", max_size=5), st.text("'=+-@ \ta;\n\r\"", max_size=5))
@example("=", "'=")
def test_guarded_text_never_starts_a_formula_and_never_merges_two_texts(first, second):
    assert not as_text(first).lstrip().startswith(("=", "+", "-", "@"))
    assert (as_text(first) == as_text(second)) == (first == second)


@pytest.mark.parametrize(
    ("given", "exported"), [("-3", "-3"), ("-0.25", "-0.25"), ("-3+1", "'-3+1"), ("-3\n", "'-3\n")]
)
def test_a_negative_answer_stays_a_number(lab, given, exported):
    lab.add(1)
    lab.execute(update(Answer).values(value=given))
    lab.run("export")
    assert {row["answer"] for row in lab.rows("questionnaires")} == {exported}


def test_a_changed_vote_is_exported_as_it_last_stood(lab):
    game = give_commands(lab, ["attack"])
    moment = datetime(2030, 1, 2, 3, 4, 5, 678000, UTC)
    lab.execute(
        insert(Vote).values(game_id=game.id, command_number=1, client_id="a", followed=True),
        update(Vote).values(followed=False, created_at=moment),
    )
    lab.run("export")
    assert (lab.out / "votes.csv").read_bytes().decode("utf-8-sig") == (
        "command_id,participant_id,participant_kind,excluded,game_id,game_kind,executor,text,"
        "source,followed,voted_at\r\n"
        f"{game.id}-1,{game.participant_id},human,false,{game.id},practice,red,attack,"
        "typed,false,2030-01-02T03:04:05.678Z\r\n"
    )


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ((), {"human"}),
        (("--include-bots",), {"human", "bot"}),
        (("--include-pilots",), {"human", "pilot"}),
    ],
)
def test_bots_and_pilots_are_exported_only_on_request_and_previews_never(lab, options, kinds):
    for kind in ParticipantKind:
        lab.add(1, kind)
    lab.run("export", *options)
    for table in DATA_TABLES:
        assert {row["participant_kind"] for row in lab.rows(table.name)} == kinds
    assert len((lab.out / "episodes.jsonl").read_text().splitlines()) == 12 * len(kinds)


def test_secrets_never_leave_and_recruiter_ids_only_on_request(lab):
    lab.add(1)
    ids = {"prolific_pid": "PID-7", "prolific_study_id": "=s", "prolific_session_id": ""}
    lab.execute(
        update(Participant).values(owner="OWNER-7", erasure_code="CODE-7"),
        insert(Recruitment).values(participant_id=lab.people()[0], **ids),
    )
    lab.run("export")
    written = b"".join(path.read_bytes() for path in lab.out.iterdir())
    assert not any(secret in written for secret in (b"OWNER-7", b"CODE-7", b"PID-7"))

    lab.run("export", "--include-recruiter-ids")
    (row,) = lab.rows("recruiter_ids")
    assert (row["prolific_pid"], row["prolific_study_id"]) == ("PID-7", "'=s")
    assert "recruiter_ids.csv is left from an earlier export" in lab.run("export").stderr
    with lab.database.read() as session:
        logged = select(AuditEntry.detail).where(AuditEntry.action == "export")
        assert session.scalars(logged.order_by(AuditEntry.id)).all() == [
            "data: volunteers",
            "data: volunteers, recruiter ids",
            "data: volunteers",
        ]


def test_every_file_shows_the_moment_at_which_the_export_began(lab):
    lab.add(2)
    before = lab.people()

    def while_things_change():
        for file in files(lab.settings, Request("trial")):
            yield file
            lab.execute(delete(Participant).where(Participant.id.in_(before)))
            lab.add(1)

    write_folder(while_things_change(), lab.out)
    assert not set(before) & set(lab.people())
    for table in DATA_TABLES:
        assert {row["participant_id"] for row in lab.rows(table.name)} == set(before)


def test_a_failed_export_leaves_the_earlier_one_whole(lab):
    lab.add(1)
    lab.run("export")
    earlier = {path.name: path.read_bytes() for path in lab.out.iterdir()}

    def failing():
        yield "participants.csv", [b"part"]
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        write_folder(failing(), lab.out)
    assert {path.name: path.read_bytes() for path in lab.out.iterdir()} == earlier


def test_a_download_that_fails_is_not_a_valid_archive(lab):
    received = io.BytesIO()
    with pytest.raises(WorkerError):
        received.writelines(stream_archive(lab.settings, Request("gone")))
    assert not zipfile.is_zipfile(received)


def test_an_unknown_study_or_data_folder_is_named_in_one_line(lab, tmp_path):
    refusal = lab.run("export", "--study", "nope", status=1).stderr
    assert refusal == "Error: there is no study 'nope' (studies here: trial)\n"
    assert "holds no database" in lab.run("report", "--data", str(tmp_path), status=1).stderr
    assert not lab.out.exists()


def test_answers_carry_their_wording_and_participants_their_marks(lab):
    lab.add(1)
    lab.execute(
        update(Answer).values(wording="As asked?", choices="Yes\nNo"),
        update(Participant).values(design_version=2, id_problem="repeated", lapsed=True),
    )
    lab.run("export")
    asked = {(row["wording"], row["choices"]) for row in lab.rows("questionnaires")}
    assert asked == {("As asked?", "Yes\nNo")}
    (row,) = lab.rows("participants")
    assert (row["design_version"], row["id_problem"], row["lapsed"]) == ("2", "repeated", "true")


@pytest.mark.parametrize(
    "choices", ["IdProblem", "GameStatus", "Outcome", "Reason", "Pace", "Source"]
)
def test_every_stored_value_has_a_meaning_in_the_codebook(choices):
    described = [set(column.values) for table in DATA_TABLES for column in table.columns]
    assert set(getattr(states, choices)) in described


def test_a_game_becomes_an_episode_with_its_scenario_and_hand_overs(lab):
    game = give_commands(lab, ["=build 🐉", None, "attack"])
    lab.run("export")
    first, second, *_ = map(json.loads, (lab.out / "episodes.jsonl").read_text().splitlines())
    assert first == {
        "id": game.id,
        "seed": game.seed,
        "opponent": "medium:random",
        "steps": 6,
        "commands": [
            {"step": 1, "text": "=build 🐉"},
            {"step": 3, "text": None},
            {"step": 4, "text": "attack"},
        ],
    }
    assert second["commands"] == []


def test_commands_within_one_decision_take_the_next_free_ones_up_to_the_limit():
    assert by_step([(0, "a"), (10, "b"), (20, "c"), (500, "d")]) == {
        0: "a",
        1: "b",
        2: "c",
        10: "d",
    }
    assert by_step([(12_750, "a"), (12_760, "too late")]) == {255: "a"}

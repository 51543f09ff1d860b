from sqlalchemy import insert, update

from webapp.analysis.cohort import Cohort
from webapp.analysis.command_table import PAGE_SIZE, read_command_table
from webapp.analysis.queries import read_analysis
from webapp.storage.models import Command, Game, Participant, Vote
from webapp.storage.states import ParticipantKind


def table_of(lab):
    with lab.database.read() as session:
        return read_command_table(session, Cohort(lab.study.id, ParticipantKind.HUMAN))


def say(lab, game, *commands):
    for number, (text, followed) in enumerate(commands, 1):
        sent = {"game_id": game.id, "client_id": str(number)}
        lab.execute(insert(Command).values(**sent, number=number, tick=number, text=text))
        if followed is not None:
            lab.execute(insert(Vote).values(**sent, command_number=number, followed=followed))


def test_wordings_are_gathered_worst_first_with_their_worst_moments(lab):
    lab.add(2, commands=0)
    counted, excluded = lab.people()
    lab.add(1, ParticipantKind.BOT)
    lab.execute(update(Participant).filter_by(id=excluded).values(exclusion="test"))
    with_red, with_switch, *_ = lab.games(counted)
    retreats = [("Retreat!", True), ("retreat", None), *[(" RETREAT ", False)] * 5]
    say(lab, with_red, ("mine", True), ("hi", None), (None, None), ("scout", False), *retreats)
    say(lab, with_switch, ("retreat", True), ("retreat", True))
    say(lab, lab.games(excluded)[0], ("left out", False))

    table = table_of(lab)
    assert [(r.folded, r.executor, r.given, r.not_followed, r.followed) for r in table.rows] == [
        ("retreat", "red", 7, 5, 1),
        ("scout", "red", 1, 1, 0),
        ("mine", "red", 1, 0, 1),
        ("retreat", "switch", 2, 0, 2),
        ("hi", "red", 1, 0, 0),
    ]
    assert sorted(table.rows[0].moments) == [(with_red.id, tick, False) for tick in range(7, 12)]
    assert [row.executor for row in table.page("TREAT re", "", 1).rows] == ["red", "switch"]
    assert [row.folded for row in table.page("", "switch", 1).rows] == ["retreat"]
    assert table.page("%", "", 1).rows == []


def test_votes_in_a_game_whose_executor_failed_count_nowhere(lab):
    lab.add(1, commands=0)
    failed, *answered = lab.games(*lab.people())
    say(lab, failed, ("unanswered", False))
    for game in answered:
        say(lab, game, ("mine", True))
    lab.execute(
        update(Game).filter_by(id=failed.id).values(status="interrupted", executor_failed=True)
    )

    assert {row.folded for row in table_of(lab).rows} == {"mine"}
    with lab.database.read() as session:
        (results,) = read_analysis(session, Cohort(lab.study.id, ParticipantKind.HUMAN)).sets
    (shares,) = (each for each in results.outcomes if each.key == "vote_share")
    assert [each.value for each in shares.estimates] == [1.0] * 4


def test_pages_hold_every_row_once_and_a_page_past_the_end_is_the_last(lab):
    lab.add(2, commands=6)
    table = table_of(lab)
    last = table.page("", "", 10**9)
    assert last.number == last.last > 1 and len(table.page("", "", -1).rows) == PAGE_SIZE
    pages = [table.page("", "", number).rows for number in range(1, last.last + 1)]
    assert [row for page in pages for row in page] == table.rows

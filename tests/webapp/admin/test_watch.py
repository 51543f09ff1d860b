import re
from datetime import timedelta

from sqlalchemy import update

from tests.webapp.visitors import Visitor, participants, rows
from webapp.storage.columns import now
from webapp.storage.models import AuditEntry, Game, Participant
from webapp.storage.states import GameStatus


def table_row(page, heading):
    cells = re.search(rf'<th scope="row">{heading}</th>(.*?)</tr>', page, re.DOTALL)[1]
    return [int(number) for number in re.findall(r">(\d+)<", cells)]


def flags_of(listed, visitor):
    own_row = listed.partition(visitor.record.id)[2].partition("</tr>")[0]
    return re.findall(r'badge warning">([^<]+)', own_row)


def change(server, table, key, **values):
    with server.database.write() as session:
        session.execute(update(table).filter_by(id=key).values(**values))


def test_the_live_page_counts_people_by_step_and_order_and_keeps_bots_apart(server, researcher):
    slug = researcher.new_study()
    finisher = Visitor(server, slug).go_to("finished").record
    quitter = Visitor(server, slug).go_to("ranking").record
    change(server, Participant, quitter.id, last_seen_at=now() - timedelta(hours=1))
    Visitor(server, slug, bot=1).go_to("finished")
    player = Visitor(server, slug).go_to("game")

    with player.connect() as game:
        game.command("attack")
        change(server, Participant, player.record.id, last_seen_at=now() - timedelta(hours=1))
        page = researcher.get(f"/studies/{slug}/now").text
        spectate = re.search(r'href="([^"]+)">Spectate', page)[1]
        assert spectate == f"/replay/{game.game_id}"
        assert researcher.http.get(server.url + spectate).ok
        game.resign()

    assert '<span id="finished">1</span>' in page
    assert (table_row(page, "Practice"), table_row(page, "Ranking")) == ([1, 0], [0, 1])
    assert table_row(page, finisher.executors.replace(" ", ", ")) == [1, 0, 0, 0]
    assert table_row(page, quitter.executors.replace(" ", ", ")) == [0, 1, 1, 0]
    assert "Bots · 1" in page


def test_games_without_commands_long_absences_and_interruptions_are_flagged(server, researcher):
    slug = researcher.new_study()
    sound, silent, absent, cut = (Visitor(server, slug).go_to("game") for _ in range(4))
    played = [visitor.page.game_id for visitor in (sound, silent, absent)]
    sound.play("attack")
    silent.play()
    absent.play("attack")
    for game in played:
        change(server, Game, game, clock_ratio=1.0, ticks=3000)  # however busy the machine
    change(server, Game, played[2], absent_seconds=61)
    change(server, Game, cut.page.game_id, status=GameStatus.INTERRUPTED)

    listed = researcher.get(f"/studies/{slug}/participants", show="flagged").text
    assert sound.record.id not in listed
    for visitor, flag in ((silent, "no commands"), (absent, "long absence"), (cut, "interrupted")):
        assert flags_of(listed, visitor) == [flag]


def test_rushing_is_flagged_and_left_to_the_researcher(server, researcher):
    items = [{"id": name, "text": "t"} for name in "abcd"]
    slug = researcher.new_study(
        questions=[{"id": "g", "text": "t", "kind": "grid", "items": items}]
    )

    def take(ticks=3000, last_rating="4", last_answer="4"):
        visitor = Visitor(server, slug)
        for rating in ("3", "3", "3", last_rating):
            visitor.go_to("rating").submit("rating", obedience=rating)
        answers = zip("abcd", ("2", "2", "2", last_answer), strict=True)
        visitor.submit("answers", **{f"answer.{item}": answer for item, answer in answers})
        for game in rows(server, Game, Game.participant_id == visitor.record.id):
            change(server, Game, game.id, clock_ratio=1.0, ticks=ticks)
        return visitor

    careful = take(ticks=750)
    rushers = {
        "resigned at once": take(ticks=749),
        "same rating everywhere": take(last_rating="3"),
        "same answer down a page": take(last_answer="2"),
    }
    listed = researcher.get(f"/studies/{slug}/participants", show="flagged").text
    assert careful.record.id not in listed
    for flag, visitor in rushers.items():
        assert flags_of(listed, visitor) == [flag]
        assert visitor.record.finished_at and not visitor.record.exclusion


def test_a_participants_page_shows_their_commands_as_text_with_votes_and_replays(
    server, researcher
):
    slug = researcher.new_study()
    visitor = Visitor(server, slug).go_to("game")
    with visitor.connect() as game:
        game.vote(game.command("<img src=x> attack")["number"], False)
        game.resign()
    page = researcher.get(f"/studies/{slug}/participants/{visitor.record.id}").text
    assert "&lt;img src=x&gt; attack" in page
    assert ">not followed<" in page
    assert f"/replay/{game.game_id}?fog=0" in page
    assert researcher.get(f"/studies/demo/participants/{visitor.record.id}").status_code == 404


def test_excluding_restoring_and_erasing_are_logged_and_the_first_two_need_a_reason(
    server, researcher
):
    slug = researcher.new_study()
    visitor = Visitor(server, slug).go_to("game")
    person = visitor.record.id
    page = f"/studies/{slug}/participants/{person}"
    assert researcher.post(f"{page}/exclude", reason=" ").status_code == 400
    researcher.post(f"{page}/exclude", reason="Knew the executors")
    assert visitor.record.exclusion == "Knew the executors"
    researcher.post(f"{page}/restore", reason="Wrong person")
    assert visitor.record.exclusion is None
    assert f"{person}: Knew the executors" in researcher.get("/log").text
    researcher.post(f"{page}/erase")
    assert participants(server, slug) == []

    logged = rows(server, AuditEntry, AuditEntry.detail.startswith(person))
    assert [(entry.actor, entry.action, entry.detail) for entry in logged] == [
        ("admin", "exclude", f"{person}: (erased)"),
        ("admin", "restore", f"{person}: (erased)"),
        ("admin", "erase", f"{person} (human)"),
    ]
